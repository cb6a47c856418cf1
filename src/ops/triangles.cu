// A matrix's triangle, bound by memory. `band` is each axis's step in how far an element lies inside the triangle.
struct Triangle {
    Strided source;
    i64 band[8], corner;
};

template <class T> __global__ void __launch_bounds__(THREADS) keep_triangle(PARAMETER Walk walk, PARAMETER Triangle triangle) {
    Follower source{triangle.source};
    i64 inside = triangle.corner;
    walk.fill<T>([&](int axis, i64 index) { source.move(axis, index), inside += index * triangle.band[axis]; },
                 [&](i64 index) { return inside + index * triangle.band[0] >= 0 ? source.at<T>(index) : T{}; });
}
