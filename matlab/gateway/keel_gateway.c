/* The one MEX file behind +keel: keel_gateway(COMMAND, ...). It is not for users to call.
 *
 * It stays locked while any of its handles lives, which is how variables survive `clear mex`. */
#include "gateway.h"

size_t live_handles;

void check(keel_status status) {
    if (status != KEEL_OK) {
        char identifier[64];
        snprintf(identifier, sizeof identifier, "keel:%s", keel_status_name(status));
        mexErrMsgIdAndTxt(identifier, "%s", keel_last_error_in(KEEL_LANGUAGE_MATLAB));
    }
    keel_mex_check(KEEL_OK);
}

/* MATLAB runs destructors at any time, so this leaves a call that is under way alone. An array that went with its
 * workspace's cycle, or a scope that went with an outer one, is released already, but still counted. */
static void release(keel_handle handle) {
    if (handle == recording) recording = 0;
    /* Only a scope with others inside it is refused so: a function's onCleanups run in no set order. */
    if (keel_release(handle) == KEEL_ERROR_INVALID_ARGUMENT) keel_scope_unwind(handle);
    if (live_handles && --live_handles == 0) mexUnlock();
}

/* The handle, and for an array its size and type. Nothing after keel_keep can fail. */
static void hand_over(keel_client gpu, keel_handle handle, mxArray *out[3]) {
    keel_array_info info = {.size = sizeof info};
    if (keel_array_describe(handle, &info) == KEEL_OK) info = describe(handle = as_matlab_holds_it(gpu, handle, 0));
    out[0] = mxCreateNumericMatrix(1, 1, mxUINT64_CLASS, mxREAL);
    out[1] = mxCreateDoubleMatrix(1, info.rank, mxREAL);
    out[2] = mxCreateDoubleScalar(info.dtype);
    *(keel_handle *)mxGetData(out[0]) = handle;
    for (int axis = 0; axis < info.rank; axis++) ((double *)mxGetData(out[1]))[axis] = (double)info.shape[axis];
    if (!handle) return;
    keel_keep(handle);
    if (live_handles++ == 0) mexLock();
}

static const Command *find_command(const char *name) {
    const Command *lists[] = {operation_commands, array_commands,     kernel_commands,  pipeline_commands,
                              image_commands,     workspace_commands, runtime_commands, declared_commands};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
        for (const Command *command = lists[list]; command->name; command++)
            if (strcmp(name, command->name) == 0) return command;
    return NULL;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    char name[64] = "";
    if (nrhs > 0 && mxIsChar(prhs[0])) mxGetString(prhs[0], name, sizeof name);
    if (nrhs == 2 && strcmp(name, "release") == 0) {
        release(handle_from(prhs[1]));
        return;
    }
    const Command *command = find_command(name);
    require(command && nrhs == 1 + command->input_count && (command->make ? nlhs == 3 : nlhs <= 1),
            "keel_gateway serves the keel package; see \"help keel.Array\"");

    keel_mex_end();
    const keel_client gpu = command->is_clientless ? 0 : keel_mex_begin();
    if (command->make) hand_over(gpu, command->make(gpu, prhs + 1), plhs);
    else plhs[0] = command->ask(gpu, prhs + 1);
    keel_mex_end();
}
