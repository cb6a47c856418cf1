// Histograms, bound by atomic additions in shared memory. A block keeps up to 32 copies of each bin, side by side, so
// that the lanes of a warp seldom meet in a bank; it adds them to the zeroed result at the end. Bytes are counted by value
// and put into bins only then. When the bins do not fit, every pixel goes straight to the result.
constexpr int THREADS = 1024, SLOTS = 8192, IN_FLIGHT = 4;

struct Bins {
    char *counts;
    i64 bin_stride, channel_stride;
    f64 low, high;
    int count, copies;

    // -1 outside the range. The product with the reciprocal can be one out at an edge, which is put right.
    template <class T> INLINE int of(T value) const {
        if (!(value >= low && (is_real<T> ? value <= high : value < high))) return -1;
        const f64 range = high - low, scaled = (value - low) * count;
        const int near = scaled * (1 / range);
        // Subtracting `low` can round a small float onto an edge, so floats are compared without it.
        const auto is_before = [&](int bin) { return is_real<T> ? (f64)value * count < __dmul_rn(bin, range) + __dmul_rn(low, count) : scaled < bin * range; };
        return min(near + !is_before(near + 1) - is_before(near), count - 1);
    }
    INLINE void add(int channel, int bin, u32 pixels) const { atomicAdd((u64 *)(counts + channel * channel_stride + bin * bin_stride), (u64)pixels); }
};

// Bins for pixels of 16 bits and for f32, with no f64 but for a value that f32 cannot tell from an edge.
struct QuickBins {
    // With whole ends: the multiple of 2^-36 that divides by a bin's width exactly, for any distance within the range.
    u64 reciprocal;
    int whole_low, whole_range;
    float low, scale, margin; // the margin bounds the error of (value - low) * scale
    bool is_low_exact;

    static INLINE QuickBins from(const Bins &bins) {
        const f64 range = bins.high - bins.low, scale = bins.count / range, reach = fmax(-bins.low, bins.high);
        QuickBins quick = {0, 0, 0, (float)bins.low, (float)scale, __int_as_float(0x7f800000), (float)bins.low == bins.low};
        if (reach < 1e30 && scale < 1e30) quick.margin = fabs(quick.low - bins.low) * scale * 1.01 + (bins.count + 1) * 0x1p-21;
        if (reach <= 1 << 17 && floor(bins.low) == bins.low && floor(bins.high) == bins.high) {
            quick.whole_low = bins.low, quick.whole_range = range;
            quick.reciprocal = (((u64)bins.count << 36) + quick.whole_range - 1) / quick.whole_range;
        }
        return quick;
    }

    template <class T> INLINE int of(T value, const Bins &bins) const {
        if constexpr (!is_real<T>) {
            const u32 distance = value - whole_low;
            if (whole_range) return distance < whole_range ? distance * reciprocal >> 36 : -1;
        }
        const float place = (value - low) * scale, inside = place - floorf(place);
        if (place < -1 - margin || place > bins.count + 1 + margin) return -1;
        if (inside > margin && inside < 1 - margin) return place > 0 && place < bins.count ? (int)place : -1;
        return value == low && is_low_exact ? 0 : exactly(value, bins.low, bins.high, bins.count);
    }

    // Rare, and kept out of line so that the code round it stays short.
    template <class T> static __device__ __noinline__ int exactly(T value, f64 low, f64 high, int count) {
        return Bins{nullptr, 0, 0, low, high, count, 0}.of(value);
    }
};

// The driver's fill would take longer than this, and could not start early.
__global__ void clear_bins(PARAMETER Bins bins) {
    follow_previous_kernel();
    const int bin = blockIdx.x * blockDim.x + threadIdx.x;
    if (bin < bins.count) *(u64 *)(bins.counts + blockIdx.y * bins.channel_stride + bin * bins.bin_stride) = 0;
}

// Calls count(value, channel) for the block's share of the image.
template <class T, int Step, class F> INLINE void for_each_pixel(const Image &image, F count) {
    constexpr int N = CHUNK<T>;
    const u32 length = image.width * Step, per_row = (length + N - 1) / N, chunks = per_row * image.height, apart = gridDim.x * THREADS;
    const u32 vectors_end = image.has_gapless_rows<T, Step>() ? length / N * N : 0;
    for (u32 chunk = blockIdx.x * THREADS + threadIdx.x; chunk < chunks; chunk += IN_FLIGHT * apart) {
        struct { Packed<T, N> values; u32 first, y; } held[IN_FLIGHT];
#pragma unroll
        for (int i = 0; i < IN_FLIGHT; i++) {
            const u32 index = chunk + i * apart, y = image.height == 1 ? 0 : index / per_row, first = index < chunks ? (index - y * per_row) * N : length;
            held[i].first = first, held[i].y = y;
            if (first < vectors_end) held[i].values = load_run<T, N>(image.data + y * image.row_stride, first, length);
        }
#pragma unroll
        for (const auto &[values, first, y] : held) {
            if (first < vectors_end) {
#pragma unroll
                for (int i = 0; i < N; i++) count(values[i], (first % Step + i % Step) % Step);
                continue;
            }
#pragma unroll 1
            for (u32 x = first; x < min(first + N, length); x++) count(image.at<T>(x / Step, y, x % Step), x % Step);
        }
    }
}

template <class T> constexpr bool has_quick_bins = sizeof(T) > 1 && sizeof(T) <= (is_real<T> ? 4 : 2);

template <class T, int Step> __global__ void __launch_bounds__(THREADS) histogram(PARAMETER Image whole_image, PARAMETER Bins bins) {
    constexpr bool BY_VALUE = sizeof(T) == 1;
    constexpr int FIRST_VALUE = is_same<T, i8> ? -128 : 0;
    constexpr bool IS_QUICK = has_quick_bins<T>;
    __shared__ u32 slots[SLOTS];
    __shared__ QuickBins published;
    if (IS_QUICK && threadIdx.x == THREADS - 1) published = QuickBins::from(bins);
    const int keys = BY_VALUE ? 256 : bins.count, copies = BY_VALUE ? (Step == 1 ? 32 : 8) : bins.copies;
    for (int slot = threadIdx.x; slot < keys * Step * copies; slot += THREADS) slots[slot] = 0;
    __syncthreads();
    const QuickBins quick = IS_QUICK ? published : QuickBins{};
    follow_previous_kernel();

    u32 *mine = slots + (threadIdx.x & (copies - 1));
    const auto count = [&](T value, int channel) {
        const int key = BY_VALUE ? (int)value - FIRST_VALUE : IS_QUICK ? quick.of((Widened<T>)value, bins) : bins.of((Widened<T>)value);
        if (key < 0) return;
        if (copies) atomicAdd(mine + (channel * keys + key) * copies, 1u);
        else bins.add(blockIdx.y + channel, key, 1);
    };
    for_each_pixel<T, Step>(whole_image.plane(blockIdx.y), count);

    __syncthreads();
    for (int slot = threadIdx.x; slot < (copies ? keys * Step : 0); slot += THREADS) {
        u32 pixels = 0;
        for (int copy = 0; copy < copies; copy++) pixels += slots[slot * copies + ((copy + slot) & (copies - 1))];
        const int bin = BY_VALUE ? bins.of(FIRST_VALUE + slot % keys) : slot % keys;
        if (pixels && bin >= 0) bins.add(blockIdx.y + slot / keys, bin, pixels);
    }
}

// For more bins than that. A block keeps one part of them, `slots` long, and passes over the pixels that fall in others.
template <class T, int Step> __global__ void __launch_bounds__(THREADS) histogram_in_parts(PARAMETER Image image, PARAMETER Bins bins, u32 slots) {
    extern __shared__ uint4 shared[];
    __shared__ QuickBins published;
    u32 *counts = (u32 *)shared;
    if (threadIdx.x == THREADS - 1) published = QuickBins::from(bins);
    for (u32 slot = threadIdx.x; slot < slots; slot += THREADS) counts[slot] = 0;
    __syncthreads();
    const QuickBins quick = published;
    const u32 first = blockIdx.z * slots;
    follow_previous_kernel();

    const auto count_by = [&](auto bin_of) {
        for_each_pixel<T, Step>(image.plane(blockIdx.y), [&](T value, int channel) {
            const u32 bin = bin_of((Widened<T>)value), slot = channel * bins.count + bin - first;
            if (bin < bins.count && slot < slots) atomicAdd(counts + slot, 1u);
        });
    };
    if (!is_real<T> && sizeof(T) == 2 && quick.whole_range == bins.count) count_by([&](int value) { return value - quick.whole_low; });
    else count_by([&](auto value) { return has_quick_bins<T> ? quick.of(value, bins) : bins.of(value); });

    __syncthreads();
    for (u32 slot = threadIdx.x; slot < slots; slot += THREADS) {
        const u32 channel = Step == 1 ? 0 : (first + slot) / bins.count;
        if (counts[slot]) bins.add(blockIdx.y + channel, first + slot - channel * bins.count, counts[slot]);
    }
}
