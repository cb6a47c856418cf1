/* What the gateway's files share. Each file holds the commands for one noun. */
#pragma once
#include "convert.h"

/* The inputs after the command's name. */
typedef const mxArray *const *Inputs;

typedef struct {
    const char *name;
    int input_count;
    /* One of the two is set. What `make` gives goes to a keel.internal.Handle; `ask` gives a value, or NULL. */
    keel_handle (*make)(keel_client gpu, Inputs in);
    mxArray *(*ask)(keel_client gpu, Inputs in);
    /* It gets no client, and opens none. */
    int is_clientless;
} Command;

/* Each list ends with zeros. */
extern const Command array_commands[], operation_commands[], image_commands[], kernel_commands[], workspace_commands[],
    pipeline_commands[], runtime_commands[], declared_commands[];

/* As keel_mex_check, with the toolbox's names in an error. */
void check(keel_status status);

/* How many handles MATLAB's variables hold. */
extern size_t live_handles;
/* The recording that is under way, or 0. */
extern keel_recording recording;

keel_array_info describe(keel_array array);

/* These make temporaries. Every array that MATLAB holds is dense and column-major, so it takes any shape as a view. */
keel_array create(keel_client gpu, keel_dtype dtype, Shape shape);
keel_array reshaped(keel_client gpu, keel_array array, Shape shape);
keel_array flattened(keel_client gpu, keel_array array);
/* With lengths of 1 added at the end. */
keel_array with_rank(keel_client gpu, keel_array array, int rank);
/* Dense and column-major, with the shape that size() would give. It is a copy only if it has to be, or `must_copy`. */
keel_array as_matlab_holds_it(keel_client gpu, keel_array array, int must_copy);
