// Writing along an axis at positions that are on the device. Atomics would add in an order that depends on timing, so the
// entries are sorted by their place in the target, which bounds it. One thread then combines each run of equal places.
// A tree of totals over the sorted entries keeps that short for a long run.
constexpr int FAN = 16;

struct Places {
    Strided indices;
    i64 steps[8]; // of a place along each axis but the chosen one
    i64 length, step;
};

// An entry whose index is outside gets the last key, which no place has.
template <class Index, class Place> __global__ void __launch_bounds__(THREADS) find_places(PARAMETER Walk walk, PARAMETER Places places) {
    Follower indices{places.indices};
    i64 row = 0;
    walk.fill<Place>([&](int axis, i64 index) { indices.move(axis, index), row += index * places.steps[axis]; },
                     [&](i64 index) {
                         const i64 to = indices.at<Index>(index);
                         return (u64)to < (u64)places.length ? Place(row + index * places.steps[0] + to * places.step) : highest<Place>;
                     });
}

// The tree's levels lie one after another. Each has a state for every whole group of FAN in the level below.
struct Entries {
    const char *values, *places;
    const i64 *origins; // of the sorted places among the values
    char *tree;
    i64 count;

    template <class T> INLINE T value(i64 entry) const { return ((const T *)values)[origins[entry]]; }

    // Takes things `begin` to `end` of a level, which starts at `level` in the tree. The entries are level -1.
    template <class T, class State> INLINE void take(State &state, i64 level, i64 begin, i64 end) const {
        for (i64 at = begin; at < end; at++)
            if (level < 0) state.add(value<T>(at), 0);
            else state.merge(((const State *)tree)[level + at]);
    }
};

template <class T, class State> __global__ void __launch_bounds__(THREADS) total_groups(PARAMETER Entries entries, i64 below, i64 level, i64 groups) {
    follow_previous_kernel();
    const i64 group = (i64)blockIdx.x * THREADS + threadIdx.x;
    if (group >= groups) return;
    State state{};
    entries.take<T>(state, below, group * FAN, (group + 1) * FAN);
    ((State *)entries.tree)[level + group] = state;
}

// The last entry of a run writes. With a State of void it writes its own value.
template <class T, class Place, class State>
__global__ void __launch_bounds__(THREADS) combine_runs(PARAMETER Entries entries, PARAMETER Shape shape, PARAMETER Strided target) {
    follow_previous_kernel();
    const Place *places = (const Place *)entries.places;
    i64 end = (i64)blockIdx.x * THREADS + threadIdx.x + 1;
    if (end > entries.count) return;
    const Place place = places[end - 1];
    if (place == highest<Place> || (end < entries.count && places[end] == place)) return;
    char *to = target.data;
    shape.split(place, [&](int axis, i64 index) { to += index * target.strides[axis]; });

    if constexpr (is_same<State, void>) *(T *)to = entries.value<T>(end - 1);
    else {
        i64 begin = end - 1, reach = 1;
        for (; reach <= begin && places[begin - reach] == place; reach *= 2) begin -= reach;
        for (reach /= 2; reach > 0; reach /= 2)
            if (reach <= begin && places[begin - reach] == place) begin -= reach;
        State state{};
        state.add(*(T *)to, 0);
        for (i64 level = -1, next = 0, size = entries.count; begin < end; size /= FAN, level = next, next += size) {
            const i64 first = min((begin + FAN - 1) / FAN * FAN, end), last = max(end / FAN * FAN, first);
            entries.take<T>(state, level, begin, first), entries.take<T>(state, level, last, end);
            begin = first / FAN, end = last / FAN;
        }
        *(T *)to = as_result<T>(state.result(0, 0));
    }
}
