// What goes round a library's factorisation, or takes its place for small matrices. Every array is a gapless stack of column-major
// matrices or of vectors, and a thread has one element or one row.
constexpr int THREADS = 256;

struct Stack {
    i64 count, rows, columns;
};

INLINE i64 thread_number() {
    follow_previous_kernel();
    return (i64)blockIdx.x * THREADS + threadIdx.x;
}

// The second stack may be null.
__global__ void __launch_bounds__(THREADS) list_matrices(i64 count, char *a, i64 a_bytes, char *b, i64 b_bytes, char **list) {
    const i64 at = thread_number();
    if (at >= count) return;
    list[at] = a + at * a_bytes;
    if (b) list[count + at] = b + at * b_bytes;
}

// The row of the matrix that LAPACK's exchanges have brought to each row of the factors.
__global__ void __launch_bounds__(THREADS) trace_rows(PARAMETER Stack stack, const i32 *pivots, i64 *rows) {
    const i64 at = thread_number(), exchanges = min(stack.rows, stack.columns);
    if (at >= stack.count * stack.rows) return;
    pivots += at / stack.rows * exchanges;
    i32 row = at % stack.rows;
    for (i32 first = min((i64)row, exchanges - 1); first >= 0; first--) {
        const i32 second = pivots[first] - 1;
        row = row == first ? second : row == second ? first : row;
    }
    rows[at] = row;
}

// U's diagonal, negated where rows were exchanged.
template <class T> __global__ void __launch_bounds__(THREADS) sign_diagonal(PARAMETER Stack stack, const T *factors, const i32 *pivots, T *diagonal) {
    const i64 at = thread_number(), row = at % stack.rows;
    if (at >= stack.count * stack.rows) return;
    const T value = factors[at * stack.rows + row];
    diagonal[at] = pivots[at] == row + 1 ? value : -value;
}

// Complex eigenvectors, from LAPACK's real and imaginary columns.
template <class R> __global__ void __launch_bounds__(THREADS) unpack_eigenvectors(PARAMETER Stack stack, const complex<R> *values, const R *packed, complex<R> *vectors) {
    const i64 at = thread_number(), side = stack.rows, column = at / side % side;
    if (at >= stack.count * side * side) return;
    const R imaginary = values[at / side].im;
    if (imaginary > 0 && column + 1 < side) vectors[at] = {packed[at], packed[at + side]};
    else if (imaginary < 0 && column > 0) vectors[at] = {packed[at - side], -packed[at]};
    else vectors[at] = packed[at];
}

// A solve is judged by probes: problems with the same matrix whose solutions are known. An element of such a solution
// is this number over its column's largest element, so that the unknowns' units do not matter.
constexpr int PROBES = 3;
constexpr int ILL_CONDITIONED = 1, SINGULAR = 2;

// From 0.5 to 1 in size, and of either sign.
template <class R> INLINE R probe_value(u32 column, int probe) {
    u32 bits = (column * PROBES + probe + 1) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    const R size = R(0.5) + (bits >> 1) * R(0x1p-32);
    return bits >> 16 & 1 ? size : -size;
}

// The probes' right sides go after the first `given` columns of `sides`. Each of a row's `Slices` threads sums some columns.
template <class T, class R, int Slices>
__global__ void __launch_bounds__(THREADS) pose_probes(PARAMETER Stack stack, const T *matrices, const R *largest, T *sides, i64 given, i32 *statuses) {
    constexpr int ROWS = THREADS / Slices;
    __shared__ T parts[PROBES][THREADS];
    follow_previous_kernel();
    const i64 at = (i64)blockIdx.x * ROWS + threadIdx.x % ROWS, matrix = at / stack.rows, row = at % stack.rows;
    T sums[PROBES] = {};
#pragma unroll 4
    for (i64 column = threadIdx.x / ROWS; column < stack.columns && matrix < stack.count; column += Slices) {
        const T value = matrices[(matrix * stack.columns + column) * stack.rows + row] / largest[matrix * stack.columns + column];
#pragma unroll
        for (int probe = 0; probe < PROBES; probe++) sums[probe] = sums[probe] + value * probe_value<R>(column, probe);
    }
    if constexpr (Slices > 1) {
#pragma unroll
        for (int probe = 0; probe < PROBES; probe++) parts[probe][threadIdx.x] = sums[probe];
        __syncthreads();
    }
    if (threadIdx.x >= ROWS || matrix >= stack.count) return;
    if (row == 0) statuses[matrix] = 0;
#pragma unroll
    for (int probe = 0; probe < PROBES; probe++) {
        for (int slice = 1; slice < Slices; slice++) sums[probe] = sums[probe] + parts[probe][slice * ROWS + threadIdx.x];
        sides[(matrix * (given + PROBES) + given + probe) * stack.rows + row] = sums[probe];
    }
}

template <class T> INLINE auto size_of(T value) { return fabs(real(value)) + fabs(imag(value)); }

// LAPACK's getrf, by one thread or by one block for each square matrix. cuBLAS's batched one gives wrong factors after a
// pivot of 0. One thread goes on to solve for the `count` right sides of its matrix.
template <class T, int Team> __global__ void __launch_bounds__(THREADS) eliminate(PARAMETER Stack stack, T *matrices, i32 *pivots, T *sides, i64 count) {
    const i64 matrix = thread_number() / Team;
    const int n = stack.rows, member = threadIdx.x % Team;
    if (matrix >= stack.count) return;
    // A lone thread works on a copy, since each of a warp's writes to the matrices would go to another sector.
    constexpr int TINY = Team == 1 ? 6 : 1;
    T copy[TINY * TINY], *stored = matrices + matrix * n * n, *a = Team == 1 ? copy : stored;
    int order[TINY];
    for (int at = 0; Team == 1 && at < n * n; at++) copy[at] = stored[at];
    for (int row = 0; Team == 1 && row < n; row++) order[row] = row;
    const auto meet = [] { if constexpr (Team > 1) __syncthreads(); };
    const auto exchange = [](auto &x, auto &y) { const auto kept = x; x = y, y = kept; };
    for (int k = 0; k < n; k++) {
        int best = k;
        for (int row = k + 1; row < n; row++) best = size_of(a[k * n + row]) > size_of(a[k * n + best]) ? row : best;
        const T pivot = a[k * n + best];
        meet();
        if (member == 0) pivots[matrix * n + k] = best + 1;
        for (int column = member; column < n; column += Team) exchange(a[column * n + k], a[column * n + best]);
        if constexpr (Team == 1) exchange(order[k], order[best]);
        meet();
        for (int row = k + 1 + member; row < n && pivot != 0; row += Team) a[k * n + row] = a[k * n + row] / pivot;
        meet();
        for (int rest = n - k - 1, at = member; at < rest * rest; at += Team) {
            const int row = k + 1 + at % rest, column = k + 1 + at / rest;
            a[column * n + row] = a[column * n + row] - a[k * n + row] * a[column * n + k];
        }
        meet();
    }
    for (int at = 0; Team == 1 && at < n * n; at++) stored[at] = copy[at];
    for (i64 side = 0; Team == 1 && side < count; side++) {
        T x[TINY], *b = sides + (matrix * count + side) * n;
        for (int row = 0; row < n; row++) {
            T sum = b[order[row]];
            for (int k = 0; k < row; k++) sum = sum - a[k * n + row] * x[k];
            x[row] = sum;
        }
        for (int row = n - 1; row >= 0; row--) {
            T sum = x[row];
            for (int k = row + 1; k < n; k++) sum = sum - a[k * n + row] * x[k];
            b[row] = x[row] = sum / a[row * n + row];
        }
    }
}

// A pivot of 0, or an element that is not finite, leaves a solution that is not finite either.
template <class T, class R> __global__ void __launch_bounds__(THREADS) judge_probes(PARAMETER Stack stack, const T *factors, const R *largest, const T *solutions, i64 given, i32 *statuses) {
    constexpr R TOLERANCE = R(1) / 16, ROUNDING = (sizeof(R) == 4 ? 0x1p-24 : 0x1p-53) / TOLERANCE;
    const i64 at = thread_number(), matrix = at / stack.columns, unknown = at % stack.columns;
    if (matrix >= stack.count) return;

    // A small matrix's probes can come out right by chance. Its pivot is then only the rounding of what cancelled in it.
    // For the very smallest, the rounding of the earlier rows and columns that its own are made of counts too.
    constexpr int SMALLEST = 5;
    const bool is_lu = stack.rows == stack.columns, is_smallest = stack.columns <= SMALLEST;
    const auto element = [&](i64 row, i64 column) { return factors[(matrix * stack.columns + column) * stack.rows + row]; };
    T of_rows[SMALLEST], of_columns[SMALLEST];
    R noise = 0;
    for (i64 earlier = unknown - 1; earlier >= 0 && stack.columns <= 32; earlier--) {
        R weight = is_lu ? size_of(element(unknown, earlier)) : 1, size = size_of(element(earlier, unknown));
        if (is_smallest) {
            T of_row = element(unknown, earlier), rest = element(earlier, unknown);
            for (i64 later = earlier + 1; later < unknown; later++) {
                const T part_of_row = of_rows[later] * element(later, earlier), part = of_columns[later] * element(earlier, later);
                of_row = of_row - part_of_row, rest = rest - part;
                weight += is_lu ? size_of(part_of_row) : 0, size += size_of(part) / 4;
            }
            of_rows[earlier] = of_row, of_columns[earlier] = rest / element(earlier, earlier);
            size += size_of(rest) / 4;
        }
        noise += ROUNDING * weight * size;
    }
    if (size_of(element(unknown, unknown)) < noise) atomicMax(statuses + matrix, ILL_CONDITIONED);

    for (int probe = 0; probe < PROBES; probe++) {
        const T miss = solutions[(matrix * (given + PROBES) + given + probe) * stack.columns + unknown] * largest[at] - probe_value<R>(unknown, probe);
        const R error = size_of(miss);
        if (!(error <= TOLERANCE)) atomicMax(statuses + matrix, isfinite(error) ? ILL_CONDITIONED : SINGULAR);
    }
}
