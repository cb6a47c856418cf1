// Medians, bound by comparisons. Each row of a window is sorted once for all the windows that hold it. Two windows,
// one above the other, share all rows but one: those are merged once, and each median is then picked from that list
// and its own last row. The compiler drops every comparison that cannot reach a median, and shares the repeated ones.
template <class V, int N> struct Sorted {
    V at[N];

    template <int Count> INLINE Sorted<V, Count> middle() const {
        Sorted<V, Count> part;
#pragma unroll
        for (int i = 0; i < Count; i++) part.at[i] = at[(N - Count) / 2 + i];
        return part;
    }
};

constexpr int power_of_two_from(int n) { return n <= 1 ? 1 : 2 * power_of_two_from((n + 1) / 2); }

// Batcher's odd-even merge, as if both lists were padded to P at their far ends.
template <class V, int A, int B> INLINE Sorted<V, A + B> merge(const Sorted<V, A> &a, const Sorted<V, B> &b) {
    if constexpr (A + B == 2) return {least(a.at[0], b.at[0]), most(a.at[0], b.at[0])};
    else {
        constexpr int P = power_of_two_from(larger(A, B));
        Sorted<V, A + B> all;
#pragma unroll
        for (int i = 0; i < A + B; i++) all.at[i] = i < A ? a.at[i] : b.at[i - A];
#pragma unroll
        for (int apart = P; apart > 0; apart /= 2)
#pragma unroll
            for (int i = 0; i < A + B; i++) {
                if (i + apart >= A + B || (i + P - A) / apart % 2 != (apart < P)) continue;
                const V low = least(all.at[i], all.at[i + apart]);
                all.at[i + apart] = most(all.at[i], all.at[i + apart]), all.at[i] = low;
            }
        return all;
    }
}

template <int Count, class F> INLINE auto merge_all(int first, F list_at) {
    if constexpr (Count == 1) return list_at(first);
    else return merge(merge_all<Count / 2>(first, list_at), merge_all<Count - Count / 2>(first + Count / 2, list_at));
}

template <class T, int Step, int K> struct Median {
    typedef T Out;
    typedef Lanes<T> L;
    typedef typename L::Register V;
    char unused;

    // An even register and the odd one after it have all but one of their values in common, so those are sorted first.
    template <class Span> static INLINE Sorted<V, K> sort_row(const Span &span, int x) {
        const auto single = [&](int k) { return Sorted<V, 1>{L::at(span, x + k * Step)}; };
        return merge(merge_all<K - 1>(1 - x % 2, single), single(x % 2 * (K - 1)));
    }

    // From a side of 7, all four windows of a patch have enough rows in common to merge those first. With three rows
    // still to come, only the middle 3 K + 1 of them can be a median.
    static INLINE auto share_in_patch(const Sorted<V, K> *rows) {
        if constexpr (K < 7) return nullptr;
        else return merge_all<K - 3>(3, [&](int row) { return rows[row]; }).template middle<3 * K + 1>();
    }

    // The rows that windows y and y + 1 have in common.
    template <class Shared> static INLINE auto share(const Shared &in_patch, const Sorted<V, K> *rows, int y) {
        const auto row_at = [&](int row) { return rows[row]; };
        if constexpr (K < 7) return merge_all<K - 1>(y + 1, row_at);
        else return merge(in_patch, merge_all<2>(y ? K : 1, row_at));
    }

    template <int Count> static INLINE V pick(const Sorted<V, Count> &shared, const Sorted<V, K> &row) {
        constexpr int MIDDLE = (Count + K) / 2;
        V median = shared.at[MIDDLE];
#pragma unroll
        for (int k = 0; k < K; k++) median = least(median, most(shared.at[MIDDLE - 1 - k], row.at[k]));
        return median;
    }

    template <int R, int N, class Get, class Put> INLINE void patch(Get row_at, Put put) const {
        static_assert(N == L::WORD && (K < 7 || R == 4));
        Sorted<V, K> all_rows[L::PER_WORD][R + K - 1];
#pragma unroll
        for (int row = 0; row < R + K - 1; row++) {
            const auto span = row_at(row);
#pragma unroll
            for (int x = 0; x < L::PER_WORD; x++) all_rows[x][row] = sort_row(span, x);
        }
        // The compiler would find this repeat by itself, but would take a fifth longer.
        decltype(share_in_patch(nullptr)) in_patch[L::PER_WORD];
#pragma unroll
        for (int x = 0; x < L::PER_WORD; x++) in_patch[x] = share_in_patch(all_rows[x]);
#pragma unroll
        for (int y = 0; y < R; y += 2) {
            V medians[2][L::PER_WORD];
#pragma unroll
            for (int x = 0; x < L::PER_WORD; x++) {
                const auto shared = share(in_patch[x], all_rows[x], y);
                medians[0][x] = pick(shared, all_rows[x][y]), medians[1][x] = pick(shared, all_rows[x][y + K]);
            }
#pragma unroll
            for (int i = 0; i < 2; i++) put(y + i, L::template pack<N>([&](int x) { return medians[i][x]; }));
        }
    }
};
