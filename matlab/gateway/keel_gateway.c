/* The one MEX file behind +keel: keel_gateway(COMMAND, ...). It is not for users to call. A command that is in none of
 * its lists is one of the library's own MATLAB functions.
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

void keep(keel_handle handle) {
    keel_keep(handle);
    if (live_handles++ == 0) mexLock();
}

/* MATLAB runs destructors at any time, so this leaves a call that is under way alone. A scope that went with an outer
 * one is released already, but still counted. */
static void release(keel_handle handle, int is_array) {
    if (handle == recording) recording = 0;
    if (!is_array) settle_quietly();
    /* Only a scope with others inside it is refused so: a function's onCleanups run in no set order. */
    if (keel_release(handle) == KEEL_ERROR_INVALID_ARGUMENT) keel_scope_unwind(handle);
    if (live_handles && --live_handles == 0) mexUnlock();
}

/* An array becomes the value of a keel.Array. Nothing after the first keep can fail. */
static void hand_over(keel_handle *handles, int count, mxArray *out[]) {
    for (int index = 0; index < count; index++) {
        keel_array_info info = {.size = sizeof info};
        if (keel_array_describe(handles[index], &info) == KEEL_OK) handles[index] = ask_for_handle("hold", handles[index], NULL);
        out[index] = create_id(handles[index], mxUINT64_CLASS);
    }
    for (int index = 0; index < count; index++)
        if (handles[index]) keep(handles[index]);
}

static const Command *find_command(const char *name) {
    const Command *lists[] = {array_commands, kernel_commands, pipeline_commands, image_commands, workspace_commands, runtime_commands, declared_commands};
    for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
        for (const Command *command = lists[list]; command->name; command++)
            if (name[0] == command->name[0] && strcmp(name, command->name) == 0) return command;
    return NULL;
}

static void run(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    char name[64] = "";
    if (nrhs > 0 && mxIsChar(prhs[0])) mxGetString(prhs[0], name, sizeof name);
    const int drops_array = strcmp(name, "drop") == 0;
    if (nrhs == 2 && (drops_array || strcmp(name, "release") == 0)) {
        release(handle_from(prhs[1]), drops_array);
        return;
    }
    const Command *command = find_command(name);
    const int most_outputs = command && command->make_several ? MAX_RESULTS : 1;
    require(name[0] && (!command || (nrhs == 1 + command->input_count && nlhs <= most_outputs && (command->ask || nlhs > 0))),
            "keel_gateway serves the keel package; see \"help keel.Array\"");

#ifdef HAVE_OCTAVE
    /* Octave expands a range when its data are first read, and then loses the size and class name that it gave before. */
    for (int index = 1; index < nrhs; index++)
        if (mxIsNumeric(prhs[index])) mxGetData(prhs[index]);
#endif
    keel_mex_end();
    const keel_client gpu = command && command->is_clientless ? 0 : keel_mex_begin();
    keel_handle made[MAX_RESULTS] = {0};
    if (command && command->settles) tell_toolbox("settle");
    if (!command) forward(name, nlhs, plhs, nrhs - 1, prhs + 1);
    else if (command->ask) plhs[0] = command->ask(gpu, prhs + 1);
    else {
        if (command->make) made[0] = command->make(gpu, prhs + 1);
        else command->make_several(gpu, prhs + 1, made);
        hand_over(made, nlhs, plhs);
    }
    keel_mex_end();
}

/* The inputs may come in one cell. That spares Octave a search of every class of keel.Array for a method of this name. */
void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[]) {
    if (nrhs != 1 || !mxIsCell(prhs[0])) {
        run(nlhs, plhs, nrhs, prhs);
        return;
    }
    enum { FEW = 8 };
    const int count = to_int32((double)mxGetNumberOfElements(prhs[0]));
    const mxArray *few[FEW], **inputs = count <= FEW ? few : mxCalloc(count, sizeof *inputs);
    for (int index = 0; index < count; index++) {
        /* MATLAB may hold [] as no array at all. */
        inputs[index] = mxGetCell(prhs[0], index);
        if (!inputs[index]) inputs[index] = mxCreateDoubleMatrix(0, 0, mxREAL);
    }
    run(nlhs, plhs, count, inputs);
}
