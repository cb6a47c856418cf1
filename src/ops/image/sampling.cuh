// Reading an image between its pixels. Pixel centres lie on whole numbers. Coordinates have 32 bits on each side of
// the point, so they are as fine at the far corner of a large image as at the origin, and stepping is an addition.
constexpr i64 ONE = 1ll << 32;
constexpr f64 FARTHEST = 1 << 28;

struct Point {
    i64 x, y;
    INLINE Point operator+(Point other) const { return {x + other.x, y + other.y}; }
    INLINE Point operator*(int times) const { return {x * times, y * times}; }
};

// NaN goes far outside.
INLINE Point point_at(f64 x, f64 y) {
    const auto fixed = [](f64 value) { return __double2ll_rn(fmin(fmax(value, -FARTHEST), FARTHEST) * ONE); };
    return {fixed(x), fixed(y)};
}
INLINE Point point_at(float x, float y) {
    const auto fixed = [](float value) {
        const float size = fminf(fabsf(value), FARTHEST), whole_part = truncf(size);
        const i64 bits = (u64)__float2uint_rz(whole_part) << 32 | __float2uint_rn((size - whole_part) * ONE);
        return value > 0 ? bits : -bits;
    };
    return {fixed(x), fixed(y)};
}

// scale * times as a coordinate, by integers. The scale is at least 2^-33, and the product under 2^30.
INLINE i64 scaled(f64 scale, u32 times) {
    const u64 bits = __double_as_longlong(scale);
    return __umul64hi(bits << 11 | 1ull << 63, (u64)times << (bits >> 52) - 1023 + 33);
}
INLINE int whole(i64 coordinate) { return coordinate >> 32; }
INLINE float fraction(i64 coordinate) { return __uint_as_float(__funnelshift_r(coordinate, 127, 9)) - 1; }

enum Method { LINEAR, NEAREST, AREA, CUBIC };

// More than rounding can move a coordinate while it steps across a tile, and less than `fraction` can see.
constexpr i64 SLACK = 256;

// For a resize: the size in the source of one of the result's pixels, and how many of those span the source.
struct Scale {
    Point size;
    int across, down;
};

// What one result reads: columns `left` to `right` and rows `top` to `bottom`, inclusive, and with what weights.
// sample(at) takes at(x, y), the value at those offsets from the corner.
template <Method> struct Footprint;

template <> struct Footprint<NEAREST> {
    int left, top, right, bottom;

    // The nudge sends a tie upwards, even if rounding has left it just short.
    INLINE Footprint(Point p, Scale) : left(whole(p.x + ONE / 2 + 2048)), top(whole(p.y + ONE / 2 + 2048)), right(left), bottom(top) {}
    template <class F> INLINE auto sample(F at) const { return at(0, 0); }
};

// From u8 it gives a rounded u8, by integers with 12-bit weights, which spares five conversions.
template <> struct Footprint<LINEAR> {
    int left, top, right, bottom;
    Point point;

    INLINE Footprint(Point p, Scale) : left(whole(p.x)), top(whole(p.y)), right(left + 1), bottom(top + 1), point(p) {}
    template <class F> INLINE auto sample(F at) const {
        if constexpr (is_same<decltype(at(0, 0)), u8>) {
            const u32 across = (u32)point.x >> 20, down = (u32)point.y >> 20;
            const auto row = [&](int y) { return at(0, y) * (4096 - across) + at(1, y) * across; };
            return (u8)((row(0) * (4096 - down) + row(1) * down + (1 << 23)) >> 24);
        } else {
            const auto mix = [](float a, float b, i64 coordinate) { return a + (b - a) * fraction(coordinate); };
            return mix(mix(at(0, 0), at(1, 0), point.x), mix(at(0, 1), at(1, 1), point.x), point.y);
        }
    }
};

// Keys's kernel with a = -0.75.
template <> struct Footprint<CUBIC> {
    int left, top, right, bottom;
    Point point;
    float across[4], down[4];

    static INLINE void weigh(float t, float (&weights)[4]) {
        const float u = 1 - t;
        weights[0] = -0.75f * t * u * u, weights[1] = (1.25f * t - 2.25f) * t * t + 1;
        weights[3] = -0.75f * u * t * t, weights[2] = (1.25f * u - 2.25f) * u * u + 1;
    }
    INLINE Footprint(Point p, Scale) : left(whole(p.x) - 1), top(whole(p.y) - 1), right(left + 3), bottom(top + 3), point(p) {
        weigh(fraction(p.x), across), weigh(fraction(p.y), down);
    }
    template <class F> INLINE float sample(F at) const {
        float sum = 0;
#pragma unroll
        for (int y = 0; y < 4; y++) sum += down[y] * (across[0] * at(0, y) + across[1] * at(1, y) + across[2] * at(2, y) + across[3] * at(3, y));
        return sum;
    }
};

// Each source pixel counts by how much of it the result covers.
template <> struct Footprint<AREA> {
    struct Cover {
        int first, last;
        float of_first, of_last;

        // Every edge is a multiple of 1 / parts, which makes the shares exact however thin they are.
        INLINE Cover(i64 centre, i64 size, u32 parts) {
            const i64 start = centre + (ONE - size) / 2 + SLACK, end = start + size - 2 * SLACK;
            const auto share = [&](u32 uncovered) {
                const u32 missing = __umulhi(uncovered, parts);
                return missing && first != last ? __fdividef(parts - missing, parts) : 1;
            };
            first = whole(start), last = whole(end);
            of_first = share(start), of_last = share(-end);
        }

        // Terms are scaled by a power of two, so that the sum cannot overflow. It is taken in parts, each of which
        // starts with what rounding lost of the one before, so that it does not drift.
        template <class F> INLINE float average(F at) const {
            const int steps = last - first;
            const float unit = __int_as_float(127 - 32 + __clz(steps) << 23);
            float sum = 0, part = of_first * unit * at(0);
            if (steps == 0) return part;
#pragma unroll 1
            for (int i = 1; i < steps; i++) {
                part += unit * at(i);
                if (i % 32) continue;
                const float next = sum + part;
                part = isfinite(next) ? sum - next + part : 0, sum = next;
            }
            return __fdividef(sum + (part + of_last * unit * at(steps)), (of_first + of_last + (steps - 1)) * unit);
        }
    } across, down;
    int left, top, right, bottom;

    INLINE Footprint(Point p, Scale scale)
        : across(p.x, scale.size.x, scale.across), down(p.y, scale.size.y, scale.down), left(across.first), top(down.first), right(across.last), bottom(down.last) {}
    template <class F> INLINE float sample(F at) const {
        return down.average([&](int y) { return across.average([&](int x) -> float { return at(x, y); }); });
    }
};

// Floats can be infinite, NaN or huge, so for them even a weight that should be 0 matters.
template <class T, Method M> constexpr bool interpolates_floats = is_real<T> && (M == LINEAR || M == CUBIC);

// The slack puts a point on a pixel's centre if rounding has left it just short.
template <class T, Method M> INLINE Footprint<M> footprint(Point p, Scale scale) { return {interpolates_floats<T, M> ? p + Point{SLACK, SLACK} : p, scale}; }

// Interpolates along one axis. A point on a pixel's centre reads that pixel alone.
template <Method M, class F> INLINE float interpolate_with_care(i64 coordinate, F at) {
    constexpr int BEFORE = M == CUBIC;
    const float t = fraction(coordinate);
    float sum = 0;
#pragma unroll 1
    for (int i = t == 0 ? 0 : -BEFORE; i <= (t == 0 ? 0 : BEFORE + 1); i++) {
        const float d = i > 0 ? i - t : t - i, inside = i > 0 ? t - (i - 1) : (i + 1) - t; // 1 - d, with no rounding
        sum += (M == LINEAR ? inside : inside > 0 ? inside * (1 + d - 1.25f * d * d) : 0.75f * inside * (1 + inside) * (1 + inside)) * at(BEFORE + i);
    }
    return sum;
}

// The quick formulas make NaN of an infinity, even one with no weight, and overflow between huge values. So a result that
// is not finite is worked out again, with each value four times smaller.
template <class T, Method M, class F> INLINE auto sample(const Footprint<M> &print, F at) {
    const auto value = print.sample(at);
    if constexpr (interpolates_floats<T, M>) {
        const auto row = [&](int y) { return interpolate_with_care<M>(print.point.x, [&](int x) { return 0.25f * at(x, y); }); };
        if (!isfinite(value)) return 4 * interpolate_with_care<M>(print.point.y, row);
    }
    return value;
}

// Calls put(channel, value) for each of the first `Channels`, reading the image where it lies, as values of V.
template <class T, class V, int Channels, Method M, class Put> INLINE void sample_image(const Image &image, Border<T> border, const Footprint<M> &print, Put put) {
    if ((print.left | print.top) >= 0 && print.right < image.width && print.bottom < image.height) {
        const char *corner = (const char *)&image.at<T>(print.left, print.top, 0);
#pragma unroll
        for (int c = 0; c < Channels; c++)
            put(c, sample<T>(print, [&](int x, int y) -> V { return *(const T *)(corner + y * image.row_stride + x * image.pixel_stride + c * image.channel_stride); }));
        return;
    }
#pragma unroll 1
    for (int c = 0; c < Channels; c++) put(c, sample<T>(print, [&](int x, int y) -> V { return border.read(image, print.left + x, print.top + y, c); }));
}
