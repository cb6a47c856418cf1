// Canny's gradients and their ridges, bound by arithmetic. A block takes 128 by 64 pixels, and a thread keeps 8 by 4 of
// them in its registers. It writes two bits a pixel: whether it is on a ridge above the low threshold, and whether above
// the high one.
constexpr int WIDTH = 128, HEIGHT = 64, COLUMNS = 8, ROWS = 4;

// With `is_euclidean`, the thresholds are squared.
struct Ridges {
    u8 *weak, *strong;
    float low, high;
    int words_across, is_euclidean;
};

// The sectors, and which of two equal neighbours wins, are OpenCV's. size_at(dx, dy) is a neighbour's magnitude.
template <class F> INLINE bool is_ridge(float2 g, F size_at) {
    constexpr float TANGENT = 13573 / 32768.f;
    const bool is_across = fabsf(g.y) < TANGENT * fabsf(g.x), is_down = fabsf(g.y) - 2 * fabsf(g.x) > TANGENT * fabsf(g.x), falls = (g.x < 0) == (g.y < 0);
    const float own = size_at(0, 0), before = is_across ? size_at(-1, 0) : size_at(0, -1), after = is_across ? size_at(1, 0) : size_at(0, 1);
    const float above = falls ? size_at(-1, -1) : size_at(1, -1), below = falls ? size_at(1, 1) : size_at(-1, 1);
    return is_across | is_down ? (own > before) & (own >= after) : (own > above) & (own > below);
}

template <class T, bool IsTransposed> __global__ void __launch_bounds__(THREADS) find_ridges(PARAMETER Image source, PARAMETER Ridges ridges) {
    typedef Stencil<T, 1, WIDTH, HEIGHT, 5, 5, 2, 2> S;
    __shared__ typename S::Input input;
    const S stencil(source);
    stencil.load(input, source, {REPLICATE});
    const int x = threadIdx.x % (WIDTH / COLUMNS) * COLUMNS, y = threadIdx.x / (WIDTH / COLUMNS) * ROWS, left = stencil.left + x, top = stencil.top + y;
    if (left >= 32 * ridges.words_across) return;

    // Of the patch and one pixel all round it. The gradients are as the user sees the image.
    float2 gradients[ROWS + 2][COLUMNS + 2];
    float sizes[ROWS + 2][COLUMNS + 2];
#pragma unroll
    for (int row = 0; row < ROWS + 2; row++) {
        const typename S::template Span<T, COLUMNS> lines[] = {S::template span<COLUMNS>(input, x, y + row), S::template span<COLUMNS>(input, x, y + row + 1),
                                                               S::template span<COLUMNS>(input, x, y + row + 2)};
#pragma unroll
        for (int i = 0; i < COLUMNS + 2; i++) {
            const float2 along_memory = sobel([&](int dx, int dy) { return lines[1 + dy][i + 1 + dx]; });
            const float2 g = gradients[row][i] = IsTransposed ? make_float2(along_memory.y, along_memory.x) : along_memory;
            const float size = ridges.is_euclidean ? __fadd_rn(__fmul_rn(g.x, g.x), __fmul_rn(g.y, g.y)) : fabsf(g.x) + fabsf(g.y);
            sizes[row][i] = (u32)(left + i - 1) < source.width && (u32)(top + row - 1) < source.height ? size : 0;
        }
        if (row < 2) continue;

        u32 weak = 0, strong = 0;
#pragma unroll
        for (int i = 1; i <= COLUMNS; i++) {
            const auto size_at = [&](int dx, int dy) { return IsTransposed ? sizes[row - 1 + dx][i + dy] : sizes[row - 1 + dy][i + dx]; };
            if (is_ridge(gradients[row - 1][i], size_at) & (size_at(0, 0) > ridges.low)) weak |= 1 << (i - 1);
            if (size_at(0, 0) > ridges.high) strong |= 1 << (i - 1);
        }
        const int at = (top + row - 2) * 4 * ridges.words_across + left / 8;
        if (top + row - 2 < source.height) ridges.weak[at] = weak, ridges.strong[at] = weak & strong;
    }
}
