// Padding and circular shifts, bound by memory. Along each axis, result[i] is source[i - before].
struct Padded {
    Strided source;
    i64 lengths[8], before[8], mode;
};

template <class T> __global__ void __launch_bounds__(THREADS) pad(PARAMETER Walk walk, PARAMETER Padded padded, T constant) {
    Follower source{padded.source};
    bool is_outside = false;
    const auto index_along = [&](int axis, i64 index) { return padded_index(padded.mode, index - padded.before[axis], padded.lengths[axis]); };
    walk.fill<T>(
        [&](int axis, i64 index) {
            const i64 from = index_along(axis, index);
            source.move(axis, from), is_outside |= from < 0;
        },
        [&](i64 index) {
            const i64 from = index_along(0, index);
            return is_outside || from < 0 ? T(constant) : source.at<T>(from);
        });
}
