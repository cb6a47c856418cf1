/* Making, moving and rearranging arrays. */
#include "gateway.h"

keel_array_info describe(keel_array array) {
    keel_array_info info = {.size = sizeof info};
    check(keel_array_describe(array, &info));
    return info;
}

static Shape shape_of(keel_array array) {
    const keel_array_info info = describe(array);
    Shape shape = {.rank = info.rank};
    memcpy(shape.lengths, info.shape, sizeof shape.lengths);
    return shape;
}

keel_array create(keel_client gpu, keel_dtype dtype, Shape shape) {
    keel_array array = 0;
    check(keel_array_empty(gpu, dtype, shape.rank, shape.lengths, KEEL_COLUMN_MAJOR, &array));
    return array;
}

keel_array reshaped(keel_client gpu, keel_array array, Shape shape) {
    check(keel_array_reshape(gpu, array, shape.rank, shape.lengths, KEEL_COLUMN_MAJOR, &array));
    return array;
}

keel_array flattened(keel_client gpu, keel_array array) { return reshaped(gpu, array, (Shape){1, {describe(array).count}}); }

keel_array with_rank(keel_client gpu, keel_array array, int rank) {
    Shape shape = shape_of(array);
    if (shape.rank >= rank) return array;
    while (shape.rank < rank) shape.lengths[shape.rank++] = 1;
    return reshaped(gpu, array, shape);
}

keel_array as_matlab_holds_it(keel_client gpu, keel_array array, int must_copy) {
    const keel_array_info info = describe(array);
    if (info.dtype == KEEL_F16) mexErrMsgIdAndTxt("keel:unsupported", "MATLAB has no class for f16; convert the array to f32");
    Shape shape = shape_of(array);
    if (must_copy || !(info.flags & KEEL_DENSE_COLUMN_MAJOR)) check(keel_copy(gpu, array, create(gpu, info.dtype, shape), &array));
    while (shape.rank > 2 && shape.lengths[shape.rank - 1] == 1) shape.rank--;
    return shape.rank < info.rank ? reshaped(gpu, array, shape) : with_rank(gpu, array, 2);
}

/* The type, and the size. */
static keel_handle empty(keel_client gpu, Inputs in) { return create(gpu, to_int32(number_from(in[0])), shape_from(in[1])); }

/* The value for all elements, and the size. */
static keel_handle full(keel_client gpu, Inputs in) {
    const keel_array array = create(gpu, host_from(in[0]).dtype, shape_from(in[1]));
    check(keel_fill(gpu, array, argument_from(in[0])));
    return array;
}

static keel_handle upload(keel_client gpu, Inputs in) {
    const keel_host_array host = host_from(in[0]);
    Shape shape = {.rank = host.rank};
    memcpy(shape.lengths, host.shape, sizeof shape.lengths);
    const keel_array array = create(gpu, host.dtype, shape);
    /* A recording takes no upload, but it can take a number. */
    if (recording && mxGetNumberOfElements(in[0]) == 1) check(keel_fill(gpu, array, argument_from(in[0])));
    else check(keel_upload_into(gpu, &host, array));
    return array;
}

static mxArray *download(keel_client gpu, Inputs in) {
    const keel_array_info info = describe(handle_from(in[0]));
    keel_host_array host;
    mxArray *result = create_host(info.dtype, info.rank, info.shape, &host);
    check(keel_download(gpu, handle_from(in[0]), &host));
    return result;
}

static keel_handle copy(keel_client gpu, Inputs in) { return as_matlab_holds_it(gpu, handle_from(in[0]), 1); }

/* Another MEX file's array, whose workspace would take it away. */
static keel_handle adopt(keel_client gpu, Inputs in) {
    keel_array array = 0;
    check(keel_retain(gpu, handle_from(in[0]), &array));
    return as_matlab_holds_it(gpu, array, describe(array).flags & KEEL_ATTACHED);
}

static keel_handle reshape(keel_client gpu, Inputs in) { return reshaped(gpu, handle_from(in[0]), shape_from(in[1])); }

/* The array, and its axes in their new order, counted from 0. */
static keel_handle permute(keel_client gpu, Inputs in) {
    const Shape order = shape_from(in[1]);
    int32_t axes[KEEL_MAX_RANK];
    keel_array view = 0;
    for (int axis = 0; axis < order.rank; axis++) axes[axis] = to_int32((double)order.lengths[axis]);
    check(keel_array_permute(gpu, with_rank(gpu, handle_from(in[0]), order.rank), order.rank, axes, &view));
    return view;
}

/* The array; the shape to see it in; for each axis a column of start, count and step. */
static keel_array region(keel_client gpu, Inputs in) {
    const Shape shape = shape_from(in[1]);
    const double *range = numbers_from(in[2], 3 * shape.rank);
    keel_array view = reshaped(gpu, handle_from(in[0]), shape);
    for (int axis = 0; axis < shape.rank; axis++, range += 3)
        check(keel_array_slice(gpu, view, axis, to_int64(range[0]), to_int64(range[1]), to_int64(range[2]), &view));
    return view;
}

/* A region, and the size of its copy. */
static keel_handle cut(keel_client gpu, Inputs in) {
    return reshaped(gpu, as_matlab_holds_it(gpu, region(gpu, in), 1), shape_from(in[3]));
}

/* A region, and an array for it, with one element or as many as the region. */
static mxArray *paste(keel_client gpu, Inputs in) {
    const keel_array target = region(gpu, in), source = handle_from(in[3]);
    if (describe(source).count == describe(target).count) {
        check(keel_copy(gpu, reshaped(gpu, source, shape_of(target)), target, NULL));
    } else {
        const keel_operand one = {"x", keel_arg_array(reshaped(gpu, source, (Shape){0})), 0};
        check(keel_map(gpu, "x", &one, 1, 0, NULL, target, NULL));
    }
    return NULL;
}

static keel_handle load(keel_client gpu, Inputs in) {
    keel_array array = 0;
    check(keel_array_load(gpu, text_from(in[0]), &array));
    return array;
}

static mxArray *save(keel_client gpu, Inputs in) {
    check(keel_array_save(gpu, handle_from(in[0]), text_from(in[1])));
    return NULL;
}

static mxArray *mirror(keel_client gpu, Inputs in) {
    keel_host_array host;
    keel_mapping mapping;
    check(keel_array_map(gpu, handle_from(in[0]), KEEL_READ, &host, &mapping));
    check(keel_array_unmap(mapping));
    return NULL;
}

const Command array_commands[] = {
    {"full", 2, .make = full},       {"upload", 1, .make = upload}, {"download", 1, .ask = download},
    {"copy", 1, .make = copy},       {"adopt", 1, .make = adopt},   {"reshape", 2, .make = reshape},
    {"permute", 2, .make = permute}, {"cut", 4, .make = cut},       {"paste", 4, .ask = paste},
    {"load", 1, .make = load},       {"save", 2, .ask = save},      {"empty", 2, .make = empty},
    {"mirror", 1, .ask = mirror},    {0},
};
