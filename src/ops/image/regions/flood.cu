// Picks the parts of a mask that hold a seed, or that touch the border. The forest says which runs are joined to one, so
// the time hardly depends on how far a part winds.
INLINE u32 pixels_inside(const WordPosition &place, int width) { return ~0u >> max(32 * (place.across + 1) - width, 0); }

// `flip` is 0 or all ones.
template <class T> __global__ void __launch_bounds__(THREADS) pack_mask(PARAMETER Forest forest, PARAMETER Image mask, u32 *bits, u32 flip) {
    follow_previous_kernel();
    const WordPosition place(forest);
    if (place.is_inside) bits[place.word] = (read_word<T>(mask, place) ^ flip) & pixels_inside(place, mask.width);
}

__global__ void __launch_bounds__(THREADS) paint_seeded(PARAMETER Forest forest, PARAMETER Image result, int keeps_seeded, u32 flip) {
    follow_previous_kernel();
    const WordPosition place(forest);
    if (!place.is_inside) return;
    u32 bits = flip, rest = forest.bits[place.word];
    for (int run = 0; rest; run++, rest &= ~first_run(rest)) {
        // Nothing changes the forest now, so these reads can come from the L1.
        int node = place.word * RUNS + run;
        while (node != SEEDED && forest.parents[node] != node) node = forest.parents[node];
        if ((node == SEEDED) == keeps_seeded) bits ^= first_run(rest);
    }

    const int left = place.across * 32;
    u8 *to = &result.at<u8>(left, place.y, 0);
    if (result.pixel_stride == 1 && (u64)to % 16 == 0 && left + 32 <= result.width) {
        Packed<u8, 32> bytes;
#pragma unroll
        for (int w = 0; w < 8; w++) bytes.words[w] = (bits >> 4 * w & 15) * 0x204081 & 0x01010101;
        return bytes.write(to);
    }
    for (int i = 0; i < min(result.width - left, 32); i++) to[i * result.pixel_stride] = bits >> i & 1;
}
