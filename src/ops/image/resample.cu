// Resizing, turning, warping and remapping. Scattered reads bound them, so a block first copies the box of the source
// that its tile needs into shared memory, where they are cheap. If that box is unknown or too large, it reads the
// image where it lies. A thread walks down one column of the tile.
//
// A mapping gives the source point of a destination pixel. `Local` is its form for one tile, with x and y from there; its
// `next` serves only where its bounds are known. It is made from a `Start`, which needs f64. Where that is costly, one
// thread works it out for the block.
struct Bounds {
    Point low, high;
    bool are_known;
};

// With IsUpright, x depends on x alone and y on y, so what follows from x is worked out once for a column.
template <bool IsUpright> struct Affine {
    f64 matrix[2][3];
    Point across, down; // the first two columns again

    struct Local {
        Point origin, across, down;

        INLINE Point at(int x, int y) const { return origin + across * x + down * y; }
        INLINE Point next(Point before, int, int, int rows) const { return before + down * rows; }
        INLINE Bounds bounds(int last_x, int last_y) const {
            const Point a = across * last_x, b = down * last_y;
            const Point low = {min(a.x, 0ll) + min(b.x, 0ll), min(a.y, 0ll) + min(b.y, 0ll)};
            return {origin + low, origin + a + b + low * -1, true};
        }
    };
    INLINE Point size() const { return {across.x, down.y}; }

    typedef Point Start;
    static constexpr bool IS_COSTLY = !HAS_FAST_F64;
    INLINE Start start(int x, int y, int, int) const {
        const auto row = [&](int i) { return __double2ll_rn((matrix[i][0] * x + matrix[i][1] * y + matrix[i][2]) * ONE); };
        return {row(0), row(1)};
    }
    INLINE Local from(Start origin, int, int, bool) const { return {origin, {across.x, IsUpright ? 0 : across.y}, {IsUpright ? 0 : down.x, down.y}}; }
};

// f32 places a point to about a thousandth of a pixel within a tile, which is enough to interpolate 8 bits. Wider pixels
// and the choice of the nearest one need f64.
struct Perspective {
    f64 matrix[3][3];

    INLINE f64 row(int i, int x, int y) const { return matrix[i][0] * x + matrix[i][1] * y + matrix[i][2]; }
    INLINE Point at(int x, int y) const {
        const f64 scale = 1 / row(2, x, y);
        return point_at(row(0, x, y) * scale, row(1, x, y) * scale);
    }

    struct Start {
        Bounds bounds;
        Point origin;
        float slopes[3][2]; // the matrix, from the tile's origin and its point in the source
        bool fits_f32;
    };
    static constexpr bool IS_COSTLY = true;

    // The corners bound a tile that keeps clear of the horizon. The slack is for rounding.
    INLINE Start start(int left, int top, int last_x, int last_y) const {
        const Point origin = at(left, top);
        const f64 scale = 1 / row(2, left, top);
        Bounds found = {origin, origin, true};
#pragma unroll 1
        for (int corner = 1; corner < 4; corner++) {
            const int x = left + corner % 2 * last_x, y = top + corner / 2 * last_y;
            const Point p = at(x, y);
            const f64 depth = row(2, x, y) * scale;
            found = {{min(found.low.x, p.x), min(found.low.y, p.y)}, {max(found.high.x, p.x), max(found.high.y, p.y)}, found.are_known && depth > 0.25 && depth < 4};
        }
        Start start = {{found.low + Point{-ONE, -ONE}, found.high + Point{ONE, ONE}, found.are_known}, origin, {}, found.are_known};
#pragma unroll
        for (int i = 0; i < 3; i++) {
            const f64 point = i < 2 ? row(i, left, top) * scale : 0;
            for (int j = 0; j < 2; j++) start.slopes[i][j] = (matrix[i][j] - point * matrix[2][j]) * scale;
            start.fits_f32 &= fabs(point) < FARTHEST / 2 && fabsf(start.slopes[i][0]) * last_x + fabsf(start.slopes[i][1]) * last_y < 1024;
        }
        return start;
    }

    struct Local {
        const Perspective &whole;
        Start start;
        int left, top;
        bool is_coarse;

        INLINE Point in_f32(int x, int y) const {
            const auto row = [&](int i) { return start.slopes[i][0] * x + start.slopes[i][1] * y; };
            const float scale = __fdividef(1, 1 + row(2));
            return start.origin + point_at(row(0) * scale, row(1) * scale);
        }
        INLINE Point at(int x, int y) const { return is_coarse && start.fits_f32 ? in_f32(x, y) : whole.at(left + x, top + y); }
        INLINE Point next(Point, int x, int y, int) const { return is_coarse ? in_f32(x, y) : whole.at(left + x, top + y); }
        INLINE Bounds bounds(int, int) const { return {start.bounds.low, start.bounds.high, is_coarse ? start.fits_f32 : start.bounds.are_known}; }
    };
    INLINE Point size() const { return {}; }
    INLINE Local from(const Start &start, int x, int y, bool is_coarse) const { return {*this, start, x, y, is_coarse}; }
};

struct Table {
    Image xs, ys;

    struct Local {
        const Table &whole;
        int left, top;

        INLINE Point at(int x, int y) const { return point_at(whole.xs.at<float>(left + x, top + y, 0), whole.ys.at<float>(left + x, top + y, 0)); }
        INLINE Point next(Point, int x, int y, int) const { return at(x, y); }
        INLINE Bounds bounds(int, int) const { return {}; }
    };
    INLINE Point size() const { return {}; }

    struct Start {};
    static constexpr bool IS_COSTLY = false;
    INLINE Start start(int, int, int, int) const { return {}; }
    INLINE Local from(Start, int x, int y, bool) const { return {*this, x, y}; }
};

// Keeps the compiler from working out each later point afresh, with multiplications, where an addition would do.
INLINE void forget_origin(Point &point) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(point.x), "+l"(point.y));
#endif
}

template <class T, int Step, int Width, int Height, Method M, class Mapping>
__global__ void __launch_bounds__(THREADS) resample(PARAMETER Image whole_source, PARAMETER Image destination, PARAMETER Border<T> border, int room, PARAMETER Mapping mapping) {
    constexpr int ROWS_APART = THREADS / Width;
    extern __shared__ uint4 staged[];
    __shared__ Tile<T, Step, Width * Step, Height> output;
    const Image source = whole_source.plane(blockIdx.z);
    const int left = blockIdx.x * Width, top = blockIdx.y * Height, x = threadIdx.x % Width, first_y = threadIdx.x / Width;
    const int width = min(Width, destination.width - left), height = min(Height, destination.height - top);
    // The output's tile lends its room, since a launch may take all the rest.
    typename Mapping::Start start, &published = *(typename Mapping::Start *)output.at(0, 0);
    if (!Mapping::IS_COSTLY || threadIdx.x == 0) start = mapping.start(left, top, width - 1, height - 1);
    if constexpr (Mapping::IS_COSTLY) {
        if (threadIdx.x == 0) published = start;
        __syncthreads();
        start = published;
        __syncthreads();
    }
    const auto local = mapping.from(start, left, top, sizeof(T) == 1 && M != NEAREST);

    const auto print_at = [&](Point point) { return footprint<T, M>(point, {mapping.size(), destination.width, destination.height}); };
    const auto as_pixel = [](auto value) -> T {
        if constexpr (is_same<decltype(value), T>) return value;
        else return to_pixel<T>(value);
    };

    const Bounds bounds = local.bounds(width - 1, height - 1);
    const auto low = print_at(bounds.low), high = print_at(bounds.high);
    const Region box = {low.left * Step, low.top, (high.right + 1) * Step, high.bottom + 1};
    const int origin = box.left & -CHUNK<T>, chunks = ((u32)box.right - origin + CHUNK<T> - 1) / CHUNK<T>, pitch = (chunks | 1) * 16;
    if (bounds.are_known && (u32)chunks <= THREADS && (i64)pitch * (box.bottom - box.top) <= room) {
        load_tile<T, Step>((char *)staged, chunks, pitch, source, border, box);
        Point point = local.at(x, first_y);
        forget_origin(point);
        // Offsets may wrap, but their difference does not.
        const u32 skipped = (u32)box.top * pitch + origin * (u32)sizeof(T);
        // All of a batch are read before any is written, so that the reads overlap.
        const auto make_rows = [&](int y, auto &pixels) {
#pragma unroll
            for (auto &pixel : pixels) {
                const auto print = print_at(point);
                const char *corner = (const char *)staged + ((u32)print.top * pitch + (u32)print.left * Step * (u32)sizeof(T) - skipped);
#pragma unroll
                for (int c = 0; c < Step; c++) pixel[c] = as_pixel(sample<T>(print, [&](int dx, int dy) { return ((const T *)(corner + dy * pitch))[dx * Step + c]; }));
                point = local.next(point, x, y + (&pixel - pixels + 1) * ROWS_APART, ROWS_APART);
            }
#pragma unroll
            for (const auto &pixel : pixels)
#pragma unroll
                for (int c = 0; c < Step; c++) *output.at(x * Step + c, y + (&pixel - pixels) * ROWS_APART) = pixel[c];
        };
        wait_for_tiles();
        // An area's reads are in loops, where they cannot overlap, so a batch would only slow the compiler.
        constexpr int BATCH = smaller(Height / ROWS_APART, M == AREA ? 1 : Step == 1 && M != CUBIC ? 4 : 2);
        T batch[BATCH][Step], single[1][Step];
        int y = x < width ? first_y : height;
#pragma unroll 1
        for (; y + (BATCH - 1) * ROWS_APART < height; y += BATCH * ROWS_APART) make_rows(y, batch);
#pragma unroll 1
        for (; BATCH > 1 && y < height; y += ROWS_APART) make_rows(y, single);
    } else {
        follow_previous_kernel();
#pragma unroll(M == AREA || M == CUBIC ? 1 : 2)
        for (int y = first_y; y < height && x < width; y += ROWS_APART)
            sample_image<T, T, Step>(source, border, print_at(local.at(x, y)), [&](int channel, auto value) { *output.at(x * Step + channel, y) = as_pixel(value); });
    }
    __syncthreads();
    output.store(destination.plane(blockIdx.z), left * Step, top);
}
