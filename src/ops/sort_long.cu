// A radix sort of long rows, with a pass for each byte of the key, from the lowest. Memory bounds it. A block takes one
// part of a row: it counts the digits there, and once all counts are summed, moves the elements a tile at a time.
constexpr int THREADS = 256, WARPS = THREADS / 32, DIGITS = 256;

struct Pass {
    const char *from;
    u32 *counts;     // by row, then digit, then part
    const u64 *ends; // their running sum within each row
    i64 length, parts, per_part, shift;
    u64 flip; // of a key's bits, for a falling order

    INLINE i64 row() const { return blockIdx.x / (u32)parts; }
    INLINE i64 part() const { return blockIdx.x % (u32)parts; }
    INLINE i64 begin() const { return part() * per_part; }
    INLINE i64 end() const { return min(begin() + per_part, length); }
    INLINE i64 own_count() const { return (row() * DIGITS + threadIdx.x) * parts + part(); }
    template <class K> INLINE u32 digit(K key) const { return (key ^ (K)flip) >> (int)shift & (DIGITS - 1); }
};

// Each may be null. Positions that are not read are the elements' own, and those of the last pass are i64.
struct Moves {
    char *values;
    const char *old_positions;
    char *new_positions;
    i64 *last_positions;
};

template <class T> __global__ void __launch_bounds__(THREADS) count_digits(PARAMETER Pass pass) {
    __shared__ u32 counts[DIGITS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    follow_previous_kernel();
    for_each_key((const T *)pass.from + pass.row() * pass.length, pass.begin(), pass.end(), [&](Key<T> key) { atomicAdd(&counts[pass.digit(key)], 1u); });
    __syncthreads();
    pass.counts[pass.own_count()] = counts[threadIdx.x];
}

// A GPU's votes are quicker than its matching, which older ones lack.
INLINE u32 lanes_with(u32 digit) {
#ifdef __KEEL_CPU__
    return __match_any_sync(~0u, digit);
#else
    u32 lanes = ~0u;
#pragma unroll
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        const u32 set = __ballot_sync(~0u, digit & bit);
        lanes &= digit & bit ? set : ~set;
    }
    return lanes;
#endif
}

// A warp ranks neighbouring elements, 32 at a time. The tile is put in order in shared memory, so that stores lie together.
template <class T, int EACH, bool HasPositions, class Position>
__global__ void __launch_bounds__(THREADS, 2) move_by_digit(PARAMETER Pass pass, PARAMETER Moves moves) {
    constexpr int TILE = THREADS * EACH;
    __shared__ Bits<T> tile[TILE];
    __shared__ u16 origins[HasPositions ? TILE : 1], ranks[WARPS][DIGITS];
    __shared__ i64 offsets[DIGITS]; // from a place in the ordered tile to one in the result
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, own = warp * 32 * EACH + lane;
    const i64 row = pass.row() * pass.length, end = pass.end();
    const auto digit_of = [&](Bits<T> bits) { return pass.digit(key_of(bit_cast<T>(bits))); };
    follow_previous_kernel();
    i64 next = row + pass.ends[pass.own_count()] - pass.counts[pass.own_count()];

    for (i64 first = pass.begin(); first < end; first += TILE) {
        const int present = min(end - first, (i64)TILE);
        const Bits<T> *from = (const Bits<T> *)pass.from + row + first;
        Bits<T> held[EACH];
        u32 marks[EACH]; // a digit, and above it a rank within the warp
#pragma unroll
        for (int i = 0; i < EACH; i++) held[i] = own + 32 * i < present ? from[own + 32 * i] : 0;
        if (first + TILE + threadIdx.x * EACH < end) prefetch_to_l2(from + TILE + threadIdx.x * EACH);
#pragma unroll
        for (int digit = lane; digit < DIGITS; digit += 32) ranks[warp][digit] = 0;
        __syncwarp();
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            // What lies past the end goes last.
            const u32 digit = own + 32 * i < present ? digit_of(held[i]) : DIGITS - 1, peers = lanes_with(digit);
            const u32 earlier = __popc(peers & ((1u << lane) - 1));
            u32 rank = 0;
            if (earlier == 0) rank = ranks[warp][digit], ranks[warp][digit] = rank + __popc(peers);
            marks[i] = digit | (__shfl_sync(~0u, rank, __ffs(peers) - 1) + earlier) << 8;
            __syncwarp();
        }
        __syncthreads();

        int count = 0, all;
#pragma unroll
        for (int other = 0; other < WARPS; other++) count += ranks[other][threadIdx.x];
        int start = sum_before<THREADS>(count, all);
        offsets[threadIdx.x] = next - start, next += count;
#pragma unroll
        for (int other = 0; other < WARPS; other++) {
            const int of_warp = ranks[other][threadIdx.x];
            ranks[other][threadIdx.x] = start, start += of_warp;
        }
        __syncthreads();

#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int place = ranks[warp][marks[i] % DIGITS] + (marks[i] >> 8);
            tile[place] = held[i];
            if constexpr (HasPositions) origins[place] = own + 32 * i;
        }
        __syncthreads();

        Position positions[EACH];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (const int place = i * THREADS + threadIdx.x; HasPositions && place < present)
                positions[i] = moves.old_positions ? ((const Position *)moves.old_positions)[row + first + origins[place]] : first + origins[place];
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int place = i * THREADS + threadIdx.x;
            if (place >= present) continue;
            const i64 to = offsets[digit_of(tile[place])] + place;
            if (!HasPositions || moves.values) ((Bits<T> *)moves.values)[to] = tile[place];
            if (HasPositions && moves.last_positions) moves.last_positions[to] = positions[i];
            else if (HasPositions) ((Position *)moves.new_positions)[to] = positions[i];
        }
    }
}
