// Otsu's level from a histogram: the first bin after which a split has the most variance between its two classes.
// It is small, so its launch and the divisions of one multiprocessor bound it.
constexpr int THREADS = 256;

struct Split {
    f64 variance;
    i64 level;

    // `pixels` are those up to and with the level, and `sum` is that of their bins.
    static INLINE Split after(int level, i64 pixels, i64 sum, i64 all_pixels, i64 all_sum) {
        if (pixels == 0 || pixels == all_pixels) return {0, 0};
        const f64 gap = (f64)sum / pixels - (f64)(all_sum - sum) / (all_pixels - pixels);
        return {(f64)pixels * (all_pixels - pixels) * gap * gap, level};
    }
    INLINE void keep_better(Split later) {
        if (later.variance > variance) *this = later;
    }

    // Thread 0 gets the first of the block's best.
    INLINE Split best_in_block() const {
        __shared__ Split best[THREADS];
        best[threadIdx.x] = *this;
        for (int reach = 1; reach < THREADS; reach *= 2) {
            __syncthreads();
            if (threadIdx.x % (2 * reach) == 0) best[threadIdx.x].keep_better(best[threadIdx.x + reach]);
        }
        return best[threadIdx.x];
    }
};

// The block's best among THREADS runs of bins from `first`, given what lies before them and what beyond.
template <int Run> INLINE Split best_split(const i64 *counts, int first, i64 pixels_before, i64 sum_of_before, i64 pixels_beyond, i64 sum_of_beyond) {
    first += threadIdx.x * Run;
    i64 pixels = 0, sum = 0, all_pixels, all_sum;
    for (int bin = first; bin < first + Run; bin++) pixels += counts[bin], sum += counts[bin] * bin;
    pixels = pixels_before + sum_before<THREADS>(pixels, all_pixels), sum = sum_of_before + sum_before<THREADS>(sum, all_sum);
    all_pixels += pixels_before + pixels_beyond, all_sum += sum_of_before + sum_of_beyond;

    Split best = {0, 0};
    for (int bin = first; bin < first + Run; bin++) {
        pixels += counts[bin], sum += counts[bin] * bin;
        best.keep_better(Split::after(bin, pixels, sum, all_pixels, all_sum));
    }
    return best.best_in_block();
}

// A block serves one channel.
template <int BinCount> __global__ void __launch_bounds__(THREADS) otsu(const i64 *histograms, char *levels, i64 level_stride) {
    follow_previous_kernel();
    const Split best = best_split<BinCount / THREADS>(histograms + blockIdx.x * BinCount, 0, 0, 0, 0, 0);
    if (threadIdx.x == 0) *(f64 *)(levels + blockIdx.x * level_stride) = best.level;
}

// For 65,536 bins, THREADS blocks share a channel, each with THREADS bins. Three launches sum each part, find the best in
// each, and pick among those.
struct Part {
    i64 pixels, sum;
    Split best;
};

__global__ void __launch_bounds__(THREADS) sum_parts(const i64 *histograms, Part *parts) {
    follow_previous_kernel();
    const int part = blockIdx.y * THREADS + blockIdx.x;
    const i64 count = histograms[part * THREADS + threadIdx.x];
    i64 pixels, sum;
    sum_before<THREADS>(count, pixels), sum_before<THREADS>(count * (blockIdx.x * THREADS + threadIdx.x), sum);
    if (threadIdx.x == 0) parts[part].pixels = pixels, parts[part].sum = sum;
}

__global__ void __launch_bounds__(THREADS) split_parts(const i64 *histograms, Part *parts) {
    follow_previous_kernel();
    parts += blockIdx.y * THREADS;
    const i64 pixels = parts[threadIdx.x].pixels, sum = parts[threadIdx.x].sum;
    const bool is_before = threadIdx.x < blockIdx.x, is_beyond = threadIdx.x > blockIdx.x;
    i64 others[4] = {is_before * pixels, is_before * sum, is_beyond * pixels, is_beyond * sum};
    for (i64 &total : others) sum_before<THREADS>(+total, total);
    const Split best = best_split<1>(histograms + blockIdx.y * THREADS * THREADS, blockIdx.x * THREADS, others[0], others[1], others[2], others[3]);
    if (threadIdx.x == 0) parts[blockIdx.x].best = best;
}

__global__ void __launch_bounds__(THREADS) pick_part(const Part *parts, char *levels, i64 level_stride) {
    follow_previous_kernel();
    const Split best = parts[blockIdx.x * THREADS + threadIdx.x].best.best_in_block();
    if (threadIdx.x == 0) *(f64 *)(levels + blockIdx.x * level_stride) = best.level;
}
