// Correlation along one axis, bound by memory. A thread makes a run of neighbouring results on one line, and neighbouring
// threads take whichever lie closer in memory: neighbouring lines, or neighbouring runs.
constexpr int THREADS = 256;

struct Correlation {
    Shape others;
    Lines source, destination;
    i64 lines, length, runs, is_interleaved;
    i64 taps, centre, mode;
    f64 constant;

    // False for a thread that has no run.
    INLINE bool find_run(Line &from, Line &to, i64 &run) const {
        const i64 thread = (i64)blockIdx.x * THREADS + threadIdx.x, inner = is_interleaved ? lines : runs, outer = thread / inner;
        const i64 line = is_interleaved ? thread - outer * inner : outer;
        run = is_interleaved ? outer : thread - outer * inner;
        from = source.line(others, line), to = destination.line(others, line);
        follow_previous_kernel();
        return thread < lines * runs;
    }

    template <class T, class Sum, bool IsNear = false> INLINE Sum padded(const Line &from, i64 index) const {
        const i64 at = padded_index<IsNear>(mode, index, length);
        return at < 0 ? Sum(constant) : Sum((Widened<T>)from.at<T>(at));
    }
};

template <class Real, int N> struct Weights { Real at[N]; };
template <class Sum> using RealOf = decltype(real(Sum()));

template <class Sum, class Real> INLINE Sum weighed(Sum value, Real weight, Sum sum) {
    if constexpr (is_complex<Sum>) return {fma(value.re, weight, sum.re), fma(value.im, weight, sum.im)};
    else return fma(value, weight, sum);
}

// Puts weights where a kernel can read any number of them.
template <class Real> __global__ void __launch_bounds__(THREADS) place_weights(PARAMETER Weights<f64, THREADS> weights, Real *to) {
    follow_previous_kernel();
    to[threadIdx.x] = weights.at[threadIdx.x];
}

// A run is one result.
template <class T, class Sum, class Out> __global__ void __launch_bounds__(THREADS) correlate_any(PARAMETER Correlation all, const RealOf<Sum> *weights) {
    Line from, to;
    i64 index;
    if (!all.find_run(from, to, index)) return;
    const i64 first = index - all.centre;
    const int taps = all.taps;
    Sum sum = 0;
    if (first >= 0 && first + taps <= all.length)
        for (int tap = 0; tap < taps; tap++) sum = weighed(Sum((Widened<T>)from.at<T>(first + tap)), weights[tap], sum);
    else {
#pragma unroll 1
        for (int tap = 0; tap < taps; tap++) sum = weighed(all.padded<T, Sum>(from, first + tap), weights[tap], sum);
    }
    to.at<Out>(index) = convert_any<Out, true>(sum);
}

// The same sums, with a run's elements held in registers. They are loaded from a multiple of N, so that loads can be vectors.
// The line must be longer than what a thread holds.
template <class T, class Sum, class Out, int Taps, int Centre, int Run, int N>
__global__ void __launch_bounds__(THREADS) correlate_few(PARAMETER Correlation all, PARAMETER Weights<RealOf<Sum>, Taps> weights) {
    constexpr int BEFORE = round_up(Centre, N), HELD = round_up(BEFORE - Centre + Run + Taps - 1, N);
    Line from, to;
    i64 run;
    if (!all.find_run(from, to, run)) return;
    const i64 first = run * Run - BEFORE;
    Sum held[HELD];
    // Where neighbouring threads take neighbouring lines, a whole warp is within the line or not.
    const bool is_within = N == 1 && first >= 0 && first + HELD <= all.length;
#pragma unroll
    for (int i = 0; i < HELD; i++)
        if (is_within) held[i] = Sum((Widened<T>)from.at<T>(first + i));
    if (!is_within) {
#pragma unroll
        for (int piece = 0; piece < HELD; piece += N) {
            if (N > 1 && first + piece >= 0 && first + piece + N <= all.length) {
                const Packed<T, N> values = load_run<T, N>(from.start, first + piece, all.length);
#pragma unroll
                for (int i = 0; i < N; i++) held[piece + i] = Sum((Widened<T>)values[i]);
            } else {
#pragma unroll
                for (int i = 0; i < N; i++) held[piece + i] = all.padded<T, Sum, true>(from, first + piece + i);
            }
        }
    }
    Out results[Run];
#pragma unroll
    for (int i = 0; i < Run; i++) {
        Sum sum = 0;
#pragma unroll
        for (int tap = 0; tap < Taps; tap++) sum = weighed(held[BEFORE - Centre + i + tap], weights.at[tap], sum);
        results[i] = convert_any<Out, true>(sum);
    }
    to.store(run * Run, all.length, results);
}

// The same sums for more weights than a thread can hold. It takes them a run's length at a time, with the two runs of
// elements that those meet. The line must be longer than the weights and two runs.
template <class T, class Sum, class Out, int Run> __global__ void __launch_bounds__(THREADS) correlate_many(PARAMETER Correlation all, const RealOf<Sum> *weights) {
    Line from, to;
    i64 run;
    if (!all.find_run(from, to, run)) return;
    Sum sums[Run] = {}, held[2 * Run] = {};
    const int taps = all.taps;
    for (int batch = -Run; batch < taps; batch += Run) {
        const i64 next = run * Run - all.centre + batch + Run;
        const bool is_within = next >= 0 && next + Run <= all.length;
#pragma unroll
        for (int i = 0; i < Run; i++) held[i] = held[Run + i];
        if (is_within) {
#pragma unroll
            for (int i = 0; i < Run; i++) held[Run + i] = Sum((Widened<T>)from.at<T>(next + i));
        } else {
#pragma unroll
            for (int i = 0; i < Run; i++) held[Run + i] = all.padded<T, Sum, true>(from, next + i);
        }
#pragma unroll
        for (int tap = 0; tap < Run; tap++) {
            if (batch < 0 || batch + tap >= taps) break;
            const RealOf<Sum> weight = weights[batch + tap];
#pragma unroll
            for (int i = 0; i < Run; i++) sums[i] = weighed(held[i + tap], weight, sums[i]);
        }
    }
    Out results[Run];
#pragma unroll
    for (int i = 0; i < Run; i++) results[i] = convert_any<Out, true>(sums[i]);
    to.store(run * Run, all.length, results);
}
