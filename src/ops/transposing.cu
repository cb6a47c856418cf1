// An expression over arrays that run along different axes, bound by memory. A block takes a tile of Width by Height pixels
// of Channels elements, which are the walk's first three axes: channels, across, down. The destination runs across.
// An array that runs down is read that way, and turned round in shared memory, so that all accesses are coalesced.
constexpr int THREADS = 256;

template <int Channels, int Width, int Height> struct Tile {
    static constexpr int CHANNELS = Channels, WIDTH = Width, HEIGHT = Height, EACH = Channels * Width * Height / THREADS;
    u32 width, height; // as far as the arrays go

    // Calls work(i, channel, x, y) for the thread's elements.
    template <bool RunsDown, class F> INLINE void each(F work) const {
        constexpr u32 FAST = RunsDown ? Height : Width;
#pragma unroll
        for (u32 i = 0; i < EACH; i++) {
            const u32 element = i * THREADS + threadIdx.x % THREADS, fast = element / Channels % FAST, slow = element / Channels / FAST;
            const u32 x = RunsDown ? slow : fast, y = RunsDown ? fast : slow;
            if (x < width && y < height) work(i, element % Channels, x, y);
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
        INLINE T &at(u32 channel, u32 x, u32 y) const { return *(T *)(corner + channel * view.strides[0] + x * view.strides[1] + y * view.strides[2]); }

        INLINE void move(int axis, i64 index) { corner += index * view.strides[axis]; }
        INLINE void fetch(const Tile &tile) {
            tile.template each<RunsDown>([&](int i, u32 channel, u32 x, u32 y) { held[i] = at(channel, x, y); });
        }
        INLINE void stage(const Tile &tile) const {
            if constexpr (RunsDown) tile.template each<true>([&](int i, u32 channel, u32 x, u32 y) { staged(channel, x, y) = held[i]; });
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
};

// A function of its own, since NVRTC does not expand the pack of one lambda inside another.
template <class Expression, bool Saturates, class Tile, class Element, class Out, class... Shares>
INLINE void evaluate_tile(const Work &work, Out out, Shares... shares) {
    Tile tile;
    work.shape.split(blockIdx.x, [&](int axis, i64 index) {
        if (axis == 1) index *= Tile::WIDTH, tile.width = min(work.width - index, (i64)Tile::WIDTH);
        if (axis == 2) index *= Tile::HEIGHT, tile.height = min(work.height - index, (i64)Tile::HEIGHT);
        out.move(axis, index), (shares.move(axis, index), ...);
    });
    follow_previous_kernel();
    (shares.fetch(tile), ...), (shares.stage(tile), ...);
    __syncthreads();
    tile.template each<false>([&](int i, u32 channel, u32 x, u32 y) {
        out.at(channel, x, y) = convert_any<Element, Saturates>(Expression::of(shares.get(i, channel, x, y)...));
    });
}

// The kernel, which map.rs writes, is a call of this.
template <class Expression, bool Saturates, class Tile, class Destination, class... Operands>
INLINE void evaluate_all(const Work &work, const Destination &destination, const Operands &...operands) {
    evaluate_tile<Expression, Saturates, Tile, typename Destination::Element>(work, destination.template share<Tile>(), operands.template share<Tile>()...);
}
