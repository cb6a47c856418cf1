// A transposing copy of elements of one or two bytes, bound by memory once it moves whole words. A cell is K by K elements,
// where K fill a word. A thread reads a cell's K words, turns it in registers, and passes the new words through shared
// memory to the thread that stores them. The axes are those of transposing.cu; `cells` counts across and down.
struct Cells {
    i64 across, down;
};

template <class T>
__global__ void __launch_bounds__(256) transpose_words(PARAMETER Shape tiles, PARAMETER Cells cells, PARAMETER Strided from, PARAMETER Strided to) {
    constexpr int K = 4 / sizeof(T), WIDTH = 128 / K, HEIGHT = 32, WARPS = 8;
    typedef Packed<T, K> Word;
    __shared__ Word turned[K][HEIGHT][WIDTH + 1];

    const char *source = from.data;
    char *destination = to.data;
    int width, height;
    tiles.split(blockIdx.x, [&](int axis, i64 index) {
        if (axis == 1) width = min(cells.across - index * WIDTH, (i64)WIDTH), index *= WIDTH * K;
        if (axis == 2) height = min(cells.down - index * HEIGHT, (i64)HEIGHT), index *= HEIGHT * K;
        source += index * from.strides[axis], destination += index * to.strides[axis];
    });
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    follow_previous_kernel();

    // A thread beyond an edge reads the last cell again, so that no load waits behind a branch.
    Word held[WIDTH / WARPS][K];
#pragma unroll
    for (int i = 0; i < WIDTH / WARPS; i++) {
        const char *cell = source + min(i * WARPS + warp, width - 1) * K * from.strides[1] + min(lane, height - 1) * 4;
#pragma unroll
        for (int column = 0; column < K; column++) held[i][column] = Word::read(cell + column * from.strides[1]);
    }
#pragma unroll
    for (int i = 0; i < WIDTH / WARPS; i++)
#pragma unroll
        for (int row = 0; row < K; row++) turned[row][lane][i * WARPS + warp] = Word::of([&](int column) { return held[i][column][row]; });
    __syncthreads();
#pragma unroll
    for (int i = 0; i < HEIGHT / WARPS; i++)
#pragma unroll
        for (int row = 0; row < K; row++)
#pragma unroll
            for (int start = 0; start < WIDTH; start += 32) {
                const int x = start + lane, y = i * WARPS + warp;
                if (x < width && y < height) turned[row][y][x].write(destination + (y * K + row) * to.strides[2] + x * 4);
            }
}
