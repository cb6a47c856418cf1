// An expression over arrays that run along different axes, bound by memory. A block takes a tile of Width by Height pixels
// of Channels elements, which are the walk's first three axes: channels, across, down. The destination runs across.
// An array that runs down is read that way, and turned round in shared memory, so that all accesses are coalesced.
constexpr int THREADS = 256;

template <int Channels, int Width, int Height> struct Tile {
    static constexpr int CHANNELS = Channels, WIDTH = Width, HEIGHT = Height, EACH = Channels * Width * Height / THREADS;
    u32 width, height; // as far as the arrays go

    // Calls work(i, channel, x, y, offset) for the thread's elements. `offset` is their distance into the view's tile.
    template <bool RunsDown, class F> INLINE void each(const Strided &view, F work) const {
        constexpr u32 FAST = RunsDown ? Height : Width;
        // Then a thread's elements lie evenly along one line, and each offset is one addition from the last.
        constexpr bool KEEPS_TO_LINE = THREADS % (Channels * FAST) == 0;
        i64 offset = 0;
#pragma unroll
        for (u32 i = 0; i < EACH; i++) {
            const u32 element = i * THREADS + threadIdx.x % THREADS, channel = element % Channels, fast = element / Channels % FAST, slow = element / Channels / FAST;
            const u32 x = RunsDown ? slow : fast, y = RunsDown ? fast : slow;
            if (KEEPS_TO_LINE && i > 0) offset += THREADS / (Channels * FAST) * view.strides[RunsDown ? 1 : 2];
            else offset = channel * view.strides[0] + x * view.strides[1] + y * view.strides[2];
            if (x < width && y < height) work(i, channel, x, y, offset);
        }
    }
};

// `Ordinal` tells apart the shared memory of arrays of one type.
template <class T, bool RunsDown, int Ordinal> struct TiledArray {
    typedef T Element;
    Strided view;

    template <class Tile> struct Share {
        const Strided &view;
        char *corner;
        T held[Tile::EACH];

        // A row is an odd number of words, so that a column spreads over all the banks.
        static INLINE T &staged(u32 channel, u32 x, u32 y) {
            constexpr int PITCH = Tile::WIDTH * Tile::CHANNELS + larger(4 / sizeof(T), 1);
            __shared__ uint4 words[(Tile::HEIGHT * PITCH * sizeof(T) + 15) / 16];
            return ((T *)words)[y * PITCH + x * Tile::CHANNELS + channel];
        }

        INLINE void move(int axis, i64 index) { corner += index * view.strides[axis]; }
        INLINE void fetch(const Tile &tile) {
            tile.template each<RunsDown>(view, [&](int i, u32, u32, u32, i64 offset) { held[i] = *(T *)(corner + offset); });
        }
        INLINE void stage(const Tile &tile) const {
            if constexpr (RunsDown) tile.template each<true>(view, [&](int i, u32 channel, u32 x, u32 y, i64) { staged(channel, x, y) = held[i]; });
        }
        INLINE T get(int i, u32 channel, u32 x, u32 y) const {
            if constexpr (RunsDown) return staged(channel, x, y);
            else return held[i];
        }
    };
    template <class Tile> INLINE Share<Tile> share() const { return {view, view.data}; }
};

template <class T> struct Number {
    T value;

    template <class Tile> INLINE Number share() const { return *this; }
    INLINE void move(int, i64) {}
    template <class Tile> INLINE void fetch(const Tile &) {}
    template <class Tile> INLINE void stage(const Tile &) const {}
    INLINE T get(int, u32, u32, u32) const { return value; }
};

// `shape` counts the first three axes in tiles; `width` and `height` are their numbers of pixels.
struct Work {
    Shape shape;
    i64 width, height;
    // In a + a.T, a tile reads what its mirror image does. If the two run together, the L2 serves one of them.
    i64 pairs_mirror_images;

    INLINE u32 tile_number() const {
        if (!pairs_mirror_images) return blockIdx.x;
        const u32 side = shape.lengths[1], within = blockIdx.x % (side * side);
        u32 outer = sqrtf(within);
        outer += ((outer + 1) * (outer + 1) <= within) - (outer * outer > within);
        const u32 along = within - outer * outer, inner = along / 2;
        return blockIdx.x - within + (along % 2 ? inner * side + outer : outer * side + inner);
    }
};

// These are functions of their own, since NVRTC does not expand the pack of one lambda inside another.
template <class Expression, bool Saturates, class Element, class Tile, class Out, class... Shares>
INLINE void evaluate_tile(const Tile &tile, Out &out, Shares &...shares) {
    (shares.fetch(tile), ...), (shares.stage(tile), ...);
    __syncthreads();
    tile.template each<false>(out.view, [&](int i, u32 channel, u32 x, u32 y, i64 offset) {
        *(Element *)(out.corner + offset) = convert_any<Element, Saturates>(Expression::of(shares.get(i, channel, x, y)...));
    });
}

template <class Expression, bool Saturates, class Tile, class Element, class Out, class... Shares>
INLINE void evaluate_block(const Work &work, Out out, Shares... shares) {
    Tile tile;
    work.shape.split(work.tile_number(), [&](int axis, i64 index) {
        if (axis == 1) index *= Tile::WIDTH, tile.width = min(work.width - index, (i64)Tile::WIDTH);
        if (axis == 2) index *= Tile::HEIGHT, tile.height = min(work.height - index, (i64)Tile::HEIGHT);
        out.move(axis, index), (shares.move(axis, index), ...);
    });
    follow_previous_kernel();
    // Constant sides let the compiler drop the tests of the edges, and so start all of a thread's loads at once.
    const bool is_whole = tile.width == Tile::WIDTH && tile.height == Tile::HEIGHT;
    if (is_whole) evaluate_tile<Expression, Saturates, Element>(Tile{Tile::WIDTH, Tile::HEIGHT}, out, shares...);
    else evaluate_tile<Expression, Saturates, Element>(tile, out, shares...);
}

// The kernel, which map.rs writes, is a call of this.
template <class Expression, bool Saturates, class Tile, class Destination, class... Operands>
INLINE void evaluate_all(const Work &work, const Destination &destination, const Operands &...operands) {
    evaluate_block<Expression, Saturates, Tile, typename Destination::Element>(work, destination.template share<Tile>(), operands.template share<Tile>()...);
}
