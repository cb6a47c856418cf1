// What lies beyond the ends of an axis, at any distance.
enum PadMode { CONSTANT = 1, REPLICATE, REFLECT, REFLECT_101, WRAP };

// The element that stands at `index`, or -1 for the constant. `IsNear` promises that it is less than a length from the axis.
template <bool IsNear = false> INLINE i64 padded_index(int mode, i64 index, i64 length) {
    if ((u64)index < (u64)length) return index;
    if (mode == CONSTANT) return -1;
    if (mode == REPLICATE || length == 1) return index < 0 ? 0 : length - 1;
    const i64 period = mode == WRAP ? length : 2 * (length - (mode == REFLECT_101));
    if (!IsNear && (index < -period || index >= period)) index %= period;
    if (index >= period) index -= period;
    if (index < 0) index += period;
    return index < length ? index : period - index - (mode == REFLECT);
}
