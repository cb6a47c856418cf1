/* Ends the process at an awkward moment. Usage: exits SCENARIO [MICROSECONDS]. The status must be 0. */
#include "require.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *slow = "__global__ void slow(int *x, long long cycles) {"
                          "  for (long long start = clock64(); clock64() - start < cycles;) {} *x = 1; }";

static keel_client gpu;
static keel_array array;

static void queue_work(int64_t cycles) {
    keel_kernel kernel;
    const keel_grid grid = keel_grid_exact(1, 1, 1, 1, 1, 1);
    CHECK(keel_kernel_compile(gpu, slow, "slow", NULL, &kernel));
    CHECK(keel_launch(gpu, kernel, &grid, (keel_arg[]){keel_arg_array(array), keel_arg_int(cycles)}, 2));
}

static void *until_exit(keel_status (*step)(int)) {
    keel_status status;
    for (int turn = 0; (status = step(turn)) == KEEL_OK; turn++) {}
    require(status == KEEL_ERROR_EXITING, "a call during exit");
    return NULL;
}

static keel_status compile_once(int turn) {
    char source[256];
    keel_kernel kernel;
    snprintf(source, sizeof source, "__global__ void k(double *x) { *x = pow(*x, sin(*x + %d)); printf(\"%%f\", *x); }", turn);
    return keel_kernel_compile(gpu, source, "k", NULL, &kernel);
}

static keel_status transfer_once(int turn) {
    static char data[8 << 20];
    const keel_host_array host = keel_host(data, KEEL_U8, 1, (int64_t[]){sizeof data >> turn % 8});
    keel_array uploaded;
    const keel_status status = keel_upload(gpu, &host, &uploaded);
    return status == KEEL_OK ? keel_release(uploaded) : status;
}

static void *compile(void *unused) { return (void)unused, until_exit(compile_once); }
static void *transfer(void *unused) { return (void)unused, until_exit(transfer_once); }
static void *wait_for_the_device(void *unused) { return (void)unused, keel_synchronize(gpu), NULL; }

static void start(void *(*body)(void *)) { require(pthread_create(&(pthread_t){0}, NULL, body, NULL) == 0, "pthread_create"); }

/* Registered first, so it runs after Keel's hook and the driver's, like a finalizer. */
static void finalize(void) {
    require(keel_synchronize(gpu) == KEEL_ERROR_EXITING, "a late call");
    CHECK(keel_release(array));
    CHECK(keel_close(gpu));
    CHECK(keel_shutdown());
}

static void use_from_a_forked_child(void) {
    int status;
    if (fork() == 0) {
        require(keel_synchronize(gpu) == KEEL_ERROR_FORKED && strstr(keel_last_error(), "forked"), "a call in the child");
        require(keel_open(NULL, &gpu) == KEEL_ERROR_FORKED, "opening in the child");
        exit(0);
    }
    require(wait(&status) > 0 && status == 0, "the child");
    CHECK(keel_synchronize(gpu));
}

int main(int argc, char **argv) {
    const char *scenario = argv[1];
    if (!strcmp(scenario, "finalizer")) atexit(finalize);
    CHECK(keel_open(NULL, &gpu));
    CHECK(keel_array_zeros(gpu, KEEL_I32, 1, (int64_t[]){1000}, KEEL_ROW_MAJOR, &array));

    if (!strcmp(scenario, "lingering")) CHECK(keel_close(gpu));
    else if (!strcmp(scenario, "queued")) queue_work(500000000);
    else if (!strcmp(scenario, "waiting")) queue_work(8000000000), start(wait_for_the_device);
    else if (!strcmp(scenario, "compiling")) start(compile);
    else if (!strcmp(scenario, "transferring")) start(transfer);
    else if (!strcmp(scenario, "forking")) start(transfer), usleep(20000), use_from_a_forked_child();
    else require(!strcmp(scenario, "live") || !strcmp(scenario, "finalizer"), "unknown scenario");
    if (argc > 2) usleep(atoi(argv[2]));
    return 0;
}
