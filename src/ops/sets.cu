// Sets, as sorted vectors. A search is bound by its chain of dependent reads, and the rest by memory.
struct Sorted {
    const char *values;
    const i64 *origins;
    i64 count;
};

// Out is bool, or i64 for the first position of each element in the set.
template <class T, class Out> __global__ void __launch_bounds__(THREADS) find_in_set(PARAMETER Walk walk, PARAMETER Strided array, PARAMETER Sorted set) {
    Follower source{array};
    const T *values = (const T *)set.values;
    walk.fill<Out>([&](int axis, i64 index) { source.move(axis, index); },
                   [&](i64 index) -> Out {
                       const Widened<T> value = source.at<T>(index);
                       i64 low = 0;
                       for (i64 high = set.count; low < high;) {
                           const i64 middle = (low + high) / 2;
                           if ((Widened<T>)values[middle] < value) low = middle + 1;
                           else high = middle;
                       }
                       const bool is_there = low < set.count && (Widened<T>)values[low] == value;
                       if constexpr (is_same<Out, bool>) return is_there;
                       else return is_there ? set.origins[low] : -1;
                   });
}

template <class T> __global__ void __launch_bounds__(THREADS) mark_firsts(PARAMETER Sorted set, bool *marks, int nans_differ) {
    follow_previous_kernel();
    const i64 at = (i64)blockIdx.x * THREADS + threadIdx.x;
    if (at >= set.count) return;
    const Widened<T> value = ((const T *)set.values)[at], earlier = ((const T *)set.values)[max(at - 1, 0ll)];
    marks[at] = at == 0 || (value != earlier && (nans_differ || earlier == earlier));
}

// `ranks` is the running count of the marks. A result that is not wanted has a null start.
template <class T>
__global__ void __launch_bounds__(THREADS) list_unique(PARAMETER Sorted set, const i64 *ranks, i64 *count, const Line values, const Line positions, const Line inverse) {
    follow_previous_kernel();
    const i64 at = (i64)blockIdx.x * THREADS + threadIdx.x;
    if (at >= set.count) return;
    const i64 total = ranks[set.count - 1], rank = ranks[at] - 1;
    if (at == 0) *count = total;
    if (inverse.start) inverse.at<i64>(set.origins[at]) = rank;
    const auto list = [&](i64 place, T value, i64 origin) {
        values.at<T>(place) = value;
        if (positions.start) positions.at<i64>(place) = origin;
    };
    if (at == 0 || ranks[at - 1] == rank) list(rank, ((const T *)set.values)[at], positions.start ? set.origins[at] : 0);
    if (at >= total) list(at, 0, -1);
}
