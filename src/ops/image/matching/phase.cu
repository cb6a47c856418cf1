// The steps of a phase correlation round its FFTs, each bound by memory. x is the user's.

// Hann's window keeps the image's edges out of the spectrum. A pixel that is not finite counts as the mean.
template <class T> __global__ void taper_edges(PARAMETER Image source, PARAMETER Image result, const f64 *mean) {
    follow_previous_kernel();
    const Pixel p = Pixel::of_thread();
    if (!p.is_in(source)) return;
    const float window = sinpif((p.x + 0.5f) / source.width) * sinpif((p.y + 0.5f) / source.height), value = widen(p.of<T>(source)) - (float)*mean;
    p.of<float>(result) = isfinite(value) ? value * window * window : 0;
}

// Keeps the difference of the phases, and weighs it by a Gaussian. That quiets the frequencies that are mostly noise, and
// makes the peak a Gaussian too, whose middle can be found exactly.
__global__ void compare_phases(PARAMETER Image spectrum, PARAMETER Image reference, int width, float decay, float scale) {
    follow_previous_kernel();
    const Pixel p = Pixel::of_thread();
    if (!p.is_in(spectrum)) return;
    const auto phase = [](float2 z) {
        const float size = hypotf(z.x, z.y);
        return size > 0 ? make_float2(z.x / size, z.y / size) : z;
    };
    const float2 a = phase(p.of<float2>(spectrum)), b = phase(p.of<float2>(reference));
    const float u = (float)p.x / width, v = (float)min(p.y, spectrum.height - p.y) / spectrum.height, weight = scale * expf(-decay * (u * u + v * v));
    p.of<float2>(spectrum) = make_float2((a.x * b.x + a.y * b.y) * weight, (a.y * b.x - a.x * b.y) * weight);
}

// One thread.
__global__ void read_shift(PARAMETER Image surface, const i64 *position, PARAMETER Table result) {
    follow_previous_kernel();
    const int x = *position % surface.width, y = *position / surface.width;
    const auto at = [&](int dx, int dy) { return surface.at<float>((x + dx + surface.width) % surface.width, (y + dy + surface.height) % surface.height, 0); };
    const f64 top = at(0, 0);
    if (!(top > 0)) return result.clear(0);
    f64 score = top;
    const auto shift = [&](int whole, int length, f64 before, f64 after) {
        const GaussianPeak peak(before / top, after / top);
        score *= peak.height;
        return (2 * whole > length ? whole - length : whole) + (f64)peak.offset;
    };
    const f64 dx = shift(x, surface.width, at(-1, 0), at(1, 0)), dy = shift(y, surface.height, at(0, -1), at(0, 1));
    result.put(0, dx, dy, 0, fmin(score, 1.0));
}
