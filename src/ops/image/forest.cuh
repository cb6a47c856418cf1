// A mask's connected parts, by union-find over runs. The mask becomes a bit a pixel; a thread owns one 32-pixel word,
// and each of its at most 16 runs is a node. Nodes are numbered in scan order, and a set's root is its lowest.
constexpr int THREADS = 256, TILE_WORDS = 8, TILE_ROWS = 32, RUNS = 16;
// The root of every set that has a seed. It has no parent to read, so a large set's threads do not queue for one address.
constexpr int SEEDED = -1;

struct Forest {
    u32 *bits;
    int *parents;
    u32 *roots;       // for each word: which runs are roots, and above those 16 bits the roots before it in its group
    int *group_roots; // for each group of THREADS words: its roots, and after the scan those of all earlier groups
    int words_across, rows, joins_corners, unused;
};

INLINE u32 run_starts(u32 bits) { return bits & ~(bits << 1); }
INLINE int run_at(u32 bits, int bit) { return __popc(run_starts(bits) << (31 - bit)) - 1; }
INLINE u32 first_run(u32 bits) { return bits & ~(bits + (bits & -bits)); }

// Other threads change parents meanwhile, but only ever to a lower node of the same set.
template <bool IsShared> struct Sets {
    // The nodes of one word. In shared memory one is left unused, which spreads the words over all the banks.
    static constexpr int PITCH = RUNS + IsShared;
    int *parents;

    INLINE int parent_of(int node) const { return node == SEEDED ? node : IsShared ? atomicMin(parents + node, node) : ((volatile int *)parents)[node]; }
    INLINE int root_of(int node) const {
        for (int parent = parent_of(node); parent != node;) {
            const int grandparent = parent_of(parent);
            if (grandparent != parent) atomicMin(parents + node, grandparent);
            node = parent, parent = grandparent;
        }
        return node;
    }
    INLINE void join(int a, int b) const {
        for (a = root_of(a), b = root_of(b); a != b;) {
            const int high = max(a, b), low = min(a, b), seen = atomicCAS(parents + high, high, low);
            a = seen == high ? low : root_of(seen), b = low;
        }
    }

    // Calls link(node, other) for a word's runs and those that they touch, to the left and above. neighbour(dx, dy) gives
    // another word's bits, or 0. Only the pixels in `upward` are linked to the word straight above.
    template <class F, class G> static INLINE void each_link(int word, u32 bits, u32 upward, int words_across, bool joins_corners, F neighbour, G link) {
        const auto link_pixels = [&](int bit, int dx, int dy, u32 other, int other_bit) {
            link(word * PITCH + run_at(bits, bit), (word + dy * words_across + dx) * PITCH + run_at(other, other_bit));
        };
        if (bits == 0) return;
        const u32 above = neighbour(0, -1), diagonal = joins_corners ? bits & ~above & upward : 0;
        u32 straight = run_starts(bits & above) & upward, up_left = diagonal & above << 1 & ~(bits << 1), up_right = diagonal & above >> 1 & ~(bits >> 1);
#pragma unroll 1
        while (straight | up_left | up_right) {
            const int shift = straight ? 0 : up_left ? -1 : 1, bit = __ffs(straight ? straight : up_left ? up_left : up_right) - 1;
            link_pixels(bit, 0, -1, above, bit + shift);
            straight &= straight - (shift == 0), up_left &= up_left - (shift < 0), up_right &= up_right - (shift > 0);
        }
#pragma unroll 1
        for (int side = 0; side < (joins_corners ? 3 : 1); side++) {
            const int dx = side < 2 ? -1 : 1, dy = side ? -1 : 0, bit = side < 2 ? 0 : 31;
            const u32 other = bits >> bit & 1 ? neighbour(dx, dy) : 0;
            if (other >> (31 - bit) & 1) link_pixels(bit, dx, dy, other, 31 - bit);
        }
    }
};

// A thread's word, in its tile and in the image.
struct WordPosition {
    int column, row, across, y, word;
    bool is_inside;

    INLINE WordPosition(const Forest &forest) : WordPosition(forest, threadIdx.x % TILE_WORDS, threadIdx.x / TILE_WORDS) {}
    INLINE WordPosition(const Forest &forest, int column, int row)
        : column(column), row(row), across(blockIdx.x * TILE_WORDS + column), y(blockIdx.y * TILE_ROWS + row),
          word(y * forest.words_across + across), is_inside(across < forest.words_across && y < forest.rows) {}
    INLINE bool shares_tile_with(int dx, int dy) const { return (u32)(column + dx) < TILE_WORDS && row + dy >= 0; }
};

// Which of the word's pixels are not zero.
template <class T> INLINE u32 read_word(const Image &mask, const WordPosition &place) {
    const int left = place.across * 32;
    u32 bits = 0;
    if (place.is_inside && mask.pixel_stride == sizeof(T) && left + 32 <= mask.width) {
#pragma unroll
        for (int first = 0; first < 32; first += CHUNK<T>) {
            const auto pixels = load_run<T, CHUNK<T>>(mask.data + place.y * mask.row_stride, left + first, mask.width);
#pragma unroll
            for (int i = 0; i < CHUNK<T>; i++) bits |= (u32)(pixels[i] != 0) << (first + i);
        }
    } else if (place.is_inside) {
#pragma unroll 16
        for (int i = 0; i < 32; i++) bits |= (u32)(left + i < mask.width && mask.at<T>(left + i, place.y, 0) != 0) << i;
    }
    return bits;
}
