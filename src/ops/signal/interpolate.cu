// Interpolation on a grid of one to three axes, bound by its scattered loads.
struct Sampling {
    Strided source, coordinates; // the source does not move along the grid's axes
    i64 lengths[3], steps[3], coordinate_step;
    f64 outside;
};

// The neighbours along one axis, from `first`, and their weights. One with no weight is never read.
template <class Real, int N> struct Neighbours {
    i64 first;
    Real weights[N];

    template <class Coordinate> INLINE void find(Coordinate at, i64 length) {
        const i64 below = at;
        const Real t = at - below;
        if constexpr (N == 1) first = below + (at - below >= 0.5f), weights[0] = 1;
        else if constexpr (N == 2) first = below, weights[0] = 1 - t, weights[1] = t;
        else {
            // Keys' cubic convolution. Beyond an end stands the parabola through the last three elements.
            auto &[a, b, c, d] = weights;
            first = below - 1;
            a = -t * (1 - t) * (1 - t) / 2, b = (3 * t - 5) * t * t / 2 + 1, c = ((4 - 3 * t) * t + 1) * t / 2, d = (t - 1) * t * t / 2;
            if (length < 3) a = d = 0, b = 1 - t, c = t;
            else if (below == 0) b += 3 * a, c -= 3 * a, d += a, a = 0;
            else if (below == length - 2) c += 3 * d, b -= 3 * d, a += d, d = 0;
        }
    }
};

template <class T, class Sum, int Axis, class Real, int N, int Axes> INLINE Sum blend(const Sampling &all, const Neighbours<Real, N> (&around)[Axes], const char *from) {
    if constexpr (Axis == Axes) return Sum((Widened<T>)*(const T *)from);
    else {
        Sum sum = 0;
#pragma unroll
        for (int i = 0; i < N; i++)
            if (const Real weight = around[Axis].weights[i]; weight != 0) sum = sum + weight * blend<T, Sum, Axis + 1>(all, around, from + (around[Axis].first + i) * all.steps[Axis]);
        return sum;
    }
}

template <class T, class Sum, class Coordinate, class Out, int Axes, int N>
__global__ void __launch_bounds__(THREADS) interpolate(PARAMETER Walk walk, PARAMETER Sampling all) {
    Follower source{all.source}, coordinates{all.coordinates};
    walk.fill<Out>([&](int axis, i64 index) { source.move(axis, index), coordinates.move(axis, index); },
                   [&](i64 index) {
                       Neighbours<decltype(real(Sum())), N> around[Axes];
                       const char *nearest = source.address(index);
#pragma unroll
                       for (int axis = 0; axis < Axes; axis++) {
                           const Coordinate at = *(const Coordinate *)(coordinates.address(index) + axis * all.coordinate_step);
                           if (!(at >= 0 && at < 0x1p62f && (i64)ceil(at) < all.lengths[axis])) return convert_any<Out, true>(all.outside);
                           around[axis].find(at, all.lengths[axis]), nearest += around[axis].first * all.steps[axis];
                       }
                       if constexpr (N == 1) return convert_any<Out, true>((Widened<T>)*(const T *)nearest);
                       else return convert_any<Out, true>(blend<T, Sum, 0>(all, around, source.address(index)));
                   });
}
