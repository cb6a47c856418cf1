// Medians of large windows, bound by integer arithmetic. A median is found a bit at a time, from the highest: count the
// candidates that have a 0 there, keep those on the median's side, and go on. The tile is held as planes of bits, so one
// instruction serves a whole row of the window, or several. The cost grows with the window's side, whatever the pixels.
constexpr int THREADS = 256, TILE_WIDTH = 64, TILE_WORDS = TILE_WIDTH / 32 + 1;

// Unsigned integers that sort as the pixels do.
template <class T> struct Keys {
    typedef Either<sizeof(T) == 1, u8, Either<sizeof(T) == 2, u16, Either<sizeof(T) == 4, u32, u64>>> Key;
    static constexpr int BITS = 8 * sizeof(T);
    static constexpr Key SIGN = (Key)1 << (BITS - 1);

    static INLINE Key flips(bool is_negative) {
        if constexpr (is_real<T>) return is_negative ? ~(Key)0 : SIGN;
        else return is_signed<T> ? SIGN : 0;
    }
    static INLINE Key of(T pixel) { return bit_cast<Key>(pixel) ^ flips(bit_cast<Key>(pixel) & SIGN); }
    static INLINE T pixel(Key key) { return bit_cast<T>((Key)(key ^ flips(!(key & SIGN)))); }
};

// Bit i of lane j becomes bit j of lane i.
INLINE u32 transpose_in_warp(u32 word) {
#pragma unroll
    for (u32 apart = 16, lower = 0xffff; apart; apart /= 2, lower ^= lower << apart) {
        const u32 other = __shfl_xor_sync(~0u, word, apart);
        word = threadIdx.x & apart ? (word & ~lower) | (other >> apart & lower) : (word & lower) | (other << apart & ~lower);
    }
    return word;
}

template <class T, int K> __global__ void __launch_bounds__(THREADS, 2) median_by_bits(PARAMETER Image source, PARAMETER Image destination, PARAMETER Border<T> border) {
    typedef Keys<T> Order;
    constexpr int BITS = Order::BITS, HEIGHT = BITS == 64 ? 32 : 64, ROWS_AT_ONCE = larger(32 / BITS, 1), ROWS = round_up(HEIGHT + K - 1, ROWS_AT_ONCE);
    // A word of candidates holds IN_WORD rows of the window. A thread makes R results, one above the other.
    constexpr int IN_WORD = smaller(32 / K, K), WORDS = (K + IN_WORD - 1) / IN_WORD, R = WORDS <= 8 ? 8 : WORDS <= 21 ? 4 : 2;
    __shared__ u32 planes[TILE_WORDS][ROWS * BITS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, left = blockIdx.x * TILE_WIDTH, top = blockIdx.y * HEIGHT;
    follow_previous_kernel();

#pragma unroll 1
    for (int row = warp * ROWS_AT_ONCE; row < ROWS; row += THREADS / 32 * ROWS_AT_ONCE) {
        Either<BITS == 64, u64, u32> keys[TILE_WORDS] = {};
#pragma unroll
        for (int i = 0; i < ROWS_AT_ONCE; i++)
#pragma unroll
            for (int word = 0; word < TILE_WORDS; word++)
                keys[word] |= Order::of(border.read(source, left + 32 * word + lane - K / 2, top + row + i - K / 2, blockIdx.z)) * (1u << i * BITS);
#pragma unroll
        for (int word = 0; word < TILE_WORDS; word++)
#pragma unroll
            for (int bit = 0; bit < BITS; bit += 32) planes[word][row * BITS + bit + lane] = transpose_in_warp(keys[word] >> bit);
    }
    __syncthreads();

    const int word = warp % (TILE_WIDTH / 32), x = left + 32 * word + lane;
#pragma unroll 1
    for (int y = warp / (TILE_WIDTH / 32) * R; y < HEIGHT && top + y < source.height && x < source.width; y += THREADS / TILE_WIDTH * R) {
        u32 candidates[R][WORDS];
        int ranks[R];
        typename Order::Key keys[R] = {};
#pragma unroll
        for (int r = 0; r < R; r++) {
            ranks[r] = K * K / 2;
#pragma unroll
            for (int w = 0; w < WORDS; w++) candidates[r][w] = ~0u >> (32 - K * smaller(IN_WORD, K - w * IN_WORD));
        }
#pragma unroll 1
        for (int bit = BITS - 1; bit >= 0; bit--) {
            u32 ones[R + K] = {}; // from each row on, as candidates are laid out
#pragma unroll
            for (int row = R + K - 2; row >= 0; row--) {
                ones[row] = __funnelshift_r(planes[word][(y + row) * BITS + bit], planes[word + 1][(y + row) * BITS + bit], lane);
                if (IN_WORD > 1) ones[row] = (ones[row] & ((1u << K) - 1)) + ones[row + 1] * (1u << K);
            }
#pragma unroll
            for (int r = 0; r < R; r++) {
                int zeros = 0;
#pragma unroll
                for (int w = 0; w < WORDS; w++) zeros += __popc(candidates[r][w] & ~ones[r + w * IN_WORD]);
                const u32 is_zero = (ranks[r] - zeros) >> 31; // in every bit
                ranks[r] -= zeros & ~is_zero, keys[r] = 2 * keys[r] + 1 + (int)is_zero;
#pragma unroll
                for (int w = 0; w < WORDS; w++) candidates[r][w] &= ones[r + w * IN_WORD] ^ is_zero;
            }
        }
#pragma unroll
        for (int r = 0; r < R; r++)
            if (top + y + r < source.height) destination.at<T>(x, top + y + r, blockIdx.z) = Order::pixel(keys[r]);
    }
}
