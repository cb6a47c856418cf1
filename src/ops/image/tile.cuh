// Moves tiles between an image and shared memory, where rows are aligned and borders filled in, so that no kernel
// thinks about either. Whole 16-byte chunks go as vectors, shifted if the image's rows are not aligned. What is left
// (the ends of rows, borders, and all of an image with gaps) goes an element to a thread. x counts elements here.
constexpr int THREADS = 256;

struct Region {
    int left, top, right, bottom;
};

// Deals out a table of cells. A thread keeps to one column, so it works out little more than the row for each.
struct Share {
    int column, first_row, rows_apart;

    // There are at most THREADS columns.
    INLINE Share(u32 columns) : column(threadIdx.x % columns), first_row(threadIdx.x / columns), rows_apart(THREADS / columns) {
        if (first_row == rows_apart) first_row = 1 << 30;
    }

    template <class F> INLINE void each_row(int rows, F work) const {
#pragma unroll 1
        for (int row = first_row; row < rows; row += rows_apart) work(row);
    }

    // Has `Batch` fetches in flight before the first of them is needed.
    template <int Batch, class Fetch, class Put> INLINE void in_batches(int rows, Fetch fetch, Put put) const {
#pragma unroll 1
        for (int row = first_row; row < rows; row += Batch * rows_apart) {
            decltype(fetch(0)) held[Batch];
#pragma unroll
            for (int i = 0; i < Batch; i++)
                if (i == 0 || row + i * rows_apart < rows) held[i] = fetch(row + i * rows_apart);
#pragma unroll
            for (int i = 0; i < Batch; i++)
                if (i == 0 || row + i * rows_apart < rows) put(row + i * rows_apart, held[i]);
        }
    }
};

INLINE void start_chunk_copy(char *shared, const char *global) {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((u32)__cvta_generic_to_shared(shared)), "l"(global) : "memory");
#else
    *(uint4 *)shared = *(const uint4 *)global;
#endif
}

INLINE void wait_for_tiles() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

// Follows the previous kernel, and starts to load the region, which may reach outside the image. The tile's rows are
// `chunks` wide and `pitch` bytes apart, and begin at region.left rounded down to a chunk.
template <class T, int Step> INLINE void load_tile(char *tile, int chunks, int pitch, const Image &image, Border<T> border, Region region) {
    constexpr int N = CHUNK<T>, MARGIN = Straddling<T, N>::MARGIN;
    const int origin = region.left & -N, rows = region.bottom - region.top, length = image.width * Step;
    const bool is_aligned = image.has_aligned_rows(), is_constant = border.mode == CONSTANT;

    // Vectors load from `begin` to `end`. A constant border is written as vectors too, but for the elements that share
    // a chunk with the image.
    const int beyond = (length + N - 1) & -N;
    int begin = is_aligned || MARGIN == 0 ? 0 : N, end = (is_aligned ? length : length - MARGIN) & -N;
    if (end < begin || !image.has_gapless_rows<T, Step>()) begin = end = 0;

    const Share share(chunks);
    const int x = origin + share.column * N;
    const bool is_inside = x >= begin && x < end;
    char *to = tile + share.column * 16;
    const char *from = image.data + x * (int)sizeof(T);
    const int above = min(max(-region.top, 0), rows), within = max(min(rows, image.height - region.top) - above, 0);
    const auto source_of = [&](u32 row) { return from + (region.top + above + row) * image.row_stride; };
    if (is_inside && x < region.right && share.column % 8 == 0) share.each_row(within, [&](int row) { prefetch_to_l2(source_of(row)); });
    follow_previous_kernel();
    if (is_inside && x < region.right) {
        if (is_aligned) share.each_row(within, [&](int row) { start_chunk_copy(to + (above + row) * pitch, source_of(row)); });
        else share.in_batches<3>(within, [&](int row) { return Straddling<T, N>::fetch(source_of(row)); },
                                 [&](int row, const Straddling<T, N> &words) { words.shifted().write(to + (above + row) * pitch); });
    }
    if (region.left >= begin && region.right <= end && within == rows) return;

    const auto constants = Packed<T, N>::of([&](int) { return (T)border.value; });
    if (is_inside && x < region.right) {
        share.each_row(rows - within, [&](int outside) {
            const int row = outside < above ? outside : outside + within;
            const char *source = from + (u32)border.fold(region.top + row, image.height) * image.row_stride;
            if (is_constant) constants.write(to + row * pitch);
            else if (is_aligned) start_chunk_copy(to + row * pitch, source);
            else Straddling<T, N>::fetch(source).shifted().write(to + row * pitch);
        });
    } else if (is_constant && (x < 0 || x >= beyond)) share.each_row(rows, [&](int row) { constants.write(to + row * pitch); });

    const int left = is_constant ? max(region.left, 0) : region.left, right = is_constant ? min(region.right, beyond) : region.right;
    const int before = max(min(begin, right) - left, 0), resume = max(end, left), ragged = before + max(right - resume, 0);
#pragma unroll 1
    for (int first = 0; first < ragged; first += THREADS) {
        const Share cells(min(ragged - first, THREADS));
        const int slot = first + cells.column, x = slot < before ? left + slot : resume + slot - before;
        const int pixel = (x >= 0 ? x : x - (Step - 1)) / Step, column = border.fold(pixel, image.width);
        const char *from = (const char *)&image.at<T>(column, 0, x - pixel * Step);
        cells.in_batches<3>(rows, [&](int row) {
            const int y = border.fold(region.top + row, image.height);
            return (column | y) < 0 ? (T)border.value : *(const T *)(from + (u32)y * image.row_stride);
        }, [&](int row, T value) { ((T *)(tile + row * pitch))[x - origin] = value; });
    }
}

// The reverse, for `rows` rows of `length` elements that lie inside the image. `left` is a whole number of chunks.
template <class T, int Step> INLINE void store_tile(const char *tile, int chunks, int pitch, const Image &image, int left, int top, int length, int rows) {
    constexpr int N = CHUNK<T>;
    char *corner = image.data + (u32)top * image.row_stride + left * (int)sizeof(T);
    const auto row_at = [&](u32 y) { return (T *)(corner + y * image.row_stride); };
    const auto at = [&](int x, int y) { return (const T *)(tile + y * pitch) + x; };
    const Share share(chunks);
    const int first = share.column * N;

    if (!image.has_gapless_rows<T, Step>()) {
#pragma unroll 1
        for (u32 index = threadIdx.x; index < rows * chunks * N; index += THREADS) {
            const u32 x = index % (chunks * N), y = index / (chunks * N);
            if (x < length) image.at<T>((left + x) / Step, top + y, (left + x) % Step) = *at(x, y);
        }
    } else if (image.has_aligned_rows() && length % N == 0) {
        if (first < length) share.each_row(rows, [&](int y) { Packed<T, N>::read(at(first, y)).write(row_at(y) + first); });
    } else {
        const auto head_of = [&](int y) { return min((int)(-(u32)(u64)row_at(y) % 16 / sizeof(T)), length); };
        share.each_row(rows, [&](int y) {
            const int x = head_of(y) + first;
            if (x + N <= length) Straddling<T, N>::fetch((const char *)at(x, y)).shifted().write(row_at(y) + x);
        });
        const Share ends(N);
        ends.each_row(rows, [&](int y) {
            const int head = head_of(y), tail = head + ((length - head) & -N) + ends.column;
            if (ends.column < head) row_at(y)[ends.column] = *at(ends.column, y);
            if (tail < length) row_at(y)[tail] = *at(tail, y);
        });
    }
}

// Width counts elements. The pitch is an odd number of chunks, so that a column of chunks spreads over all the banks.
template <class T, int Step, int Width, int Height> struct alignas(16) Tile {
    static constexpr int N = CHUNK<T>, CHUNKS = (Width + N - 1) / N, PITCH = (CHUNKS | 1) * 16;
    static_assert(CHUNKS <= THREADS);
    char bytes[Height * PITCH];

    INLINE T *at(int x, int y) { return (T *)(bytes + y * PITCH) + x; }
    INLINE void load(const Image &image, Border<T> border, Region region) { load_tile<T, Step>(bytes, CHUNKS, PITCH, image, border, region); }

    // Writes all that falls inside the image. A barrier must come first.
    INLINE void store(const Image &image, int left, int top) {
        store_tile<T, Step>(bytes, CHUNKS, PITCH, image, left, top, min(Width, image.width * Step - left), min(Height, image.height - top));
    }
};

// A tile of whole pixels, for kernels that mix channels. x counts pixels.
template <class T, int Channels, bool IsPlanar, int Width, int Height> struct PixelTile {
    typedef T Element;
    static constexpr int CHANNELS = Channels, WIDTH = Width, HEIGHT = Height, PLANES = IsPlanar ? Channels : 1, STEP = Channels / PLANES;
    Tile<T, STEP, Width * STEP, Height> planes[PLANES];

    template <int N> struct Pixels {
        Packed<T, N * STEP> planes[PLANES];
        template <class V> INLINE V as(int pixel, int channel) const {
            const auto &plane = planes[IsPlanar ? channel : 0];
            const int i = IsPlanar ? pixel : pixel * STEP + channel;
            if constexpr (is_same<V, f32>) return plane.as_float(i);
            else return plane[i];
        }
    };

    INLINE T &at(int x, int y, int channel) { return IsPlanar ? *planes[channel].at(x, y) : *planes[0].at(x * STEP + channel, y); }

    template <int N> INLINE Pixels<N> get(int x, int y) {
        Pixels<N> pixels;
#pragma unroll
        for (int p = 0; p < PLANES; p++) pixels.planes[p] = Packed<T, N * STEP>::read(planes[p].at(x * STEP, y));
        return pixels;
    }

    // value_at(pixel, channel) gives a T, or else a float for floor_to_pixels.
    template <int N, class F> INLINE void put(int x, int y, F value_at) {
#pragma unroll
        for (int p = 0; p < PLANES; p++) {
            const auto element_at = [&](int i) { return value_at(i / STEP, p + i % STEP); };
            if constexpr (is_same<decltype(element_at(0)), T>) Packed<T, N * STEP>::of(element_at).write(planes[p].at(x * STEP, y));
            else floor_to_pixels<T, N * STEP>(element_at).write(planes[p].at(x * STEP, y));
        }
    }

    INLINE void load(const Image &image, int left, int top) {
        const Region region = {left * STEP, top, min(left + Width, image.width) * STEP, min(top + Height, image.height)};
#pragma unroll 1
        for (int p = 0; p < PLANES; p++) planes[p].load(image.plane(p), {REPLICATE}, region);
    }

    INLINE void store(const Image &image, int left, int top) {
#pragma unroll 1
        for (int p = 0; p < PLANES; p++) planes[p].store(image.plane(p), left * STEP, top);
    }
};

// Shares out a tile in patches of Columns by Rows, leaving out those beyond `width` and `height`.
template <int Width, int Height, int Columns, int Rows, class F> INLINE void for_each_patch(int width, int height, F work) {
    constexpr u32 ACROSS = (Width + Columns - 1) / Columns;
#pragma unroll 1
    for (u32 patch = threadIdx.x; patch < ACROSS * (Height / Rows); patch += THREADS) {
        const int x = patch % ACROSS * Columns, y = patch / ACROSS * Rows;
        if (x < width && y < height) work(x, y);
    }
}
