// A bitonic sort of short rows, bound by its comparisons. A block takes 2048 slots, in rows that are padded to a power of
// two, and a thread holds 8 neighbouring slots. An entry is a key with its position, which makes the sort stable.
constexpr int THREADS = 256, EACH = 8;

struct ShortRows {
    const char *source;
    char *values;   // or null
    i64 *positions; // or null
    i64 rows, length, slot_bits;
    u64 flip; // of a key's bits, for a falling order
};

template <class K> struct Entry;
template <> struct Entry<u32> {
    u64 both;
    static INLINE Entry of(u32 key, u32 position) { return {(u64)key << 32 | position}; }
    INLINE u32 position() const { return both; }
    INLINE bool operator<(Entry other) const { return both < other.both; }
    INLINE Entry across(int lanes) const { return {__shfl_xor_sync(~0u, both, lanes)}; }
};
template <> struct Entry<u64> {
    u64 key;
    u32 at;
    static INLINE Entry of(u64 key, u32 position) { return {key, position}; }
    INLINE u32 position() const { return at; }
    INLINE bool operator<(Entry other) const { return key < other.key || (key == other.key && at < other.at); }
    INLINE Entry across(int lanes) const { return {__shfl_xor_sync(~0u, key, lanes), __shfl_xor_sync(~0u, at, lanes)}; }
};

// The steps within a thread that merge runs of `Run` slots. rises(i) gives the direction of slot i's run.
template <int Run, class E, class F> INLINE void merge_own(E (&held)[EACH], F rises) {
#pragma unroll
    for (int apart = Run / 2; apart > 0; apart /= 2)
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            if (i & apart) continue;
            const E first = held[i], second = held[i | apart];
            const bool swaps = (second < first) == rises(i);
            held[i] = swaps ? second : first, held[i | apart] = swaps ? first : second;
        }
}

template <class T> __global__ void __launch_bounds__(THREADS) sort_short(PARAMETER ShortRows all) {
    typedef Entry<Key<T>> E;
    __shared__ E passed[EACH][THREADS];
    __shared__ u16 order[THREADS * EACH];
    const int length = all.length, slot_bits = all.slot_bits, team = (1 << slot_bits) / EACH, member = threadIdx.x & (team - 1);
    const i64 first_row = (i64)blockIdx.x * (THREADS * EACH >> slot_bits);
    const int rows = min(all.rows - first_row, (i64)THREADS), own_row = threadIdx.x * EACH >> slot_bits;
    const T *source = (const T *)all.source + first_row * length;
    follow_previous_kernel();

    E held[EACH];
#pragma unroll
    for (int i = 0; i < EACH; i++) {
        const int at = i * team + member;
        held[i] = E::of(own_row < rows && at < length ? key_of(source[own_row * length + at]) ^ all.flip : LAST_KEY<T>, at);
    }
    merge_own<2>(held, [](int i) { return !(i & 2); });
    merge_own<4>(held, [](int i) { return !(i & 4); });
#pragma unroll 1
    for (int run = 1; run <= team; run *= 2) {
        const bool rises = !(member & run);
#pragma unroll 1
        for (int apart = run / 2; apart > 0; apart /= 2) {
            const bool keeps_lesser = !(member & apart) == rises;
            if (apart < 32) {
#pragma unroll
                for (E &entry : held)
                    if (const E other = entry.across(apart); (other < entry) == keeps_lesser) entry = other;
                continue;
            }
#pragma unroll
            for (int i = 0; i < EACH; i++) passed[i][threadIdx.x] = held[i];
            __syncthreads();
#pragma unroll
            for (int i = 0; i < EACH; i++)
                if (const E other = passed[i][threadIdx.x ^ apart]; (other < held[i]) == keeps_lesser) held[i] = other;
            __syncthreads();
        }
        merge_own<EACH>(held, [&](int) { return rises; });
    }

#pragma unroll
    for (int i = 0; i < EACH; i++) order[threadIdx.x * EACH + i] = held[i].position();
    __syncthreads();
    T found[EACH];
    const auto for_each_result = [&](auto visit) {
#pragma unroll
        for (int i = 0; i < EACH; i++) {
            const int slot = i * THREADS + threadIdx.x, row = slot >> slot_bits, at = slot - (row << slot_bits);
            if (row < rows && at < length) visit(i, row * length, at, order[slot]);
        }
    };
    if (all.positions) for_each_result([&](int, int row, int at, int from) { all.positions[first_row * length + row + at] = from; });
    if (!all.values) return;
    for_each_result([&](int i, int row, int, int from) { found[i] = source[row + from]; });
    for_each_result([&](int i, int row, int at, int) { ((T *)all.values)[first_row * length + row + at] = found[i]; });
}
