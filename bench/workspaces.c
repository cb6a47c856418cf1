/* A frame makes ten 3840x2160 u8 temporaries and frees them. The time is for one array, so Keel's includes a tenth
 * of opening and closing the scope, which is what frees them. */
#include "bench.h"

enum { ARRAYS = 10, HEIGHT = 2160, WIDTH = 3840 };
static const size_t BYTES = HEIGHT * WIDTH;

typedef struct {
    keel_client gpu;
    void *stream;
    int frames;
} Job;

static keel_scope make_arrays(keel_client gpu, keel_array arrays[ARRAYS]) {
    keel_scope scope;
    check(keel_workspace_open(gpu, "frame", &scope));
    for (int index = 0; index < ARRAYS; index++)
        check(keel_array_empty(gpu, KEEL_U8, 2, (int64_t[]){HEIGHT, WIDTH}, KEEL_ROW_MAJOR, &arrays[index]));
    return scope;
}

static double in_workspace(void *data) {
    const Job *job = data;
    keel_array arrays[ARRAYS];
    const double start = seconds();
    for (int frame = 0; frame < job->frames; frame++) check(keel_scope_close(make_arrays(job->gpu, arrays)));
    return (seconds() - start) / (job->frames * ARRAYS);
}

static double from_pool(void *data) {
    const Job *job = data;
    uint64_t addresses[ARRAYS];
    const double start = seconds();
    for (int frame = 0; frame < job->frames; frame++) {
        for (int index = 0; index < ARRAYS; index++) CU(cuMemAllocAsync, &addresses[index], BYTES, job->stream);
        for (int index = 0; index < ARRAYS; index++) CU(cuMemFreeAsync, addresses[index], job->stream);
    }
    const double time = seconds() - start;
    CU(cuStreamSynchronize, job->stream);
    return time / (job->frames * ARRAYS);
}

static double from_driver(void *data) {
    (void)data;
    uint64_t addresses[ARRAYS];
    const double start = seconds();
    for (int index = 0; index < ARRAYS; index++) CU(cuMemAlloc_v2, &addresses[index], BYTES);
    for (int index = 0; index < ARRAYS; index++) CU(cuMemFree_v2, addresses[index]);
    return (seconds() - start) / ARRAYS;
}

static void check_arrays_are_real_and_apart(keel_client gpu) {
    unsigned char *pixels = malloc(BYTES);
    const keel_host_array host = keel_host(pixels, KEEL_U8, 2, (int64_t[]){HEIGHT, WIDTH});
    keel_array arrays[ARRAYS];
    const keel_scope scope = make_arrays(gpu, arrays);
    for (int index = 0; index < ARRAYS; index++) check(keel_fill(gpu, arrays[index], keel_arg_int(index)));
    for (int index = 0; index < ARRAYS; index++) {
        check(keel_download(gpu, arrays[index], &host));
        require(pixels[0] == index && memcmp(pixels, pixels + 1, BYTES - 1) == 0, "two arrays overlap");
    }
    check(keel_scope_close(scope));
    free(pixels);
}

int main(void) {
    enum { RELEASE_THRESHOLD = 4 };
    Job job = {.frames = 100};
    void *pool;
    job.stream = open_both(&job.gpu);
    /* The driver's pool keeps its memory, as a tuned program would have it. */
    CU(cuDeviceGetDefaultMemPool, &pool, 0);
    CU(cuMemPoolSetAttribute, pool, RELEASE_THRESHOLD, &(uint64_t){UINT64_MAX});
    compare("workspace", BYTES, 301, in_workspace, from_pool, &job);
    compare("workspace", BYTES, 31, in_workspace, from_driver, &job);
    check_arrays_are_real_and_apart(job.gpu);
    check(keel_close(job.gpu));
    return 0;
}
