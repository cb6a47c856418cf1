// Keel's own preamble: thresholds
// What the thresholds' expressions call. An integer pixel is above a level when it is above the level's floor.
template <class Level> INLINE int floor_of(Level level) {
    constexpr int BEYOND = 1 << 20;
    return min(max(is_real<Level> ? __double2int_rd(level) : convert<int, true>(level), -BEYOND), BEYOND);
}

template <class T, class Level> INLINE auto edge(T, Level level, f64 shift) {
    if constexpr (is_real<T>) return (float)level + (float)shift;
    else return floor_of(level) + floor_of(shift);
}

template <class T, class Edge> INLINE T truncate(T pixel, Edge edge) { return pixel > edge ? convert<T, true>(edge) : pixel; }
