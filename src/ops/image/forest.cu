// Joins a forest's runs. The latency of following parents bounds it, which is why a block first joins its own tile, of
// 8 words by 32 rows, in shared memory.

// The whole of each run that has one of the seeds. A carry runs from a seed to the end of its run.
INLINE u32 runs_that_hold(u32 bits, u32 seeds) {
    const auto from_seeds_on = [](u32 bits, u32 seeds) { return (bits & ~(bits + seeds)) | seeds; };
    return from_seeds_on(bits, bits & seeds) | __brev(from_seeds_on(__brev(bits), __brev(bits & seeds)));
}

template <bool HasSeeds> INLINE void join_tile(const Forest &forest, const WordPosition &place, u32 bits, u32 seeds) {
    constexpr int PITCH = Sets<true>::PITCH, SPREADING_ROUNDS = 8;
    __shared__ u32 tile[THREADS], seeded[HasSeeds ? THREADS : 1];
    __shared__ int parents[THREADS * PITCH];
    const int runs = __popc(run_starts(bits)), first = threadIdx.x * PITCH;
    const auto word_in = [&](const u32 *words, int dx, int dy) { return place.shares_tile_with(dx, dy) ? words[threadIdx.x + dy * TILE_WORDS + dx] : 0; };
    const auto neighbour = [&](int dx, int dy) { return word_in(tile, dx, dy); };
    const auto reach_of = [&](u32 pixels) { return forest.joins_corners ? pixels | pixels << 1 | pixels >> 1 : pixels; };
    tile[threadIdx.x] = bits;

    // Seeds first spread a few pixels, a whole word at a time. That settles most of Canny's edges with no join at all.
    if constexpr (HasSeeds) {
        seeded[threadIdx.x] = seeds = runs_that_hold(bits, seeds);
        for (u32 round = 0, gained = seeds; __syncthreads_or(gained != 0) && round < SPREADING_ROUNDS; round++) {
            const u32 below = place.row + 1 < TILE_ROWS ? word_in(seeded, 0, 1) : 0;
            gained = runs_that_hold(bits & ~seeds, reach_of(word_in(seeded, 0, -1) | below) | word_in(seeded, -1, 0) >> 31 | word_in(seeded, 1, 0) << 31);
            __syncthreads();
            seeded[threadIdx.x] = seeds |= gained;
        }
    } else __syncthreads();

    // Most other runs touch at most one above them, and can take that as their parent with no atomic operation.
    const u32 above = neighbour(0, -1);
    u32 unjoined = HasSeeds ? runs_that_hold(seeds, reach_of(above & ~word_in(seeded, 0, -1))) : 0, rest = bits;
    for (int node = first; rest; node++) {
        const u32 pixels = first_run(rest), touched = run_starts(above & reach_of(pixels));
        parents[node] = pixels & seeds ? SEEDED : touched ? first - TILE_WORDS * PITCH + run_at(above, __ffs(touched) - 1) : node;
        unjoined |= touched & (touched - 1) ? pixels & ~seeds : 0, rest &= ~pixels;
    }
    __syncthreads();
    const Sets<true> sets{parents};
    sets.each_link(threadIdx.x, bits, unjoined, TILE_WORDS, forest.joins_corners, neighbour, [&](int a, int b) { sets.join(a, b); });
    __syncthreads();

    if (place.is_inside) forest.bits[place.word] = bits;
    const int corner = place.word - place.row * forest.words_across - place.column;
    for (int run = 0; run < runs; run++) {
        const int root = sets.root_of(first + run);
        const u32 owner = (u32)root / PITCH;
        forest.parents[place.word * RUNS + run] = root == SEEDED ? root : (corner + owner / TILE_WORDS * forest.words_across + owner % TILE_WORDS) * RUNS + root - owner * PITCH;
    }
}

template <class T> __global__ void __launch_bounds__(THREADS) join_within_tiles(PARAMETER Forest forest, PARAMETER Image mask) {
    follow_previous_kernel();
    const WordPosition place(forest);
    join_tile<false>(forest, place, read_word<T>(mask, place), 0);
}

// For a forest that has its bits already. With no seeds, they are the pixels on the border.
__global__ void __launch_bounds__(THREADS) join_seeded_within_tiles(PARAMETER Forest forest, const u32 *seeds, int width) {
    follow_previous_kernel();
    const WordPosition place(forest);
    const u32 ends = (place.across == 0) | (u32)(place.across == forest.words_across - 1) << (width - 1) % 32;
    const u32 border = place.y == 0 || place.y == forest.rows - 1 ? ~0u : ends;
    join_tile<true>(forest, place, place.is_inside ? forest.bits[place.word] : 0, seeds && place.is_inside ? seeds[place.word] : border);
}

// Calls link(node, other) where a tile's runs touch those of earlier tiles. A thread takes one pixel of the top row, and
// some take one on a side as well, so that no thread has a long series of joins.
template <class F> INLINE void each_link_across_tiles(const Forest &forest, F link) {
#pragma unroll 1
    for (int cell = threadIdx.x; cell < THREADS + 2 * (TILE_ROWS - 1); cell += THREADS) {
        const int x = cell < THREADS ? cell : cell % 2 * (THREADS - 1), bit = x % 32;
        const WordPosition place(forest, x / 32, cell < THREADS ? 0 : 1 + (cell - THREADS) / 2);
        const auto neighbour = [&](int dx, int dy) {
            const bool exists = (u32)(place.across + dx) < forest.words_across && place.y + dy >= 0, is_next = dx == 0 || bit == (dx < 0 ? 0 : 31);
            return exists && is_next && !place.shares_tile_with(dx, dy) ? forest.bits[place.word + dy * forest.words_across + dx] : 0;
        };
        if (place.is_inside) Sets<false>::each_link(place.word, forest.bits[place.word], 1u << bit, forest.words_across, forest.joins_corners, neighbour, link);
    }
}

__global__ void __launch_bounds__(THREADS) join_across_tiles(PARAMETER Forest forest) {
    follow_previous_kernel();
    const Sets<false> sets{forest.parents};
    each_link_across_tiles(forest, [&](int a, int b) { sets.join(sets.parent_of(a), sets.parent_of(b)); });
}

// Points the roots of the tiles at those of their sets, so that each run is then about two steps from its root.
__global__ void __launch_bounds__(THREADS) shorten_paths(PARAMETER Forest forest) {
    follow_previous_kernel();
    const Sets<false> sets{forest.parents};
    each_link_across_tiles(forest, [&](int a, int b) {
        const int nodes[] = {sets.parent_of(a), sets.parent_of(b), a, b}, root = sets.root_of(nodes[0]);
        for (int node : nodes)
            if (node != root) atomicMin(forest.parents + node, root);
    });
}
