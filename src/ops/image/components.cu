// Connected components, by union-find over runs. The mask becomes a bit a pixel; a thread owns one 32-pixel word, and
// each of its at most 16 runs is a node. Nodes are numbered in scan order and a set's root is its lowest, so labels,
// which are the roots' ranks, do not depend on timing. The latency of following parents bounds it, which is why a
// block first joins its own tile, of 8 words by 32 rows, in shared memory. x and y are those of the scan here.
constexpr int THREADS = 256, TILE_WORDS = 8, TILE_ROWS = 32, RUNS = 16;

struct Forest {
    u32 *bits;
    int *parents;
    u32 *roots;       // for each word: which runs are roots, and above those 16 bits the roots before it in its group
    int *group_roots; // for each group of THREADS words: its roots, and after the scan those of all earlier groups
    int words_across, rows, joins_corners, unused;
};

// Everything grows from zero, so that a fill can prepare it: the lowest coordinates are kept inverted.
template <class Sum> struct Measures {
    Sum sum_x, sum_y;
    u32 area, inverted_left, inverted_top, right, bottom;

    template <class Other> INLINE void add(const Measures<Other> &other) {
        atomicAdd(&sum_x, (Sum)other.sum_x), atomicAdd(&sum_y, (Sum)other.sum_y), atomicAdd(&area, other.area);
        atomicMax(&inverted_left, other.inverted_left), atomicMax(&inverted_top, other.inverted_top);
        atomicMax(&right, other.right), atomicMax(&bottom, other.bottom);
    }
};

INLINE u32 run_starts(u32 bits) { return bits & ~(bits << 1); }
INLINE int run_at(u32 bits, int bit) { return __popc(run_starts(bits) << (31 - bit)) - 1; }

// Other threads change parents meanwhile, but only ever to a lower node of the same set.
template <bool IsShared> struct Sets {
    int *parents;

    INLINE int parent_of(int node) const { return IsShared ? atomicMin(parents + node, node) : ((volatile int *)parents)[node]; }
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

    // Joins a word's runs with those to its left and above. neighbour(dx, dy) gives another word's bits, or 0.
    template <class F> INLINE void join_neighbours(int word, u32 bits, int words_across, bool joins_corners, F neighbour) const {
        const auto link = [&](int bit, int dx, int dy, u32 other, int other_bit) {
            join(word * RUNS + run_at(bits, bit), (word + dy * words_across + dx) * RUNS + run_at(other, other_bit));
        };
        if (bits == 0) return;
        const u32 above = neighbour(0, -1), diagonal = joins_corners ? bits & ~above : 0;
        u32 straight = run_starts(bits & above), up_left = diagonal & above << 1 & ~(bits << 1), up_right = diagonal & above >> 1 & ~(bits >> 1);
#pragma unroll 1
        while (straight | up_left | up_right) {
            u32 &kind = straight ? straight : up_left ? up_left : up_right;
            const int bit = __ffs(kind) - 1;
            link(bit, 0, -1, above, bit + (straight ? 0 : up_left ? -1 : 1));
            kind &= kind - 1;
        }
#pragma unroll 1
        for (int side = 0; side < (joins_corners ? 3 : 1); side++) {
            const int dx = side < 2 ? -1 : 1, dy = side ? -1 : 0, bit = side < 2 ? 0 : 31;
            const u32 other = bits >> bit & 1 ? neighbour(dx, dy) : 0;
            if (other >> (31 - bit) & 1) link(bit, dx, dy, other, 31 - bit);
        }
    }
};

// A thread's word, in its tile and in the image.
struct WordPosition {
    int column, row, across, y, word;
    bool is_inside;

    INLINE WordPosition(const Forest &forest)
        : column(threadIdx.x % TILE_WORDS), row(threadIdx.x / TILE_WORDS), across(blockIdx.x * TILE_WORDS + column), y(blockIdx.y * TILE_ROWS + row),
          word(y * forest.words_across + across), is_inside(across < forest.words_across && y < forest.rows) {}
    INLINE bool shares_tile_with(int dx, int dy) const { return (u32)(column + dx) < TILE_WORDS && row + dy >= 0; }
};

template <class T> __global__ void __launch_bounds__(THREADS) join_within_tiles(PARAMETER Forest forest, PARAMETER Image mask) {
    __shared__ u32 tile[THREADS];
    __shared__ int parents[THREADS * RUNS];
    follow_previous_kernel();
    const WordPosition place(forest);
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
    const int runs = __popc(run_starts(bits)), first = threadIdx.x * RUNS;
    tile[threadIdx.x] = bits;
    for (int node = first; node < first + runs; node++) parents[node] = node;
    __syncthreads();
    const Sets<true> sets{parents};
    sets.join_neighbours(threadIdx.x, bits, TILE_WORDS, forest.joins_corners,
                         [&](int dx, int dy) { return place.shares_tile_with(dx, dy) ? tile[threadIdx.x + dy * TILE_WORDS + dx] : 0; });
    __syncthreads();

    if (place.is_inside) forest.bits[place.word] = bits;
    const int corner = place.word - place.row * forest.words_across - place.column;
    for (int run = 0; run < runs; run++) {
        const int root = sets.root_of(first + run), owner = root / RUNS;
        forest.parents[place.word * RUNS + run] = (corner + owner / TILE_WORDS * forest.words_across + owner % TILE_WORDS) * RUNS + root % RUNS;
    }
}

__global__ void __launch_bounds__(THREADS) join_across_tiles(PARAMETER Forest forest) {
    follow_previous_kernel();
    const WordPosition place(forest);
    if (!place.is_inside || (place.shares_tile_with(-1, -1) && place.shares_tile_with(1, -1))) return;
    Sets<false>{forest.parents}.join_neighbours(place.word, forest.bits[place.word], forest.words_across, forest.joins_corners, [&](int dx, int dy) {
        const bool exists = (u32)(place.across + dx) < forest.words_across && place.y + dy >= 0;
        return exists && !place.shares_tile_with(dx, dy) ? forest.bits[place.word + dy * forest.words_across + dx] : 0;
    });
}

__global__ void __launch_bounds__(THREADS) find_roots(PARAMETER Forest forest) {
    follow_previous_kernel();
    const int word = blockIdx.x * THREADS + threadIdx.x;
    const bool is_inside = word < forest.words_across * forest.rows;
    const int runs = is_inside ? __popc(run_starts(forest.bits[word])) : 0;
    u32 roots = 0;
    for (int run = 0; run < runs; run++) roots |= (u32)(forest.parents[word * RUNS + run] == word * RUNS + run) << run;
    int total;
    const int before = sum_before<THREADS>(__popc(roots), total);
    if (is_inside) forest.roots[word] = before << RUNS | roots;
    if (threadIdx.x == 0) forest.group_roots[blockIdx.x] = total;
}

// One block.
__global__ void __launch_bounds__(THREADS) count_roots(PARAMETER Forest forest, int *count) {
    follow_previous_kernel();
    const int groups = (forest.words_across * forest.rows + THREADS - 1) / THREADS, share = (groups + THREADS - 1) / THREADS;
    const int first = threadIdx.x * share, end = min(first + share, groups);
    int roots = 0, total;
    for (int group = first; group < end; group++) roots += forest.group_roots[group];
    roots = sum_before<THREADS>(roots, total);
    for (int group = first; group < end; group++) {
        const int own = forest.group_roots[group];
        forest.group_roots[group] = roots, roots += own;
    }
    if (threadIdx.x == 0) *count = total;
}

// Writes the labels, if they have an address, and measures the first `capacity` components. A block gathers the
// measures in a small cache first, so that a large component costs one round of global atomics a tile and not a run.
__global__ void __launch_bounds__(THREADS) label_and_measure(PARAMETER Forest forest, PARAMETER Image labels, Measures<u64> *measures, int capacity) {
    constexpr int CACHED = 512, PITCH = RUNS + 1;
    __shared__ u32 tile[THREADS];
    __shared__ int run_labels[THREADS * PITCH], cached_labels[CACHED];
    __shared__ Measures<u32> cache[CACHED];
    for (int slot = threadIdx.x; slot < CACHED; slot += THREADS) cached_labels[slot] = 0, cache[slot] = {};
    __syncthreads();
    follow_previous_kernel();

    const WordPosition place(forest);
    const u32 bits = tile[threadIdx.x] = place.is_inside ? forest.bits[place.word] : 0;
    Measures<u32> pending{};
    int pending_label = 0;
    const auto flush = [&] {
        if (pending_label == 0 || pending_label > capacity) return;
        const int slot = pending_label * 2654435761u >> 23, owner = atomicCAS(cached_labels + slot, 0, pending_label);
        if (owner == 0 || owner == pending_label) cache[slot].add(pending);
        else measures[pending_label - 1].add(pending);
    };
    int run = 0;
    for (u32 starts = run_starts(bits), ends = bits & ~(bits >> 1); starts; starts &= starts - 1, ends &= ends - 1, run++) {
        const int root = Sets<false>{forest.parents}.root_of(place.word * RUNS + run), owner = root / RUNS;
        const u32 roots = forest.roots[owner], left = place.across * 32 + __ffs(starts) - 1, right = place.across * 32 + __ffs(ends) - 1;
        const int label = 1 + forest.group_roots[owner / THREADS] + (roots >> RUNS) + __popc(roots & ((1 << root % RUNS) - 1));
        run_labels[threadIdx.x * PITCH + run] = label;
        if (label != pending_label) flush(), pending_label = label, pending = {0, 0, 0, ~left, ~(u32)place.y, 0, (u32)place.y};
        const u32 length = right - left + 1;
        pending.area += length, pending.sum_x += (left + right) * length / 2, pending.sum_y += place.y * length, pending.right = right;
    }
    flush();
    __syncthreads();
    for (int slot = threadIdx.x; slot < CACHED; slot += THREADS)
        if (cached_labels[slot]) measures[cached_labels[slot] - 1].add(cache[slot]);
    if (!labels.data) return;

    // Neighbouring threads write neighbouring addresses, whichever way the labels lie.
    const bool runs_down = llabs(labels.row_stride) < llabs(labels.pixel_stride);
    const int left = blockIdx.x * TILE_WORDS * 32, top = blockIdx.y * TILE_ROWS, dx = runs_down ? THREADS / TILE_ROWS : 0, dy = !runs_down;
    int x = runs_down ? threadIdx.x / TILE_ROWS : threadIdx.x, y = runs_down ? threadIdx.x % TILE_ROWS : 0;
    char *to = (char *)&labels.at<int>(left + x, top + y, 0);
#pragma unroll 4
    for (int turn = 0; turn < 32; turn++, x += dx, y += dy, to += dx * labels.pixel_stride + dy * labels.row_stride) {
        const int owner = y * TILE_WORDS + x / 32;
        const int label = tile[owner] >> x % 32 & 1 ? run_labels[owner * PITCH + run_at(tile[owner], x % 32)] : 0;
        if (left + x < labels.width && top + y < labels.height) *(int *)to = label;
    }
}

// Each row of `table` becomes a keel_blob, or zeros if there is no such component.
__global__ void __launch_bounds__(THREADS) tabulate(const Measures<u64> *measures, PARAMETER Image table, int scans_columns) {
    follow_previous_kernel();
    const int row = blockIdx.x * THREADS + threadIdx.x;
    if (row >= table.height) return;
    const Measures<u64> m = measures[row];
    const auto put_pair = [&](int column, f64 x, f64 y) {
        table.at<f64>(column + scans_columns, row, 0) = m.area ? x : 0, table.at<f64>(column + 1 - scans_columns, row, 0) = m.area ? y : 0;
    };
    table.at<f64>(0, row, 0) = m.area;
    put_pair(1, ~m.inverted_left, ~m.inverted_top);
    put_pair(3, m.right - ~m.inverted_left + 1, m.bottom - ~m.inverted_top + 1);
    put_pair(5, (f64)m.sum_x / m.area, (f64)m.sum_y / m.area);
}
