// The coarse search for a pattern, at every place and angle of a pyramid's top. It compares only the directions of
// gradients, at the pattern's strongest edges, so neither the light nor the background matters. Reads from the L1 bound
// it, so a direction is one word: the high halves of two floats. x is the user's.
constexpr int THREADS = 256, POINTS = 128, MAX_CELLS = 512, MAX_ANGLES = 720;

struct alignas(16) EdgePoint {
    int offset; // in the directions, from the pattern's centre
    float x, y; // its direction, times its share of the score
};

struct Search {
    u32 *directions; // with a margin of zeros all round, which holds the pattern at any angle
    EdgePoint *points; // POINTS for each angle
    float first_angle, angle_step;
    int angles, is_whole_turn, pitch, margin;

    INLINE const u32 *at(int x, int y) const { return directions + (i64)(y + margin) * pitch + x + margin; }
    static INLINE float agreement(const EdgePoint &point, u32 direction, float sum) { return fmaf(point.x, __uint_as_float(direction), fmaf(point.y, __uint_as_float(direction << 16), sum)); }
};

// Sobel's. It is zero on the border, and where a pixel is not finite.
template <class T> INLINE float2 gradient_at(const Image &image, int x, int y) {
    if (x < 1 || y < 1 || x >= image.width - 1 || y >= image.height - 1) return make_float2(0, 0);
    const float2 g = sobel([&](int dx, int dy) { return widen(image.at<T>(x + dx, y + dy, 0)); });
    return isfinite(g.x + g.y) ? g : make_float2(0, 0);
}

template <class T> __global__ void find_directions(PARAMETER Search search, PARAMETER Image frame, int rows) {
    follow_previous_kernel();
    const Pixel p = Pixel::of_thread();
    if (!p.is_in(search.pitch, rows)) return;
    const float2 g = gradient_at<T>(frame, p.x - search.margin, p.y - search.margin);
    const float size = hypotf(g.x, g.y);
    search.directions[(i64)p.y * search.pitch + p.x] = size > 0 ? __float_as_uint(g.x / size) >> 16 << 16 | __float_as_uint(g.y / size) >> 16 : 0;
}

// A block takes one angle. Each cell of the pattern offers its strongest edge, and the strongest of those are taken.
__global__ void __launch_bounds__(THREADS) choose_edge_points(PARAMETER Search search, PARAMETER Image pattern, float centre_x, float centre_y, int cell_side) {
    __shared__ float sizes[MAX_CELLS];
    __shared__ Pixel strongest[MAX_CELLS], chosen[POINTS];
    follow_previous_kernel();
    const int across = (pattern.width + cell_side - 1) / cell_side, cells = across * ((pattern.height + cell_side - 1) / cell_side);
    for (int cell = threadIdx.x; cell < cells; cell += THREADS) {
        sizes[cell] = -1;
        for (int i = 0; i < cell_side * cell_side; i++) {
            const Pixel p = {cell % across * cell_side + i % cell_side, cell / across * cell_side + i / cell_side};
            const float2 g = gradient_at<float>(pattern, p.x, p.y);
            if (hypotf(g.x, g.y) > sizes[cell]) sizes[cell] = hypotf(g.x, g.y), strongest[cell] = p;
        }
    }
    __syncthreads();
    for (int cell = threadIdx.x; cell < cells; cell += THREADS) {
        int rank = 0;
        for (int other = 0; other < cells; other++) rank += sizes[other] > sizes[cell] || (sizes[other] == sizes[cell] && other < cell);
        if (rank < POINTS) chosen[rank] = strongest[cell];
    }
    __syncthreads();

    const Pixel p = threadIdx.x < min(cells, POINTS) ? chosen[threadIdx.x] : Pixel{0, 0};
    const float2 g = gradient_at<float>(pattern, p.x, p.y);
    float total, sine, cosine;
    sum_before<THREADS>(hypotf(g.x, g.y), total);
    sincosf(search.first_angle + blockIdx.x * search.angle_step, &sine, &cosine);
    const float x = p.x - centre_x, y = p.y - centre_y, share = total > 0 ? 1 / total : 0;
    const int offset = __float2int_rd(sine * x + cosine * y + 0.5f) * search.pitch + __float2int_rd(cosine * x - sine * y + 0.5f);
    if (threadIdx.x < POINTS) search.points[blockIdx.x * POINTS + threadIdx.x] = {offset, (cosine * g.x - sine * g.y) * share, (sine * g.x + cosine * g.y) * share};
}

// A thread takes four places, one below another, for a share of the angles. The scores start as zeros.
__global__ void __launch_bounds__(THREADS) score_places(PARAMETER Search search, PARAMETER Image scores) {
    constexpr int ROWS = 4;
    follow_previous_kernel();
    const Pixel p = Pixel::of_thread();
    if (!Pixel{p.x, p.y * ROWS}.is_in(scores)) return;
    const u32 *centre = search.at(p.x, p.y * ROWS);
    float best[ROWS] = {};
    for (int angle = blockIdx.z; angle < search.angles; angle += gridDim.z) {
        float sums[ROWS] = {};
#pragma unroll 8
        for (int i = 0; i < POINTS; i++) {
            const EdgePoint point = search.points[angle * POINTS + i];
#pragma unroll
            for (int row = 0; row < ROWS; row++) sums[row] = Search::agreement(point, centre[point.offset + row * search.pitch], sums[row]);
        }
#pragma unroll
        for (int row = 0; row < ROWS; row++) best[row] = fmaxf(best[row], sums[row]);
    }
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        if (p.y * ROWS + row < scores.height) atomicMax(&scores.at<int>(p.x, p.y * ROWS + row, 0), __float_as_int(best[row]));
}

// A block takes one of the best places, and lists the angles that do nearly as well there as the best. A part that is
// almost symmetric has several, which only a finer level can tell apart. `scale` is the size of this level's pixels.
__global__ void __launch_bounds__(THREADS) list_candidates(PARAMETER Search search, PARAMETER Table places, PARAMETER Table candidates, int scale) {
    __shared__ float scores[MAX_ANGLES];
    __shared__ int shifts[MAX_ANGLES];
    follow_previous_kernel();
    const int room = candidates.rows() / places.rows(), first = blockIdx.x * room;
    if (threadIdx.x < room) candidates.clear(first + threadIdx.x);
    if (isnan(places.at(blockIdx.x, 0))) return;
    const int x = lrint(places.at(blockIdx.x, 0)), y = lrint(places.at(blockIdx.x, 1));
    for (int angle = threadIdx.x; angle < search.angles; angle += THREADS) {
        float sums[9] = {};
#pragma unroll 2
        for (int i = 0; i < POINTS; i++) {
            const EdgePoint point = search.points[angle * POINTS + i];
#pragma unroll
            for (int shift = 0; shift < 9; shift++) sums[shift] = Search::agreement(point, search.at(x + shift % 3 - 1, y + shift / 3 - 1)[point.offset], sums[shift]);
        }
        scores[angle] = sums[4], shifts[angle] = 4;
#pragma unroll
        for (int shift = 0; shift < 9; shift++)
            if (sums[shift] > scores[angle]) scores[angle] = sums[shift], shifts[angle] = shift;
    }
    __syncthreads();

    const auto beats = [&](int a, int b) { return scores[a] > scores[b] || (scores[a] == scores[b] && a < b); };
    const auto is_peak = [&](int angle) {
        const int last = search.angles - 1, before = angle ? angle - 1 : search.is_whole_turn * last, after = angle < last ? angle + 1 : !search.is_whole_turn * last;
        return !beats(before, angle) && !beats(after, angle);
    };
    for (int angle = threadIdx.x; angle < search.angles; angle += THREADS) {
        if (!is_peak(angle)) continue;
        int rank = 0;
        float best = 0;
        for (int other = 0; other < search.angles; other++) rank += beats(other, angle) && is_peak(other), best = fmaxf(best, scores[other]);
        const auto in_frame = [&](int place) { return (place + 0.5) * scale - 0.5; };
        if (rank < room && scores[angle] >= 0.7f * best)
            candidates.put(first + rank, in_frame(x + shifts[angle] % 3 - 1), in_frame(y + shifts[angle] / 3 - 1), search.first_angle + angle * search.angle_step, scores[angle]);
    }
}
