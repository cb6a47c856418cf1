#include "convert.h"

#if !MX_HAS_INTERLEAVED_COMPLEX
#error "build the gateway with -R2018a"
#endif

typedef struct {
    keel_dtype dtype;
    mxClassID id;
    mxComplexity complexity;
    const char *name;
} Type;

static const Type types[] = {
    {KEEL_BOOL, mxLOGICAL_CLASS, mxREAL, "logical"},
    {KEEL_I8, mxINT8_CLASS, mxREAL, "int8"},
    {KEEL_I16, mxINT16_CLASS, mxREAL, "int16"},
    {KEEL_I32, mxINT32_CLASS, mxREAL, "int32"},
    {KEEL_I64, mxINT64_CLASS, mxREAL, "int64"},
    {KEEL_U8, mxUINT8_CLASS, mxREAL, "uint8"},
    {KEEL_U16, mxUINT16_CLASS, mxREAL, "uint16"},
    {KEEL_U32, mxUINT32_CLASS, mxREAL, "uint32"},
    {KEEL_U64, mxUINT64_CLASS, mxREAL, "uint64"},
    {KEEL_F32, mxSINGLE_CLASS, mxREAL, "single"},
    {KEEL_F64, mxDOUBLE_CLASS, mxREAL, "double"},
    {KEEL_COMPLEX_F32, mxSINGLE_CLASS, mxCOMPLEX, "single"},
    {KEEL_COMPLEX_F64, mxDOUBLE_CLASS, mxCOMPLEX, "double"},
};
enum { TYPE_COUNT = sizeof types / sizeof *types };

void require(int holds, const char *message) {
    if (!holds) mexErrMsgIdAndTxt("keel:invalid_argument", "%s", message);
}

static const Type *type_with(keel_dtype dtype) {
    for (int index = 0; index < TYPE_COUNT; index++)
        if (types[index].dtype == dtype) return &types[index];
    return NULL;
}

const char *class_name(keel_dtype dtype) { return type_with(dtype) ? type_with(dtype)->name : ""; }

static keel_dtype dtype_of(const mxArray *value) {
    require(!mxIsSparse(value), "Keel takes no sparse arrays; use full()");
    for (int index = 0; index < TYPE_COUNT; index++)
        if (types[index].id == mxGetClassID(value) && (types[index].complexity == mxCOMPLEX) == mxIsComplex(value))
            return types[index].dtype;
    mexErrMsgIdAndTxt("keel:invalid_argument", "Keel takes numeric and logical arrays, not %s%s; convert it first",
                      mxIsComplex(value) ? "complex " : "", mxGetClassName(value));
    return 0;
}

keel_handle handle_from(const mxArray *value) {
    require(value && mxIsUint64(value) && mxGetNumberOfElements(value) == 1, "a handle must be one uint64");
    return *(const keel_handle *)mxGetData(value);
}

const char *text_from(const mxArray *value) {
    if (mxIsEmpty(value)) return NULL;
    require(mxIsChar(value) && mxGetM(value) == 1, "text must be a character vector of one row");
#ifdef HAVE_OCTAVE
    return mxArrayToString(value); /* Octave's characters are UTF-8 already. */
#else
    return mxArrayToUTF8String(value);
#endif
}

keel_host_array host_from(const mxArray *value) {
    const keel_dtype dtype = dtype_of(value);
    const int rank = (int)mxGetNumberOfDimensions(value);
    int64_t shape[KEEL_MAX_RANK];
    require(rank <= KEEL_MAX_RANK, "an array may have at most 8 dimensions; reshape it");
    for (int axis = 0; axis < rank; axis++) shape[axis] = (int64_t)mxGetDimensions(value)[axis];
    return keel_host_column_major(mxGetData(value), dtype, rank, shape);
}

keel_arg argument_from(const mxArray *value) {
    if (mxIsCell(value) && mxGetNumberOfElements(value) == 1) return keel_arg_array(handle_from(mxGetCell(value, 0)));
    const keel_dtype dtype = dtype_of(value);
    const void *data = mxGetData(value);
    require(mxGetNumberOfElements(value) == 1, "a value argument must be a scalar");
    switch (dtype) {
    case KEEL_I64: return keel_arg_int(*(const int64_t *)data);
    case KEEL_U64: return keel_arg_uint(*(const uint64_t *)data);
    case KEEL_COMPLEX_F32: return keel_arg_complex(((const float *)data)[0], ((const float *)data)[1]);
    case KEEL_COMPLEX_F64: return keel_arg_complex(((const double *)data)[0], ((const double *)data)[1]);
    case KEEL_F32:
    case KEEL_F64: return keel_arg_float(mxGetScalar(value));
    default: return keel_arg_int((int64_t)mxGetScalar(value));
    }
}

mxArray *create_like(const keel_array_info *info, keel_host_array *host) {
    const Type *type = type_with(info->dtype);
    require(type != NULL, "this array's type has no MATLAB class");
    mxComplexity complexity = type->complexity;
    mwSize dimensions[KEEL_MAX_RANK] = {1, 1}, rank = info->rank < 2 ? 2 : info->rank;
    for (int axis = 0; axis < info->rank; axis++) dimensions[axis] = (mwSize)info->shape[axis];
#ifdef HAVE_OCTAVE
    /* Octave 7 allocates too little for an interleaved complex array, so gather gets the parts as two rows. */
    if (complexity == mxCOMPLEX) complexity = mxREAL, rank = 2, dimensions[0] = 2, dimensions[1] = (mwSize)info->count;
#endif
    mxArray *result = type->id == mxLOGICAL_CLASS ? mxCreateLogicalArray(rank, dimensions)
                                                  : mxCreateUninitNumericArray(rank, dimensions, type->id, complexity);
    *host = keel_host_column_major(mxGetData(result), info->dtype, info->rank, info->shape);
    return result;
}
