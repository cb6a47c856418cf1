// Weighted sums, in float. Small windows are bound by memory, and large ones by multiply-adds.
struct Scaling {
    float scale, offset;

    template <class Out, int N, class F> INLINE Packed<Out, N> apply(F sum_at) const {
        return floor_to_pixels<Out, N>([&](int i) { return sum_at(i) * scale + (offset + HALF_LEVEL<Out>); });
    }
};

// With IsBox, every weight is 1. With SkipsZeros, a pixel under a weight of 0 counts for nothing, even if it is not finite.
template <class In, class Result, int Step, int Columns, int Rows, bool IsBox, bool SkipsZeros = false> struct Separable {
    typedef float Middle;
    typedef Result Out;
    // A box sums floats that many times smaller, so that the largest cannot overflow. Other weights come scaled down.
    static constexpr float HEADROOM = IsBox && is_same<In, f32> ? 2048 : 1;
    static_assert(Columns * Rows <= 2048);
    Scaling scaling;
    float row_weights[Columns], column_weights[Rows];

    template <int Apart, int K, int Length> static INLINE void weigh(float (&values)[Length], const float (&weights)[K]) {
        if constexpr (IsBox) return slide<K, Apart>(values, [](float a, float b) { return a + b; });
#pragma unroll
        for (int i = 0; i + (K - 1) * Apart < Length; i++) {
            values[i] = SkipsZeros && weights[0] == 0 ? 0 : values[i] * weights[0];
#pragma unroll
            for (int k = 1; k < K; k++)
                if (!SkipsZeros || weights[k] != 0) values[i] += weights[k] * values[i + k * Apart];
        }
    }

    template <int Word, int Length, class Put> INLINE void down(const Packed<In, Word> (&column)[Length], Put put) const {
        float values[Word][Length];
#pragma unroll
        for (int x = 0; x < Word; x++) {
#pragma unroll
            for (int y = 0; y < Length; y++) values[x][y] = column[y].as_float(x) * (1 / HEADROOM);
            weigh<1>(values[x], column_weights);
        }
#pragma unroll
        for (int y = 0; y + Rows <= Length; y++) put(y, Packed<float, Word>::of([&](int x) { return values[x][y]; }));
    }

    template <int N, class Span> INLINE Packed<Out, N> along(const Span &span) const {
        float values[Span::LENGTH];
#pragma unroll
        for (int x = 0; x < Span::LENGTH; x++) values[x] = span[x];
        weigh<Step>(values, row_weights);
        return Scaling{scaling.scale * HEADROOM, scaling.offset}.apply<Out, N>([&](int x) { return values[x]; });
    }
};

template <class Result, int Step, int Columns, int Rows, bool SkipsZeros = false> struct General {
    typedef Result Out;
    Scaling scaling;
    float weights[Rows][Columns];

    template <int R, int N, class Get, class Put> INLINE void patch(Get row_at, Put put) const {
        // Large windows stay loops, to fit the instruction cache.
        constexpr int UNROLLED = Columns * Rows <= 49 ? R + Rows - 1 : 1;
        // They also sum each row apart: one chain of so many additions could drift by more than a level of u16.
        constexpr bool SUMS_ROWS_APART = Columns * Rows > 225;
        float sums[R][N] = {};
#pragma unroll UNROLLED
        for (int row = 0; row < R + Rows - 1; row++) {
            const auto span = row_at(row);
            float values[span.LENGTH];
#pragma unroll
            for (int x = 0; x < span.LENGTH; x++) values[x] = span[x];
#pragma unroll
            for (int y = 0; y < R; y++) {
                if (row < y || row - y >= Rows) continue;
                float of_row[N] = {}, (&into)[N] = SUMS_ROWS_APART ? of_row : sums[y];
#pragma unroll
                for (int k = 0; k < Columns; k++) {
                    if (SkipsZeros && weights[row - y][k] == 0) continue;
#pragma unroll
                    for (int x = 0; x < N; x++) into[x] += weights[row - y][k] * values[x + k * Step];
                }
#pragma unroll
                for (int x = 0; x < N && SUMS_ROWS_APART; x++) sums[y][x] += of_row[x];
            }
        }
#pragma unroll
        for (int y = 0; y < R; y++) put(y, scaling.apply<Out, N>([&](int x) { return sums[y][x]; }));
    }
};

// A box of up to 257 bytes, whose sum fits 16 bits: one addition serves the two halves of a word, and a window's sum
// follows from its neighbour's.
template <class Result, int Step, int Columns, int Rows> struct SmallBox {
    typedef u16 Middle;
    typedef Result Out;
    Scaling scaling;

    // A half may borrow from the other on the way, but every sum that is kept is whole again.
    template <int K, int Apart, int Count, class At> static INLINE void sum_windows(u32 (&sums)[Count], At at) {
#pragma unroll
        for (int i = 0; i < Count; i++) {
            sums[i] = i < Apart ? 0 : sums[i - Apart] - at(i - Apart);
#pragma unroll
            for (int k = i < Apart ? 0 : K - 1; k < K; k++) sums[i] += at(i + k * Apart);
        }
    }

    template <int Length, class Put> INLINE void down(const Packed<u8, 4> (&column)[Length], Put put) const {
        u32 left[Length - Rows + 1], right[Length - Rows + 1];
        sum_windows<Rows, 1>(left, [&](int y) { return __byte_perm(column[y].words[0], 0, 0x4140); });
        sum_windows<Rows, 1>(right, [&](int y) { return __byte_perm(column[y].words[0], 0, 0x4342); });
#pragma unroll
        for (int y = 0; y + Rows <= Length; y++) put(y, Packed<u16, 4>{{left[y], right[y]}});
    }

    template <int N, class Span> INLINE Packed<Out, N> along(const Span &span) const {
        u32 pairs[N - 1];
        sum_windows<Columns, Step>(pairs, [&](int x) {
            const int at = Span::SKIPPED + x;
            return at % 2 ? __byte_perm(span.all.words[at / 2], span.all.words[at / 2 + 1], 0x5432) : span.all.words[at / 2];
        });
        return scaling.apply<Out, N>([&](int x) { return Packed<u16, 2>{{pairs[x & ~1]}}.as_float(x % 2); });
    }
};
