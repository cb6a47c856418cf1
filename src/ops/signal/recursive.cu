// A recursive filter in transposed direct form II, in f64. A thread takes a whole line, so each result's wait for the one
// before it bounds the kernel unless there are thousands of lines.
constexpr int THREADS = 32;

struct Channels {
    Shape others;
    Lines source, destination, state; // the state's start may be null
    i64 lines, length;
};

template <int Order> struct Coefficients { f64 numerator[Order + 1], denominator[Order + 1]; };

template <class T, class Out, int Order>
__global__ void __launch_bounds__(THREADS) filter_recursively(PARAMETER Channels all, PARAMETER Coefficients<Order> filter) {
    typedef Either<is_complex<T>, c64, f64> Sum;
    constexpr int N = smaller(8, 32 / larger(sizeof(T), sizeof(Out)));
    const i64 line = (i64)blockIdx.x * THREADS + threadIdx.x;
    follow_previous_kernel();
    if (line >= all.lines) return;
    const Line to = all.destination.line(all.others, line), state = all.state.line(all.others, line);
    Sum delayed[Order + 1] = {};
#pragma unroll
    for (int k = 0; k < Order; k++)
        if (all.state.starts.data) delayed[k] = state.at<Sum>(k);

    all.source.line(all.others, line).template in_rounds<T, N, 1>(0, all.length, [&](const Packed<T, N> &values, i64 first) {
        Out results[N];
#pragma unroll
        for (int i = 0; i < N; i++) {
            if (first + i >= all.length) continue;
            const Sum input = Sum((Widened<T>)values[i]), output = input * filter.numerator[0] + delayed[0];
#pragma unroll
            for (int k = 1; k <= Order; k++) {
                delayed[k - 1] = delayed[k] + input * filter.numerator[k];
                // Without this, a filter with no feedback would never recover from an infinity.
                if (filter.denominator[k] != 0) delayed[k - 1] = delayed[k - 1] - output * filter.denominator[k];
            }
            results[i] = convert_any<Out, true>(output);
        }
        to.store(first, all.length, results);
    });
#pragma unroll
    for (int k = 0; k < Order; k++)
        if (all.state.starts.data) state.at<Sum>(k) = delayed[k];
}
