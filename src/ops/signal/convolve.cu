// Direct convolution along up to three axes, bound by its two loads for each weight.
struct Tapped {
    i64 axis; // of the walk, or -1 for none
    i64 length, step, taps, weight_step, offset;

    // The weights that meet the source, for the result at `index`.
    INLINE i64 first(i64 index) const { return max(index + offset - length + 1, 0ll); }
    INLINE i64 end(i64 index) const { return min(index + offset + 1, taps); }
};

struct Convolution {
    Strided source; // it does not move along the tapped axes
    Strided estimate; // null, or the result by FFT, which serves wherever it is finite
    const char *weights;
    Tapped along[3]; // fastest first
};

template <class T> __global__ void __launch_bounds__(THREADS) convolve_directly(PARAMETER Walk walk, PARAMETER Convolution all) {
    Follower source{all.source}, estimate{all.estimate};
    i64 at[3] = {};
    const auto note = [&](int axis, i64 index) {
#pragma unroll
        for (int which = 0; which < 3; which++)
            if (all.along[which].axis == axis) at[which] = index;
    };
    walk.fill<T>([&](int axis, i64 index) { source.move(axis, index), estimate.move(axis, index), note(axis, index); },
                 [&](i64 index) {
                     if (all.estimate.data) {
                         const T value = estimate.at<T>(index);
                         if (isfinite(real(value)) && isfinite(imag(value))) return value;
                     }
                     note(0, index);
                     const Tapped &x = all.along[0], &y = all.along[1], &z = all.along[2];
                     const char *centre = source.address(index) + (at[0] + x.offset) * x.step + (at[1] + y.offset) * y.step + (at[2] + z.offset) * z.step;
                     // Short sums are added up in f64, so that the error does not grow with the number of weights.
                     constexpr i64 SHORT = 64;
                     Either<is_complex<T>, c64, f64> total = 0;
                     for (i64 k = z.first(at[2]); k < z.end(at[2]); k++)
                         for (i64 j = y.first(at[1]); j < y.end(at[1]); j++)
                             for (i64 i = x.first(at[0]); i < x.end(at[0]); i += SHORT) {
                                 const char *value = centre - k * z.step - j * y.step - i * x.step;
                                 const char *weight = all.weights + k * z.weight_step + j * y.weight_step + i * x.weight_step;
                                 T sum = 0;
                                 for (int left = min(x.end(at[0]) - i, SHORT); left > 0; left--, value -= x.step, weight += x.weight_step)
                                     sum = sum + *(const T *)value * *(const T *)weight;
                                 total = total + sum;
                             }
                     return T(total);
                 });
}
