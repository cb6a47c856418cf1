// Binary search, bound by its chain of dependent reads. A thread searches for one value.
struct Search {
    const char *sorted;
    i64 values, length, stride, goes_after_equals;
};

template <class T> __global__ void search_sorted(PARAMETER Search search, PARAMETER Shape shape, PARAMETER Strided source, PARAMETER Strided destination) {
    follow_previous_kernel();
    const i64 thread = (i64)blockIdx.x * blockDim.x + threadIdx.x;
    if (thread >= search.values) return;
    char *from = source.data, *to = destination.data;
    shape.split(thread, [&](int axis, i64 index) { from += index * source.strides[axis], to += index * destination.strides[axis]; });

    // NaN comes after every number.
    const auto is_before = [](Widened<T> a, Widened<T> b) { return a < b || (a == a && b != b); };
    const T value = *(const T *)from;
    i64 low = 0, high = search.length;
    while (low < high) {
        const i64 middle = (low + high) / 2;
        const T element = *(const T *)(search.sorted + middle * search.stride);
        if (search.goes_after_equals ? !is_before(value, element) : is_before(element, value)) low = middle + 1;
        else high = middle;
    }
    *(i64 *)to = low;
}
