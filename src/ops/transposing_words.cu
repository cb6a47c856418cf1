// A transposing copy of elements of one or two bytes, bound by memory once it moves whole words. A cell is K by K elements,
// where K fill a word. A thread reads a cell's K words, turns it in registers, and passes the new words through shared
// memory to the thread that stores them. The axes are those of transposing.cu.
//
// Unless the rows are `Aligned` whole words, each stored word is made of two neighbouring ones. Tiles then overlap by a
// cell, so that only the ends of a row are stored an element at a time.
struct Sides {
    i64 across, down;
};

template <class T, bool Aligned>
__global__ void __launch_bounds__(256, 4) transpose_words(PARAMETER Shape tiles, PARAMETER Sides sides, PARAMETER Strided from, PARAMETER Strided to) {
    constexpr int SIZE = sizeof(T), K = 4 / SIZE, WIDTH = 128 / K, HEIGHT = 32, WARPS = 8, STORED = WIDTH - !Aligned;
    typedef Packed<T, K> Word;
    __shared__ Word turned[K][HEIGHT][WIDTH + 1];

    const char *source = from.data;
    char *destination = to.data;
    int width, height;
    bool starts_rows, has_margins;
    tiles.split(blockIdx.x, [&](int axis, i64 index) {
        if (axis == 1) index *= STORED * K, width = min(sides.across - index, (i64)WIDTH * K), starts_rows = index == 0;
        if (axis == 2) index *= HEIGHT * K, height = min(sides.down - index, (i64)HEIGHT * K), has_margins = index > 0 && sides.down - index >= (HEIGHT + 1) * K;
        source += index * from.strides[axis], destination += index * to.strides[axis];
    });
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    follow_previous_kernel();

    // A thread beyond an edge reads the last elements again, so that no load waits behind a branch.
    const auto turn = [&](auto word_at) {
        Word held[WIDTH / WARPS][K];
#pragma unroll
        for (int i = 0; i < WIDTH / WARPS; i++)
#pragma unroll
            for (int column = 0; column < K; column++) held[i][column] = word_at(i * WARPS + warp, column);
#pragma unroll
        for (int i = 0; i < WIDTH / WARPS; i++)
#pragma unroll
            for (int row = 0; row < K; row++) turned[row][lane][i * WARPS + warp] = Word::of([&](int column) { return held[i][column][row]; });
    };
    // Lines that are K apart are misaligned alike, which saves most of the work on addresses.
    const i64 line_stride = from.strides[1];
    if constexpr (Aligned)
        turn([&](int x, int column) { return Word::read(source + min(x, width / K - 1) * K * line_stride + min(lane, height / K - 1) * 4 + column * line_stride); });
    else if (has_margins && width == WIDTH * K)
        turn([&](int x, int column) {
            const char *first = source + (warp * K + column) * line_stride + lane * 4;
            const u32 skipped = (u64)first % 4, *words = (const u32 *)(first - skipped + (x - warp) * K * line_stride);
            return Word{__funnelshift_r(words[0], words[1], 8 * skipped)};
        });
    else
        turn([&](int x, int column) {
            const T *line = (const T *)(source + min(x * K + column, width - 1) * line_stride);
            return Word::of([&](int i) { return line[min(lane * K + i, height - 1)]; });
        });
    __syncthreads();

    const auto before_a_word = [](const char *row) -> int { return Aligned ? 0 : -(u64)row % 4 / SIZE; };
#pragma unroll
    for (int row = 0; row < K; row++) {
        char *first = destination + (warp * K + row) * to.strides[2];
        const int lead = before_a_word(first), whole = min((width - lead) / K, STORED);
#pragma unroll
        for (int i = 0; i < HEIGHT / WARPS; i++)
#pragma unroll
            for (int start = 0; start < WIDTH; start += 32) {
                const int x = start + lane, y = i * WARPS + warp;
                const Word *words = &turned[row][y][x], word = Aligned ? *words : Word{__funnelshift_r(words[0].words[0], words[1].words[0], 8 * SIZE * lead)};
                if (x < whole && y * K + row < height) word.write(first + lead * SIZE + x * 4 + i * WARPS * K * to.strides[2]);
            }
    }
    if (const int y = threadIdx.x; !Aligned && y < height && (starts_rows || width < WIDTH * K)) {
        char *row = destination + y * to.strides[2];
        const int lead = before_a_word(row), whole = (width - lead) / K;
        const auto store = [&](int x) { ((T *)row)[x] = turned[y % K][y / K][x / K][x % K]; };
        for (int x = 0; starts_rows && x < lead; x++) store(x);
        for (int x = lead + whole * K; whole < STORED && x < width; x++) store(x);
    }
}
