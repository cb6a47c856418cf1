/* The one MEX file behind +keel: keel_gateway(COMMAND, ...). It is not for users to call.
 *
 * It stays locked while any of its handles lives, which is how variables survive `clear mex`. */
#include "convert.h"
#include <string.h>

static size_t live_handles;

/* The output is made before its handle is, because making it may not return. */
static keel_handle *create_handle(mxArray **output) {
    *output = mxCreateNumericMatrix(1, 1, mxUINT64_CLASS, mxREAL);
    return mxGetData(*output);
}

/* Warnings wait for the next call: one that is set to be an error would lose the handle. */
static void adopt(keel_status status) {
    if (status != KEEL_OK) keel_mex_check(status);
    if (live_handles++ == 0) mexLock();
}

static void release(mxArray **out, const mxArray **in) {
    (void)out;
    const keel_handle handle = handle_from(in[0]);
    if (handle && live_handles && keel_release(handle) == KEEL_OK && --live_handles == 0) mexUnlock();
}

static void upload(mxArray **out, const mxArray **in) {
    const keel_host_array host = host_from(in[0]);
    adopt(keel_upload(keel_mex_client(), &host, create_handle(out)));
}

static void copy(mxArray **out, const mxArray **in) { adopt(keel_copy(keel_mex_client(), handle_from(in[0]), 0, create_handle(out))); }

static void download(mxArray **out, const mxArray **in) {
    keel_array_info info = {.size = sizeof info};
    keel_host_array host;
    keel_mex_check(keel_array_describe(handle_from(in[0]), &info));
    *out = create_like(&info, &host);
    keel_mex_check(keel_download(keel_mex_client(), handle_from(in[0]), &host));
}

static void compile(mxArray **out, const mxArray **in) {
    adopt(keel_kernel_compile(keel_mex_client(), text_from(in[0]), text_from(in[1]), NULL, create_handle(out)));
}

static void compile_file(mxArray **out, const mxArray **in) {
    adopt(keel_kernel_compile_file(keel_mex_client(), text_from(in[0]), text_from(in[1]), NULL, create_handle(out)));
}

static void parameters(mxArray **out, const mxArray **in) {
    const char *fields[] = {"Class", "IsPointer", "IsConst", "Lanes"};
    keel_kernel_info kernel = {.size = sizeof kernel};
    keel_mex_check(keel_kernel_describe(handle_from(in[0]), &kernel));
    *out = mxCreateStructMatrix(1, kernel.parameter_count, 4, fields);
    for (int index = 0; index < kernel.parameter_count; index++) {
        keel_parameter_info info = {.size = sizeof info};
        keel_mex_check(keel_kernel_parameter(handle_from(in[0]), index, &info));
        mxSetFieldByNumber(*out, index, 0, mxCreateString(class_name(info.dtype)));
        mxSetFieldByNumber(*out, index, 1, mxCreateLogicalScalar(info.flags & KEEL_PARAMETER_POINTER));
        mxSetFieldByNumber(*out, index, 2, mxCreateLogicalScalar((info.flags & KEEL_PARAMETER_CONST) != 0));
        mxSetFieldByNumber(*out, index, 3, mxCreateDoubleScalar(info.lanes));
    }
}

/* The kernel; int64 [size(1:3), block(1:3), shared bytes, size counts blocks]; a cell of arguments. */
static void launch(mxArray **out, const mxArray **in) {
    (void)out;
    require(mxIsInt64(in[1]) && mxGetNumberOfElements(in[1]) == 8 && mxIsCell(in[2]), "launch needs a grid and a cell");
    const int64_t *numbers = mxGetData(in[1]);
    keel_grid grid = keel_grid_exact(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]);
    grid.shared_bytes = numbers[6], grid.unit = numbers[7] ? KEEL_GRID_BLOCKS : KEEL_GRID_THREADS;

    const size_t count = mxGetNumberOfElements(in[2]);
    keel_arg *args = mxMalloc((count + 1) * sizeof *args);
    for (size_t index = 0; index < count; index++) {
        require(mxGetCell(in[2], index) != NULL, "an argument is missing");
        args[index] = argument_from(mxGetCell(in[2], index));
    }
    keel_mex_check(keel_launch(keel_mex_client(), handle_from(in[0]), &grid, args, count));
    mxFree(args);
}

static const struct {
    const char *name;
    int input_count;
    void (*run)(mxArray **out, const mxArray **in);
} commands[] = {
    {"release", 1, release}, {"upload", 1, upload},   {"download", 1, download},         {"copy", 1, copy},
    {"launch", 3, launch},   {"compile", 2, compile}, {"compile_file", 2, compile_file}, {"parameters", 1, parameters},
};

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    (void)nlhs;
    char name[32] = "";
    if (nrhs > 0 && mxIsChar(prhs[0])) mxGetString(prhs[0], name, sizeof name);
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++)
        if (strcmp(name, commands[index].name) == 0 && nrhs == 1 + commands[index].input_count) {
            commands[index].run(plhs, prhs + 1);
            return;
        }
    require(0, "keel_gateway serves the keel package; use keel.Array and keel.Kernel");
}
