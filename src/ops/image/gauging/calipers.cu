// Calipers. There are few samples, so the latency of reading them bounds it. A block takes one caliper: it averages the
// image across its width into a profile, and finds the peaks of that profile's slope. x is the user's.
constexpr int THREADS = 128, SAMPLES_IN_A_PIXEL = 2;

// A line or an arc. A place is so far along it, and so far aside: to the right of a line on the screen, or outwards.
struct Path {
    PoseArray pose;
    f64 x, y;          // a line's start, or an arc's centre
    f64 angle;         // a line's direction, or where an arc starts
    f64 radius, sense; // an arc's: 1 if it runs from x towards y, -1 if back, and 0 for a line
    f64 length;

    INLINE Vector at(const Pose &part, f64 along, f64 aside) const {
        f64 sine, cosine;
        sincos(sense ? angle + sense * along / radius : angle, &sine, &cosine);
        const Vector from_origin = sense ? Vector{(radius + aside) * cosine, (radius + aside) * sine} : Vector{along * cosine - aside * sine, along * sine + aside * cosine};
        return part.to_frame({x + from_origin.x, y + from_origin.y});
    }
};

// The mean of `width` samples a pixel apart, at point_at(offset). It is NaN if one is outside the image.
template <class T, class F> INLINE float mean_across(const Image &image, int width, F point_at) {
    float sum = 0;
    for (int i = 0; i < width; i++) {
        constexpr f64 ROUNDING = 1e-6;
        const Vector p = point_at(i - (width - 1) / 2.0);
        if (!(p.x > -ROUNDING && p.y > -ROUNDING && p.x < image.width - 1 + ROUNDING && p.y < image.height - 1 + ROUNDING)) return not_found();
        const int left = p.x, top = p.y;
        sum += bilinear<T>(image, left, top, p.x - left, p.y - top);
    }
    return sum / width;
}

template <class T> __global__ void project_line(PARAMETER Image source, PARAMETER Path path, char *result, i64 stride, int samples, int width) {
    follow_previous_kernel();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const Pose part = path.pose.read();
    if (i < samples) *(float *)(result + i * stride) = mean_across<T>(source, width, [&](f64 offset) { return path.at(part, i, offset); });
}

enum EdgeChoice { STRONGEST, FIRST, LAST, ALL };

struct Scan {
    float *profiles; // for each caliper, its profile and then its slopes
    f64 start, end;  // the range of positions that count
    float sigma, min_contrast;
    int samples, margin, width, polarity, choice, unused;
};

template <class T> __global__ void __launch_bounds__(THREADS) find_edges(PARAMETER Image source, PARAMETER Path path, PARAMETER Scan scan, PARAMETER Table edges) {
    __shared__ u64 best;
    follow_previous_kernel();
    const Pose part = path.pose.read();
    const f64 station = (blockIdx.x + 0.5) * path.length / gridDim.x;
    const auto position_of = [&](f64 sample) { return scan.start + (sample - scan.margin) / SAMPLES_IN_A_PIXEL; };
    const auto point_at = [&](f64 position, f64 offset) { return scan.choice == ALL ? path.at(part, position, offset) : path.at(part, station + offset, position); };
    float *profile = scan.profiles + (i64)blockIdx.x * 2 * scan.samples, *slopes = profile + scan.samples;
    for (int i = threadIdx.x; i < scan.samples; i += THREADS) profile[i] = mean_across<T>(source, scan.width, [&](f64 offset) { return point_at(position_of(i), offset); });
    if (threadIdx.x == 0) best = 0;
    __syncthreads();

    // A Gaussian's derivative, scaled so that a sharp step gives its own height.
    const int reach = scan.margin - 2;
    for (int i = threadIdx.x; i < scan.samples; i += THREADS) {
        float sum = 0, weights = 0;
        for (int k = 1; k <= reach && i >= reach && i + reach < scan.samples; k++) {
            const float t = k / (scan.sigma * SAMPLES_IN_A_PIXEL), weight = t * expf(-t * t / 2);
            sum += weight * (profile[i + k] - profile[i - k]), weights += weight;
        }
        slopes[i] = sum / weights;
    }
    __syncthreads();

    // The slope is nearly a Gaussian at an edge.
    f64 position, contrast;
    const auto is_edge = [&](int i) {
        if (i < 1 || i + 1 >= scan.samples) return false;
        const float own = slopes[i], before = slopes[i - 1] / own, after = slopes[i + 1] / own;
        if (!(before < 1 && after <= 1) || own * scan.polarity < 0) return false;
        const GaussianPeak peak(before, after);
        position = position_of(i + (f64)peak.offset), contrast = own * peak.height;
        return fabs(contrast) >= scan.min_contrast && position >= scan.start && position < scan.end;
    };
    const auto put = [&](int row) { edges.put(row, point_at(position, 0).x, point_at(position, 0).y, contrast, position); };

    if (scan.choice == ALL) {
        int count = 0;
        for (int first = 0, found; first < scan.samples; first += THREADS, count += found) {
            const bool has_edge = is_edge(first + threadIdx.x);
            const int row = count + sum_before<THREADS>((int)has_edge, found);
            if (has_edge && row < edges.rows()) put(row);
        }
        for (int row = count + threadIdx.x; row < edges.rows(); row += THREADS) edges.clear(row);
        return;
    }
    for (int i = threadIdx.x; i < scan.samples; i += THREADS)
        if (is_edge(i)) atomicMax(&best, (u64)(scan.choice == STRONGEST ? __float_as_uint(fabs(contrast)) : scan.choice == LAST ? i : 0) << 32 | ~(u32)i);
    __syncthreads();
    if (threadIdx.x == 0) best && is_edge(~(u32)best) ? put(blockIdx.x) : edges.clear(blockIdx.x);
}
