// Reading along an axis at positions that are on the device. Scattered loads bound it.
struct Gathered {
    Strided source, indices; // the source does not move along the axis
    i64 length, step;
};

template <class T, class Index> __global__ void __launch_bounds__(THREADS) take_along(PARAMETER Walk walk, PARAMETER Gathered gathered) {
    Follower source{gathered.source}, indices{gathered.indices};
    walk.fill<T>([&](int axis, i64 index) { source.move(axis, index), indices.move(axis, index); },
                 [&](i64 index) {
                     const i64 from = indices.at<Index>(index);
                     return (u64)from < (u64)gathered.length ? *(const T *)(source.address(index) + from * gathered.step) : T{};
                 });
}
