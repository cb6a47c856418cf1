// Separable windows of any size, as one pass down the columns and one along the rows. A line is a column, or one channel
// of a row. A block loads a tile of lines, with all that their windows reach, and a thread makes a run of results along
// one of them. Weights are bound by multiply-adds. Sums and extremes cost the same at any size, and are bound by loads.

// It is odd, so that the runs of a warp begin in different banks.
constexpr int RUN = 17, TAPS_AT_ONCE = 8;

struct Window {
    int length, anchor;
};

// Calls tap(k, values) for each k from `first` up to `end`, and a few more. values[j] is at(k + j).
template <class At, class Tap> INLINE void for_each_tap(int first, int end, At at, Tap tap) {
#pragma unroll 1
    for (; first < end; first += TAPS_AT_ONCE) {
        decltype(at(0)) values[RUN + TAPS_AT_ONCE - 1];
#pragma unroll
        for (int i = 0; i < RUN + TAPS_AT_ONCE - 1; i++) values[i] = at(first + i);
#pragma unroll
        for (int k = 0; k < TAPS_AT_ONCE; k++) tap(first + k, values + k);
    }
}

// A filter's run(length, at, total, put) calls put(j, result) for each j of a run. at(i) is element i of the first result's
// window. If the filter has totals, total(t) is its own `total` of the t-th run of elements from there.
template <class In, class Out> struct Weigh {
    typedef float Value;
    static constexpr bool HAS_TOTALS = false;
    float scale, offset, weights[512];

    template <class At, class Total, class Put> INLINE void run(int length, At at, Total, Put put) const {
        constexpr int PART = 64; // one chain of hundreds of additions could drift by more than a level of u16
        float sums[RUN] = {};
#pragma unroll 1
        for (int first = 0; first < length; first += PART) {
            float parts[RUN] = {};
            for_each_tap(first, min(first + PART, length), [&](int i) { return widen(at(i)); }, [&](int k, const float *values) {
                if (is_real<In> && weights[k] == 0) return; // such a pixel counts for nothing, even if it is not finite
#pragma unroll
                for (int j = 0; j < RUN; j++) parts[j] += weights[k] * values[j];
            });
#pragma unroll
            for (int j = 0; j < RUN; j++) sums[j] += parts[j];
        }
#pragma unroll
        for (int j = 0; j < RUN; j++) put(j, floor_to_pixel<Out>(sums[j] * scale + (offset + HALF_LEVEL<Out>)));
    }
};

// A window is the end of one run, the totals of some whole ones, and the start of another. Nothing is ever subtracted,
// so no error builds up along a line, and an infinity reaches only the windows that hold it.
template <class Operator> struct Fold : Operator {
    typedef typename Operator::Value Value;
    static constexpr bool HAS_TOTALS = true;

    template <class At> INLINE Value total(At at) const {
        Value folded = Operator::read(at(0));
#pragma unroll
        for (int i = 1; i < RUN; i++) folded = Operator::fold(folded, Operator::read(at(i)));
        return folded;
    }

    template <class At, class Total, class Put> INLINE void run(int length, At at, Total total, Put put) const {
        const auto value_at = [&](int i) { return Operator::read(at(i)); };
        Value results[RUN], rest = Operator::neutral();
        if (length < RUN) {
#pragma unroll
            for (Value &result : results) result = rest;
            for_each_tap(0, length, value_at, [&](int k, const Value *values) {
#pragma unroll
                for (int j = 0; j < RUN; j++) results[j] = k < length ? Operator::fold(results[j], values[j]) : results[j];
            });
        } else {
            const int runs = (u32)length / RUN;
#pragma unroll 4
            for (int t = 1; t < runs; t++) rest = Operator::fold(rest, total(t));
#pragma unroll 4
            for (int i = runs * RUN; i < length; i++) rest = Operator::fold(rest, value_at(i));
#pragma unroll
            for (int j = RUN - 1; j >= 0; j--) results[j] = j == RUN - 1 ? value_at(j) : Operator::fold(value_at(j), results[j + 1]);
#pragma unroll
            for (int j = 0; j < RUN; j++) {
                if (j > 0) rest = Operator::fold(rest, value_at(length + j - 1));
                results[j] = Operator::fold(results[j], rest);
            }
        }
#pragma unroll
        for (int j = 0; j < RUN; j++) put(j, this->result(results[j]));
    }
};

// Floats are summed 512 times smaller, so that the largest cannot overflow.
template <class In, class Out> struct Sum {
    typedef Either<!is_real<In> && sizeof(In) < 4, int, float> Value;
    float scale, offset;

    static INLINE Value neutral() { return 0; }
    static INLINE Value read(In pixel) {
        if constexpr (is_same<In, f32>) return pixel * (1.f / 512);
        else return pixel;
    }
    static INLINE Value fold(Value a, Value b) { return a + b; }
    INLINE Out result(Value sum) const { return floor_to_pixel<Out>(sum * scale + (offset + HALF_LEVEL<Out>)); }
};

// The first pass of a sum of bytes that fits 16 bits.
template <class In> struct ExactSum : Sum<In, u16> {
    INLINE u16 result(int sum) const { return sum; }
};

template <class T, bool IsMost> struct Extreme {
    typedef decltype(+Widened<T>()) Value;
    char unused;

    static INLINE Value neutral() {
        if constexpr (is_real<T>) return __int_as_float(0x7fc00000); // min and max pass over NaN
        else return IsMost ? lowest<T> : highest<T>;
    }
    static INLINE Value read(T pixel) { return pixel; }
    static INLINE Value fold(Value a, Value b) { return IsMost ? max(a, b) : min(a, b); }
    INLINE T result(Value value) const { return value; }
};

// Filters the `lines` lines of a tile that is loading, each of `runs` runs. start_of(line) is its first window's first
// element, and the next are Stride bytes apart. `split` turns a number into a line and a run, so that neighbouring threads
// read neighbouring banks. put(line, i, result) takes the results.
template <class In, int Stride, class Filter, class Start, class Split, class Put>
INLINE void filter_lines(const Filter &filter, int length, int lines, int runs, typename Filter::Value *totals, Start start_of, Split split, Put put) {
    const auto for_each_run = [&](int count, auto work) {
#pragma unroll 1
        for (int number = threadIdx.x; number < lines * count; number += THREADS) {
            int line, run;
            split(number, count, line, run);
            const char *start = start_of(line) + run * RUN * Stride;
            work(line, run, [&](int i) { return *(const In *)(start + i * Stride); });
        }
    };
    wait_for_tiles();
    // A line's totals are an odd number apart, for the banks' sake.
    const int total_count = runs + (u32)length / RUN - 1, apart = total_count | 1;
    if constexpr (Filter::HAS_TOTALS) {
        if (length >= 2 * RUN) for_each_run(total_count, [&](int line, int run, auto at) { totals[line * apart + run] = filter.total(at); });
        __syncthreads();
    }
    for_each_run(runs, [&](int line, int run, auto at) {
        filter.run(length, at, [&](int t) { return totals[line * apart + run + t]; }, [&](int j, auto result) { put(line, run * RUN + j, result); });
    });
}

// The tile is Bytes wide and Runs high. A warp's results lie together, so they go straight to the destination.
template <class In, class Out, int Step, int Bytes, int Runs, class Filter>
__global__ void __launch_bounds__(THREADS) down_columns(PARAMETER Image source, PARAMETER Image whole_destination, PARAMETER Border<In> border, Window window, PARAMETER Filter filter) {
    constexpr int WIDTH = Bytes / sizeof(In), HEIGHT = Runs * RUN;
    extern __shared__ uint4 shared[];
    char *tile = (char *)shared;
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT;
    const int width = min(WIDTH, source.width * Step - left), height = min(HEIGHT, source.height - top);
    load_tile<In, Step>(tile, Bytes / 16, Bytes, source.plane(blockIdx.z), border, {left, top - window.anchor, left + width, top + height + window.length - 1 - window.anchor});

    // A thread keeps to one line.
    const Image destination = whole_destination.plane(blockIdx.z);
    const u32 x = left + threadIdx.x % WIDTH;
    char *column = (char *)&destination.at<Out>(x / Step, top, x % Step);
    const int rows = x < left + width ? height : 0;
    auto *totals = (typename Filter::Value *)(tile + (HEIGHT + round_up(window.length, TAPS_AT_ONCE)) * Bytes);
    filter_lines<In, Bytes>(
        filter, window.length, WIDTH, (height + RUN - 1) / RUN, totals, [&](int line) { return tile + line * sizeof(In); },
        [](u32 number, int, int &line, int &run) { line = number % WIDTH, run = number / WIDTH; },
        [&](int, int y, Out result) { if (y < rows) *(Out *)(column + y * destination.row_stride) = result; });
}

// The tile has `rows` rows of Runs, `pitch` bytes apart. The results go through a second tile, which comes after it.
template <class In, class Out, int Step, int Runs, class Filter>
__global__ void __launch_bounds__(THREADS) along_rows(PARAMETER Image source, PARAMETER Image destination, PARAMETER Border<In> border, Window window, int rows, int pitch, PARAMETER Filter filter) {
    constexpr int WIDTH = Runs * RUN * Step, OUT_PITCH = WIDTH * sizeof(Out), PIECE = 64;
    extern __shared__ uint4 shared[];
    char *tile = (char *)shared, *output = tile + rows * pitch;
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * rows, width = min(WIDTH, source.width * Step - left), height = min(rows, source.height - top);
    const int first = left - window.anchor * Step, end = first + width + (window.length - 1) * Step, origin = first & -CHUNK<In>;
#pragma unroll 1
    for (int x = origin; x < end; x += PIECE * CHUNK<In>) {
        const int right = min(x + PIECE * CHUNK<In>, end);
        load_tile<In, Step>(tile + (x - origin) * sizeof(In), (right - x + CHUNK<In> - 1) / CHUNK<In>, pitch, source.plane(blockIdx.z), border, {max(x, first), top, right, top + height});
    }

    filter_lines<In, Step * sizeof(In)>(
        filter, window.length, height * Step, (width + RUN * Step - 1) / (RUN * Step), (typename Filter::Value *)(output + rows * OUT_PITCH),
        [&](u32 line) { return tile + line / Step * pitch + (first - origin + line % Step) * sizeof(In); },
        [](u32 number, u32 runs, int &line, int &run) { line = number / Step / runs * Step + number % Step, run = number / Step % runs; },
        [&](u32 line, int x, Out result) { ((Out *)(output + line / Step * OUT_PITCH))[x * Step + line % Step] = result; });
    __syncthreads();
#pragma unroll 1
    for (int x = 0; x < width; x += PIECE * CHUNK<Out>) {
        const int length = min(PIECE * CHUNK<Out>, width - x);
        store_tile<Out, Step>(output + x * sizeof(Out), (length + CHUNK<Out> - 1) / CHUNK<Out>, OUT_PITCH, destination.plane(blockIdx.z), left + x, top, length, height);
    }
}
