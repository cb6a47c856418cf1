// Erosion and dilation by any mask, bound by loads from shared memory. The mask is cut into vertical runs. The tile is
// grown in place, so that each pixel holds the extreme of the L pixels from it down; then two lookups cover any run of L to
// 2 L. So the cost grows with the mask's width. A thread makes a span of one row. The host writes the steps.
enum Action : u8 { LOAD, GROW, LOOK_UP };

struct alignas(4) MaskStep {
    Action action;
    // LOAD: the left, top and columns of the part of the mask that the next steps cover.
    // GROW: two distances down, whose pixels each takes in. LOOK_UP: a column of the part, and two of its rows.
    u8 a, b, c;
};

struct MaskSteps {
    int left, top;  // the anchor
    int rows;       // of a part
    int pitch;      // an odd number of chunks
    int count;
    MaskStep steps[960];
};

template <class T, int Step, bool IsDilation>
__global__ void __launch_bounds__(THREADS) by_runs(PARAMETER Image source, PARAMETER Image destination, PARAMETER Border<T> border, PARAMETER MaskSteps mask) {
    typedef Lanes<T> L;
    // A warp has eight rows of four spans. A span is an odd number of words, so they all begin in different banks.
    constexpr int N = sizeof(T) == 8 ? 9 : 17 * L::WORD, WIDTH = 4 * N, HEIGHT = THREADS / 4;
    extern __shared__ uint4 shared[];
    const int left = blockIdx.x * WIDTH, top = blockIdx.y * HEIGHT, x = threadIdx.x / 8 % 4 * N, y = threadIdx.x / 32 * 8 + threadIdx.x % 8;
    const int width = min(WIDTH, source.width * Step - left), height = min(HEIGHT, source.height - top), rows = height + mask.rows - 1;
    const auto pick = [](auto a, auto b) { return IsDilation ? most(a, b) : least(a, b); };

    const auto neutral = Packed<T, L::WORD>::of([](int) -> T {
        if constexpr (is_real<T>) return __int_as_float(0x7fc00000); // min and max pass over NaN
        else return IsDilation ? lowest<T> : highest<T>;
    });
    typename L::Register results[N];
#pragma unroll
    for (auto &result : results) result = L::at(neutral, 0);

    const char *span = nullptr;
#pragma unroll 1
    for (int number = 0; number < mask.count; number++) {
        const MaskStep step = mask.steps[number];
        if (step.action == LOOK_UP) {
            const auto at = [&](int row) { return Straddling<T, N>::fetch(span + row * mask.pitch + step.a * Step * sizeof(T)).shifted(); };
            const auto upper = at(step.b), lower = at(step.c);
#pragma unroll
            for (int i = 0; i < N; i++)
                if (i % L::WORD < L::PER_WORD) results[i] = pick(pick(results[i], L::at(upper, i)), L::at(lower, i));
        } else if (step.action == GROW) {
            // A chunk takes in only later ones, so those that are written have all been read.
            typedef Packed<T, CHUNK<T>> Chunk;
            const int chunks = mask.pitch / 16, end = (rows - step.b) * chunks;
#pragma unroll 1
            for (int chunk = threadIdx.x; chunk < end + threadIdx.x; chunk += THREADS) {
                Chunk grown;
                if (chunk < end) {
                    const Chunk own = Chunk::read(shared + chunk), near = Chunk::read(shared + chunk + step.a * chunks), far = Chunk::read(shared + chunk + step.b * chunks);
                    grown = L::template pack<CHUNK<T>>([&](int i) { return pick(pick(L::at(own, i), L::at(near, i)), L::at(far, i)); });
                }
                __syncthreads();
                if (chunk < end) grown.write(shared + chunk);
            }
            __syncthreads();
        } else {
            const int first = left + (step.a - mask.left) * Step, first_row = top + step.b - mask.top;
            __syncthreads();
            load_tile<T, Step>((char *)shared, mask.pitch / 16, mask.pitch, source.plane(blockIdx.z), border, {first, first_row, first + width + (step.c - 1) * Step, first_row + rows});
            span = (const char *)shared + y * mask.pitch + ((first & (CHUNK<T> - 1)) + x) * sizeof(T);
            wait_for_tiles();
        }
    }

    auto &output = *(Tile<T, Step, WIDTH, HEIGHT> *)shared;
    __syncthreads();
    L::template pack<N>([&](int i) { return results[i]; }).template write<4>(output.at(x, y));
    __syncthreads();
    output.store(destination.plane(blockIdx.z), left, top);
}
