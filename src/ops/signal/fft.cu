// Makes a half spectrum that of a real signal, which cuFFT requires. It touches only the first element of each row, and
// the last if the signal's length is even. Each of those must be the conjugate of its mirror image across the rows.
constexpr int THREADS = 256;

struct HalfSpectra {
    i64 length, middle, last; // of a signal, fastest first
    i64 rows;                 // of all the signals
};

template <class T> __global__ void __launch_bounds__(THREADS) make_hermitian(T *spectra, PARAMETER HalfSpectra all) {
    const i64 row = (i64)blockIdx.x * THREADS + threadIdx.x, width = all.length / 2 + 1;
    const i64 y = row % all.middle, z = row / all.middle % all.last;
    const i64 mirror = row + (all.middle - y) % all.middle - y + ((all.last - z) % all.last - z) * all.middle;
    follow_previous_kernel();
    if (row >= all.rows || mirror < row) return;
    for (int end = 0; end < 2 - all.length % 2; end++) {
        T &own = spectra[row * width + end * (width - 1)], &other = spectra[mirror * width + end * (width - 1)];
        const T mean = mirror == row ? T(own.re) : own / 2 + conj(other) / 2;
        other = conj(mean), own = mean;
    }
}
