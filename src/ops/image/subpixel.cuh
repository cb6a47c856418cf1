// Reading an image, and placing a peak, to a fraction of a pixel.

// The value at (left + s, top + t), from the four pixels round it. The edge pixels are repeated outside the image.
template <class T> INLINE float bilinear(const Image &image, int left, int top, float s, float t) {
    const auto at = [&](int dx, int dy) { return widen(image.at<T>(min(max(left + dx, 0), image.width - 1), min(max(top + dy, 0), image.height - 1), 0)); };
    const auto row = [&](int dy) { return at(0, dy) + s * (at(1, dy) - at(0, dy)); };
    return row(0) + t * (row(1) - row(0));
}

// The top of the Gaussian through three samples, from a parabola through their logarithms. The two neighbours and the
// height are given as shares of the middle sample.
struct GaussianPeak {
    float offset, height;

    INLINE GaussianPeak(float before, float after) {
        const float a = logf(fmaxf(before, 1e-3f)), b = logf(fmaxf(after, 1e-3f));
        offset = a + b < 0 ? (a - b) / (2 * (a + b)) : 0, height = expf((b - a) * offset / 4);
    }
};
