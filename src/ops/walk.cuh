// For kernels that work out each element of their result by itself. A thread takes four along the result's fastest axis,
// a quarter of that axis apart, so that a warp's stores lie together and its loads overlap.
constexpr int THREADS = 256;

struct Walk {
    Shape shape; // with the fastest axis counted in threads
    Strided result;
    i64 length, threads;

    // Calls move(axis, index) for each of the other axes, and then value_at(index) along the fastest.
    template <class T, class Move, class Value> INLINE void fill(Move move, Value value_at) const {
        constexpr int EACH = 4;
        const i64 thread = (i64)blockIdx.x * THREADS + threadIdx.x, apart = shape.lengths[0];
        follow_previous_kernel();
        if (thread >= threads) return;
        char *to = result.data;
        i64 first;
        shape.split(thread, [&](int axis, i64 index) {
            if (axis == 0) first = index;
            else to += index * result.strides[axis], move(axis, index);
        });
        T held[EACH];
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (first + i * apart < length) held[i] = value_at(first + i * apart);
#pragma unroll
        for (int i = 0; i < EACH; i++)
            if (first + i * apart < length) *(T *)(to + (first + i * apart) * result.strides[0]) = held[i];
    }
};

// An input that moves with the walk.
struct Follower {
    const Strided &array;
    const char *row = array.data;

    INLINE void move(int axis, i64 index) { row += index * array.strides[axis]; }
    INLINE const char *address(i64 index) const { return row + index * array.strides[0]; }
    template <class T> INLINE T at(i64 index) const { return *(const T *)address(index); }
};
