// Reading and writing a vector at positions that are on the device. Scattered access to memory bounds them all.
constexpr int THREADS = 256;
// The neighbours that one thread looks at in each step of a search.
constexpr int RUN = 16;

struct Vector {
    char *data;
    i64 length, stride;

    template <class T> INLINE T &at(i64 index) const { return *(T *)(data + index * stride); }
    INLINE bool has(i64 index) const { return (u64)index < (u64)length; }
};

INLINE i64 thread_number() { return (i64)blockIdx.x * THREADS + threadIdx.x; }

template <class T, class Index> __global__ void take(const Vector source, const Vector indices, const Vector out) {
    follow_previous_kernel();
    const i64 i = thread_number();
    if (!indices.has(i)) return;
    const i64 from = indices.at<Index>(i);
    out.at<T>(i) = source.has(from) ? source.at<T>(from) : T{};
}

// Of the values that go to one place, the last owns it. The owners start as zeros.
template <class Owner, class Index> __global__ void claim(const Vector indices, const Vector owners) {
    follow_previous_kernel();
    const i64 i = thread_number();
    if (indices.has(i) && owners.has(indices.at<Index>(i))) atomicMax(&owners.at<Owner>(indices.at<Index>(i)), (Owner)i);
}

// With no owners, all the values are the same.
template <class T, class Owner, class Index>
__global__ void put(const Vector values, const Vector indices, const Vector owners, const Vector out) {
    follow_previous_kernel();
    const i64 i = thread_number();
    if (!indices.has(i)) return;
    const i64 to = indices.at<Index>(i);
    if (out.has(to) && (owners.length == 0 || owners.at<Owner>(to) == i)) out.at<T>(to) = values.at<T>(i);
}

// Bit i is set if element first + i is there, and is not zero.
template <class T> INLINE u32 nonzeros(const Vector &source, i64 first) {
    u32 bits = 0;
#pragma unroll
    for (int i = 0; i < RUN; i++) bits |= (source.has(first + i) && (Widened<T>)source.at<T>(first + i) != 0) << i;
    return bits;
}

// A search gives each block one stretch of the source, of `steps` steps.
INLINE i64 first_of_step(i64 step, i64 steps) { return ((blockIdx.x * steps + step) * THREADS + threadIdx.x) * RUN; }

template <class T> __global__ void count_nonzeros(const Vector source, const i64 steps, const Vector counts) {
    follow_previous_kernel();
    i64 own = 0, total;
    for (i64 step = 0; step < steps; step++) own += __popc(nonzeros<T>(source, first_of_step(step, steps)));
    sum_before<THREADS>(own, total);
    if (threadIdx.x == 0) counts.at<i64>(blockIdx.x) = total;
}

template <class T> __global__ void list_nonzeros(const Vector source, const i64 steps, const Vector counts, const Vector out) {
    follow_previous_kernel();
    i64 own = 0, listed;
    for (int block = threadIdx.x; block < blockIdx.x; block += THREADS) own += counts.at<i64>(block);
    sum_before<THREADS>(own, listed);
    for (i64 step = 0; step < steps && listed < out.length; step++) {
        const i64 first = first_of_step(step, steps);
        u32 bits = nonzeros<T>(source, first);
        int found;
        for (i64 to = listed + sum_before<THREADS>(__popc(bits), found); bits && out.has(to); bits &= bits - 1)
            out.at<i64>(to++) = first + __ffs(bits) - 1;
        listed += found;
    }
}

// A long source is read once, into a bit for each element. A block takes one stretch of it, in rounds of a word to a thread.
struct Marks {
    u32 *words;
    i64 *counts; // of each block's
    i64 rounds;

    INLINE i64 word_of(i64 round) const { return (blockIdx.x * rounds + round) * THREADS + threadIdx.x; }
};

template <class T> __global__ void __launch_bounds__(THREADS) mark_nonzeros(const Vector source, const Marks marks) {
    constexpr int IN_FLIGHT = sizeof(T) <= 4 ? 16 : 4;
    follow_previous_kernel();
    const int lane = threadIdx.x % 32;
    i64 own = 0, total;
    for (i64 round = 0; round < marks.rounds; round++) {
        const i64 first = (marks.word_of(round) - lane) * 32 + lane;
        const int left = min(max(source.length - first, 0ll), 1024ll);
        u32 word = 0;
#pragma unroll 1
        for (int batch = 0; batch < 32; batch += IN_FLIGHT) {
            T held[IN_FLIGHT] = {};
#pragma unroll
            for (int i = 0; i < IN_FLIGHT; i++)
                if (32 * (batch + i) < left) held[i] = source.at<T>(first + 32 * (batch + i));
#pragma unroll
            for (int i = 0; i < IN_FLIGHT; i++) {
                const u32 bits = __ballot_sync(~0u, (Widened<T>)held[i] != 0);
                if (lane == batch + i) word = bits;
            }
        }
        marks.words[marks.word_of(round)] = word, own += __popc(word);
    }
    sum_before<THREADS>(own, total);
    if (threadIdx.x == 0) marks.counts[blockIdx.x] = total;
}

// A warp lists one word at a time, so that its stores lie together. What is left of the result gets -1.
__global__ void __launch_bounds__(THREADS) list_marks(const Marks marks, const Vector out) {
    follow_previous_kernel();
    const int lane = threadIdx.x % 32;
    i64 earlier = 0, any = 0, listed, total;
    for (int block = threadIdx.x; block < gridDim.x; block += THREADS) any += marks.counts[block], earlier += block < blockIdx.x ? marks.counts[block] : 0;
    sum_before<THREADS>(earlier, listed), sum_before<THREADS>(any, total);
    for (i64 round = 0; round < marks.rounds && listed < out.length; round++) {
        const u32 word = marks.words[marks.word_of(round)];
        const i64 first = (marks.word_of(round) - lane) * 32 + lane;
        int found;
        const int before = sum_before<THREADS>(__popc(word), found);
        for (u32 owners = __ballot_sync(~0u, word != 0); owners; owners &= owners - 1) {
            const int owner = __ffs(owners) - 1;
            const u32 bits = __shfl_sync(~0u, word, owner);
            const i64 to = listed + (__shfl_sync(~0u, before, owner) + __popc(bits & ((1u << lane) - 1)));
            if (bits >> lane & 1 && to < out.length) out.at<i64>(to) = first + 32 * owner;
        }
        listed += found;
    }
    for (i64 to = total + thread_number(); to < out.length; to += (i64)gridDim.x * THREADS) out.at<i64>(to) = -1;
}
