// An array as lines along one axis.
struct Line {
    char *start;
    i64 step;

    template <class T> INLINE T &at(i64 index) const { return *(T *)(start + index * step); }

    // Elements from `first`, with zeros for those from `end` on.
    template <class T, int N> INLINE Packed<T, N> load(i64 first, i64 end) const {
        if (step == sizeof(T) && first + N <= end) return load_run<T, N>(start, first, end);
        return Packed<T, N>::of([&](int i) { return first + i < end ? at<T>(first + i) : T{}; });
    }

    template <class T, int N> INLINE void store(i64 first, i64 end, const T (&values)[N]) const {
        if constexpr (N * sizeof(T) >= 4)
            if (step == sizeof(T) && first + N <= end && (u64)&at<T>(first) % smaller(16, N * sizeof(T)) == 0)
                return Packed<T, N>::of([&](int i) { return values[i]; }).write(&at<T>(first));
#pragma unroll
        for (int i = 0; i < N; i++)
            if (first + i < end) at<T>(first + i) = values[i];
    }

    // A team of threads goes from `begin` to `end` in rounds, N neighbours to a member, while the next round's are loaded.
    // Every member calls visit(values, first) in every round.
    template <class T, int N, int Team, class F> INLINE void in_rounds(i64 begin, i64 end, F visit) const {
        const int own = threadIdx.x % Team * N;
        Packed<T, N> next = load<T, N>(begin + own, end);
#pragma unroll 1
        for (i64 round = begin; round < end; round += Team * N) {
            const Packed<T, N> values = next;
            next = load<T, N>(round + Team * N + own, end);
            visit(values, round + own);
        }
    }
};

struct Lines {
    Strided starts;
    i64 step;

    INLINE Line line(const Shape &others, i64 number) const {
        char *start = starts.data;
        others.split(number, [&](int axis, i64 index) { start += index * starts.strides[axis]; });
        return {start, step};
    }
};
