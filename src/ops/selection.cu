// Quantiles. Each lies between two ranks of a row. In a long row they are found without sorting, in a read of the row for
// each byte of the key, from the highest: of the keys that begin as the one sought, count how many have each next digit.
constexpr int THREADS = 256, DIGITS = 256, BATCH = 128;
enum Method { LINEAR, HAZEN, LOWER, HIGHER };

// A job is one quantile of one row. Jobs are numbered by row, and then by quantile.
struct Quantiles {
    const char *rows;
    i64 row_count, length, count, method, skips_nan;
    f64 probabilities[BATCH];

    struct Between { i64 ranks[2]; f64 weight; };

    // `numbers` is how many elements of the row are not NaN.
    INLINE Between between(i64 job, i64 numbers) const {
        const f64 probability = probabilities[job % count], last = max(numbers - 1, 0ll);
        // An explicit fma rounds alike in every kernel.
        f64 place = fmin(fmax(method == HAZEN ? fma(probability, (f64)numbers, -0.5) : fma(probability, last, 0.0), 0.0), last);
        place = method == LOWER ? floor(place) : method == HIGHER ? ceil(place) : place;
        return {{(i64)floor(place), (i64)ceil(place)}, place - floor(place)};
    }
};

// It starts as zeros. Where the two keys begin alike, only the first has counts.
struct Sought {
    u64 nans, keys[2], ranks[2], counts[2][DIGITS];
};

template <class T> __global__ void __launch_bounds__(THREADS) count_candidates(PARAMETER Quantiles all, Sought *jobs, i64 parts, i64 per_part, int shift) {
    __shared__ u32 counts[2][DIGITS];
    counts[0][threadIdx.x] = counts[1][threadIdx.x] = 0;
    __syncthreads();
    follow_previous_kernel();
    const i64 job = blockIdx.x / (u32)parts, begin = blockIdx.x % (u32)parts * per_part;
    Sought &sought = jobs[job];
    const Key<T> first = sought.keys[0], second = sought.keys[1], known = ~(Key<T>)(DIGITS - 1) << shift;
    u32 nans = 0;
    for_each_key((const T *)all.rows + job / all.count * all.length, begin, min(begin + per_part, all.length), [&](Key<T> key) {
        const Key<T> start = key & known;
        if (start == first || start == second) atomicAdd(&counts[start != first][key >> shift & (DIGITS - 1)], 1u);
        nans += is_nan_key<T>(key);
    });
    __syncthreads();
    if (nans > 0 && shift == 8 * (sizeof(T) - 1)) atomicAdd(&sought.nans, (u64)nans);
    for (int which = 0; which < 2; which++)
        if (const u64 count = counts[which][threadIdx.x]) atomicAdd(&sought.counts[which][threadIdx.x], count);
}

// A block for each job, and a thread for each digit.
__global__ void __launch_bounds__(THREADS) choose_digits(PARAMETER Quantiles all, Sought *jobs, int shift, int is_first) {
    follow_previous_kernel();
    Sought &sought = jobs[blockIdx.x];
    const Quantiles::Between between = all.between(blockIdx.x, all.length - sought.nans);
    const bool are_apart = sought.keys[0] != sought.keys[1];
    const u64 counts[] = {sought.counts[0][threadIdx.x], sought.counts[are_apart][threadIdx.x]};
#pragma unroll
    for (int which = 0; which < 2; which++) {
        const u64 rank = is_first ? between.ranks[which] : sought.ranks[which];
        u64 total;
        const u64 before = sum_before<THREADS>(counts[which], total);
        if (rank - before < counts[which]) sought.keys[which] |= (u64)threadIdx.x << shift, sought.ranks[which] = rank - before;
        sought.counts[which][threadIdx.x] = 0;
    }
}

// With no jobs, the rows are sorted. The results lie by quantile, and then by row.
template <class T, class Out> __global__ void __launch_bounds__(THREADS) blend_ranks(PARAMETER Quantiles all, const Sought *jobs, Out *results) {
    follow_previous_kernel();
    const i64 job = (i64)blockIdx.x * THREADS + threadIdx.x, row = job / all.count;
    if (row >= all.row_count) return;
    const T *sorted = (const T *)all.rows + row * all.length;
    i64 numbers = all.length - (jobs ? jobs[job].nans : 0);
    if (!jobs && numbers > 0 && is_nan_key<T>(key_of(sorted[numbers - 1])))
        for (i64 low = 0; low < numbers;) {
            const i64 middle = (low + numbers) / 2;
            if (is_nan_key<T>(key_of(sorted[middle]))) numbers = middle;
            else low = middle + 1;
        }
    Out &result = results[job % all.count * all.row_count + row];
    if (numbers == 0 || (numbers < all.length && !all.skips_nan)) return (void)(result = convert_any<Out, true>(bit_cast<f32>(0x7fc00000)));

    const Quantiles::Between between = all.between(job, numbers);
    const auto value = [&](int which) -> Widened<T> { return jobs ? value_of<T>(jobs[job].keys[which]) : sorted[between.ranks[which]]; };
    if (value(0) == value(1)) return (void)(result = convert_any<Out, true>(value(0)));
    const f64 low = value(0), high = value(1), weight = between.weight;
    result = convert_any<Out, true>(isinf(high - low) || weight == 0.5 ? low * (1 - weight) + high * weight : low + (high - low) * weight);
}
