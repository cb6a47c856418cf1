/* What the benchmarks share: the driver calls that they compare Keel with, and paired timing. */
#pragma once
#define _GNU_SOURCE
#include <dlfcn.h>
#include <keel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static inline void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "benchmark failed: %s\n", what);
    exit(1);
}

static inline void check(keel_status status) {
    if (status != KEEL_OK) require(0, keel_last_error());
}

static inline void *driver_symbol(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *symbol = library ? dlsym(library, name) : NULL;
    require(symbol != NULL, "the benchmarks need the NVIDIA driver");
    return symbol;
}

/* Calls the driver with no toolkit headers. Each argument must have its parameter's type. */
#define CU(name, ...) \
    do { \
        static int (*function)(); \
        if (!function) function = (int (*)())driver_symbol(#name); \
        require(function(__VA_ARGS__) == 0, #name); \
    } while (0)

/* Opens Keel on the GPU, and makes the same context current for the driver's side. Returns a stream for that. */
static inline void *open_both(keel_client *gpu) {
    void *context, *stream;
    check(keel_open(&(keel_open_options){.size = sizeof(keel_open_options), .device = "cuda"}, gpu));
    CU(cuDevicePrimaryCtxRetain, &context, 0);
    CU(cuCtxSetCurrent, context);
    CU(cuStreamCreate, &stream, 1u);
    return stream;
}

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

/* Runs the job once, and returns the seconds that count. */
typedef double Trial(void *job);

/* Prints one row of JSON: each side's median. The sides take turns, so that drift in the machine hits both alike.
 * With no peer, only Keel is timed. */
static inline void compare(const char *name, size_t bytes, int rounds, Trial *ours, Trial *peer, void *job) {
    enum { WARM_UP = 3 };
    Trial *sides[2] = {ours, peer};
    double *times = calloc(2 * (size_t)rounds, sizeof *times);
    for (int round = -WARM_UP; round < rounds; round++)
        for (int side = 0; side < 2 && sides[side]; side++) {
            const double time = sides[side](job);
            if (round >= 0) times[side * rounds + round] = time;
        }
    for (int side = 0; side < 2; side++) qsort(times + side * rounds, rounds, sizeof *times, ascending);
    printf("{\"name\": \"%s\", \"bytes\": %zu, \"keel\": %.9g, \"peer\": %.9g}\n", name, bytes, times[rounds / 2], times[rounds + rounds / 2]);
    fflush(stdout);
    free(times);
}

static inline void fill_random(void *data, size_t bytes) {
    static uint64_t state = 88172645463325252u;
    for (size_t word = 0; word < bytes / 8; word++) {
        state ^= state << 13, state ^= state >> 7, state ^= state << 17;
        ((uint64_t *)data)[word] = state;
    }
}
