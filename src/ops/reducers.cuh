// What each reduction remembers. A state starts as all zeros, takes elements with `add` and other states with
// `merge`, and gives its result for `count` elements.

// A signed sum that 2^63 elements of 64 bits cannot overflow.
struct Sum128 {
    u64 low;
    i64 high;

    Sum128() = default;
    INLINE Sum128(u64 low, i64 high) : low(low), high(high) {}
    template <class T> INLINE Sum128(T value) : low(value), high(value < 0 ? -1 : 0) {}
    static INLINE Sum128 product(u64 a, u64 b) { return {a * b, (i64)__umul64hi(a, b)}; }
    INLINE Sum128 operator+(Sum128 other) const { return {low + other.low, high + other.high + (low + other.low < low)}; }
    INLINE Sum128 operator-() const { return Sum128(~low, ~high) + Sum128(1); }
    INLINE explicit operator f64() const {
        const Sum128 size = high < 0 ? -*this : *this;
        return (high < 0 ? -1 : 1) * (size.high * 18446744073709551616.0 + size.low);
    }
};

template <class To, class From> INLINE To as_result(From value) {
    if constexpr (!is_same<From, Sum128>) return convert_any<To, true>(value);
    else if (value.high == 0) return as_result<To>(value.low);
    else return value.high == -1 && (i64)value.low < 0 ? as_result<To>((i64)value.low) : as_result<To>((f64)value);
}

template <class T> constexpr bool is_integer = !is_real<T> && !is_complex<T>;
template <class T> using Precise = Either<is_complex<T>, c64, f64>;
template <class T> INLINE f64 dot(T a, T b) { return is_complex<T> ? real(a) * real(b) + imag(a) * imag(b) : real(a) * real(b); }

// The base of them all, which takes several elements one at a time.
template <class Self> struct Reducer {
    static constexpr int RESULTS = 1;
    template <class T, int N> INLINE void add_all(const Packed<T, N> &values, i64 position, i64 step) {
#pragma unroll
        for (int i = 0; i < N; i++) ((Self *)this)->add((Widened<T>)values[i], position + i * step);
    }
};

template <class T, bool SkipsNaN, bool IsMean> struct Total : Reducer<Total<T, SkipsNaN, IsMean>> {
    typedef Either<is_integer<T>, Either<sizeof(T) < 4, i64, Sum128>, Precise<T>> Sum;
    Sum sum;
    i64 skipped;

    INLINE void add(Widened<T> value, i64) {
        if (SkipsNaN && value != value) skipped++;
        else sum = sum + Sum(value);
    }
    template <int N> INLINE void add_all(const Packed<T, N> &values, i64 position, i64 step) {
        if constexpr (is_integer<T> && sizeof(T) < 4) {
            int part = 0;
#pragma unroll
            for (int i = 0; i < N; i++) part += values[i];
            sum += part;
        } else Reducer<Total>::add_all(values, position, step);
    }
    INLINE void merge(const Total &other) { sum = sum + other.sum, skipped += other.skipped; }
    INLINE auto result(int, i64 count) const {
        if constexpr (IsMean) return Precise<T>(sum) / f64(count - skipped);
        else return sum;
    }
};

// Exact sums, for integers of 8 and 16 bits. The squares of 2^32 of them fit, and no thread takes more.
template <class T> struct ExactMoments {
    i64 sum;
    Sum128 squares;

    template <int N> INLINE void add_all(const Packed<T, N> &values, bool) {
        int part = 0;
        Either<sizeof(T) == 1, u32, u64> part_squares = 0;
#if __CUDA_ARCH__ >= 610 || defined(__KEEL_CPU__)
        if constexpr (is_same<T, u8> && N % 4 == 0) {
#pragma unroll
            for (const u32 word : values.words) part = __dp4a(word, 0x01010101u, (u32)part), part_squares = __dp4a(word, word, part_squares);
        } else
#endif
        {
#pragma unroll
            for (int i = 0; i < N; i++) part += values[i], part_squares += (u32)values[i] * (u32)values[i];
        }
        sum += part, squares.low += part_squares;
    }
    INLINE void merge(const ExactMoments &other) { sum += other.sum, squares = squares + other.squares; }
    INLINE i64 counted(i64 count) const { return count; }
    INLINE f64 mean(i64 count) const { return (f64)sum / count; }
    INLINE f64 spread(i64 count) const {
        const Sum128 scaled = Sum128::product(squares.low, count) + Sum128(0, squares.high * count);
        return (f64)(scaled + -Sum128::product(llabs(sum), llabs(sum))) / count;
    }
};

// Sums of distances from a value near the mean, so that a large mean does not swallow a small spread.
template <class T> struct ShiftedMoments {
    Precise<T> centre, sum;
    f64 squares;
    i64 taken;

    template <int N> INLINE void add_all(const Packed<T, N> &values, bool skips_nan) {
#pragma unroll
        for (int i = 0; i < N; i++) {
            const Precise<T> value = (Widened<T>)values[i];
            if (skips_nan && value != value) continue;
            if (taken++ == 0 && value - value == 0) centre = value;
            sum = sum + (value - centre), squares += dot(value - centre, value - centre);
        }
    }
    INLINE void move_to(Precise<T> new_centre) {
        const Precise<T> moved = centre - new_centre;
        const Precise<T> new_sum = sum + moved * (f64)taken;
        if (!isinf(squares)) squares += dot(moved, sum + new_sum);
        sum = new_sum, centre = new_centre;
    }
    INLINE void merge(ShiftedMoments other) {
        if (other.taken == 0) return;
        if (taken == 0) return (void)(*this = other); // moving from a centre of 0 could overflow
        const Precise<T> joint = centre + (sum + other.sum + (other.centre - centre) * (f64)other.taken) / f64(taken + other.taken);
        if (joint - joint == 0) move_to(joint);
        other.move_to(centre);
        sum = sum + other.sum, squares += other.squares, taken += other.taken;
    }
    INLINE i64 counted(i64) const { return taken; }
    INLINE Precise<T> mean(i64) const { return centre + sum / (f64)taken; }
    INLINE f64 spread(i64) const { return isinf(squares) && sum - sum == 0 ? squares : squares - dot(sum, sum / (f64)taken); }
};

// `Lost` is the degrees of freedom that the mean takes: 1 for a sample's deviation.
template <class T, bool SkipsNaN, int Lost, bool WithMean> struct Deviation {
    static constexpr int RESULTS = 1 + WithMean;
    Either<is_integer<T> && sizeof(T) < 4, ExactMoments<T>, ShiftedMoments<T>> moments;

    template <int N> INLINE void add_all(const Packed<T, N> &values, i64, i64) { moments.add_all(values, SkipsNaN); }
    INLINE void merge(const Deviation &other) { moments.merge(other.moments); }
    INLINE auto result(int which, i64 count) const {
        const f64 spread = moments.spread(count), deviation = sqrt((spread < 0 ? 0 : spread) / (moments.counted(count) - Lost));
        if constexpr (WithMean) return which == 0 ? moments.mean(count) : Precise<T>(deviation);
        else return deviation;
    }
};

// NaN beats every number or, when skipped, loses to every one. Among equals, the first position wins.
template <class T, bool SkipsNaN, bool IsMax, bool IsPosition> struct Extreme : Reducer<Extreme<T, SkipsNaN, IsMax, IsPosition>> {
    Widened<T> best;
    i64 position;
    bool has_any;

    static INLINE bool beats(Widened<T> a, Widened<T> b) {
        return (IsMax ? a > b : a < b) || (SkipsNaN ? a == a && b != b : a != a && b == b);
    }
    INLINE void add(Widened<T> value, i64 at) {
        if (!has_any || beats(value, best) || (IsPosition && at < position && !beats(best, value))) best = value, position = IsPosition ? at : 0;
        has_any = true;
    }
    INLINE void merge(const Extreme &other) {
        if (other.has_any) add(other.best, other.position);
    }
    INLINE auto result(int, i64) const {
        if constexpr (IsPosition) return position;
        else return best;
    }
};

// A state that skips NaN, made to skip infinities too.
template <class State> struct Finite : State {
    template <class T, int N> INLINE void add_all(const Packed<T, N> &values, i64 position, i64 step) {
#pragma unroll
        for (int i = 0; i < N; i++) {
            const Widened<T> value = values[i];
            this->add(value + (value - value), position + i * step);
        }
    }
};

// It saturates, but a later zero still makes it zero.
template <class T> struct WholeProduct : Reducer<WholeProduct<T>> {
    u64 size_xor_one, is_negative; // so that all zeros stand for 1

    INLINE void multiply(u64 by, u64 by_negative) {
        const u64 size = size_xor_one ^ 1;
        size_xor_one = (__umul64hi(size, by) ? ~0ull : size * by) ^ 1, is_negative ^= by_negative;
    }
    INLINE void add(T value, i64) { multiply(value < 0 ? -(u64)value : value, value < 0); }
    INLINE void merge(const WholeProduct &other) { multiply(other.size_xor_one ^ 1, other.is_negative); }
    INLINE Sum128 result(int, i64) const { return is_negative ? -Sum128(size_xor_one ^ 1) : Sum128(size_xor_one ^ 1); }
};

// Its power of two is kept apart. Otherwise one thread's part could overflow, and with another's zero give NaN.
template <class T, bool SkipsNaN> struct Product : Reducer<Product<T, SkipsNaN>> {
    Precise<T> fraction;
    i64 exponent, has_any;

    // Any two values that come from this have a product in the normal range.
    INLINE Precise<T> rescaled(Precise<T> value) {
        const f64 size = fmax(fabs(real(value)), fabs(imag(value)));
        if (size > 0x1p400) return exponent += 600, value * 0x1p-600;
        if (size < 0x1p-400) return exponent -= 600, value * 0x1p600;
        return value;
    }
    INLINE void multiply(Precise<T> by) { fraction = has_any ? rescaled(fraction * by) : by, has_any = true; }
    INLINE void add(Widened<T> value, i64) {
        if (!SkipsNaN || value == value) multiply(rescaled(Precise<T>(value)));
    }
    INLINE void merge(const Product &other) {
        if (other.has_any) exponent += other.exponent, multiply(other.fraction);
    }
    INLINE Precise<T> result(int, i64) const {
        if (exponent == 0) return has_any ? fraction : Precise<T>(1);
        const int power = max(min(exponent, 4000ll), -4000ll);
        if constexpr (is_complex<T>) return {ldexp(fraction.re, power), ldexp(fraction.im, power)};
        else return ldexp(fraction, power);
    }
};

// The sum or the greatest of the absolute values.
template <class T, bool SkipsNaN, bool IsMax> struct Magnitudes : Reducer<Magnitudes<T, SkipsNaN, IsMax>> {
    f64 norm;

    INLINE void take(f64 size) { norm = !IsMax ? norm + size : size > norm || size != size ? size : norm; }
    INLINE void add(Widened<T> value, i64) {
        if (!SkipsNaN || value == value) take(is_complex<T> ? hypot((f64)real(value), (f64)imag(value)) : fabs((f64)real(value)));
    }
    INLINE void merge(const Magnitudes &other) { take(other.norm); }
    INLINE f64 result(int, i64) const { return norm; }
};

// The Euclidean norm. As in Blue's method, an f64 whose square would overflow or underflow is scaled and summed apart.
template <class T, bool SkipsNaN> struct Length : Reducer<Length<T, SkipsNaN>> {
    static constexpr bool SCALES = is_same<T, f64> || is_same<T, c64>;
    f64 tiny, usual, huge;

    INLINE void take(f64 part) {
        if (SCALES && fabs(part) > 0x1p480) huge += (part * 0x1p-600) * (part * 0x1p-600);
        else if (SCALES && fabs(part) < 0x1p-480) tiny += (part * 0x1p600) * (part * 0x1p600);
        else usual += part * part;
    }
    INLINE void add(Widened<T> value, i64) {
        if (SkipsNaN && value != value) return;
        take(real(value));
        if (is_complex<T>) take(imag(value));
    }
    INLINE void merge(const Length &other) { tiny += other.tiny, usual += other.usual, huge += other.huge; }
    INLINE f64 result(int, i64) const {
        if (!SCALES || usual != usual || (tiny == 0 && huge == 0)) return sqrt(usual);
        return hypot(hypot(sqrt(huge) * 0x1p600, sqrt(usual)), sqrt(tiny) * 0x1p-600);
    }
};

enum Question { HOW_MANY, ANY, ALL };

template <class T, bool SkipsNaN, Question Q> struct Nonzeros : Reducer<Nonzeros<T, SkipsNaN, Q>> {
    i64 found; // for ALL, the zeros

    INLINE void add(Widened<T> value, i64) { found += Q == ALL ? value == 0 : value != 0 && !(SkipsNaN && value != value); }
    INLINE void merge(const Nonzeros &other) { found += other.found; }
    INLINE i64 result(int, i64) const { return Q == HOW_MANY ? found : (found > 0) == (Q == ANY); }
};
