/* A producer fills a ring while a slower consumer, with a client and a thread of its own, checks each frame on the
 * device. The host lets the producer run as far ahead as the ring allows, and neither ever waits for the device, so
 * only Keel's ordering keeps a slot from being refilled under its reader. Usage: ring FRAMES */
#include "require.h"
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum { SLOTS = 3 };

static const char *source =
    "__global__ void produce(int *frame, int stamp, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) frame[i] = stamp * 7 + i;\n"
    "}\n"
    "__global__ void dawdle(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) {} }\n"
    "__global__ void consume(const int *frame, int stamp, int n, unsigned long long *right_and_wrong) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n && (i == 0 || frame[i] != stamp * 7 + i)) atomicAdd(&right_and_wrong[frame[i] != stamp * 7 + i], 1ull);\n"
    "}\n";

static int frames;
static keel_array mailbox[SLOTS];
static sem_t filled, emptied;
static uint64_t right_and_wrong[2];

/* Mostly small, with spikes that grow, some past the size of the whole ring. */
static int64_t size_of(int frame) { return frame % 997 == 500 ? 4000 << (frame / 1500) : 1 + (frame * 7919) % 3000; }

static void *consume(void *unused) {
    keel_client gpu;
    keel_kernel dawdle, check;
    keel_array tally;
    const keel_host_array host = keel_host(right_and_wrong, KEEL_U64, 1, (int64_t[]){2});
    CHECK(keel_open(NULL, &gpu));
    CHECK(keel_kernel_compile(gpu, source, "dawdle", NULL, &dawdle));
    CHECK(keel_kernel_compile(gpu, source, "consume", NULL, &check));
    CHECK(keel_upload(gpu, &host, &tally));
    for (int frame = 0; frame < frames; frame++) {
        const keel_grid one = keel_grid_exact(1, 1, 1, 1, 1, 1), grid = keel_grid_cover(size_of(frame), 1, 1);
        sem_wait(&filled);
        CHECK(keel_launch(gpu, dawdle, &one, (keel_arg[]){keel_arg_int(100000)}, 1));
        const keel_arg args[] = {keel_arg_array(mailbox[frame % SLOTS]), keel_arg_int(frame), keel_arg_int(size_of(frame)), keel_arg_array(tally)};
        CHECK(keel_launch(gpu, check, &grid, args, 4));
        sem_post(&emptied);
    }
    CHECK(keel_download(gpu, tally, &host));
    CHECK(keel_close(gpu));
    return unused;
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: ring FRAMES");
    keel_client gpu;
    keel_kernel produce;
    pthread_t consumer;
    const keel_workspace_options options = {.size = sizeof options, .initial_size = 4096, .spill = KEEL_SPILL_REALLOCATE, .ring_slots = SLOTS};
    frames = atoi(argv[1]);
    sem_init(&filled, 0, 0), sem_init(&emptied, 0, SLOTS);
    CHECK(keel_open(NULL, &gpu));
    CHECK(keel_kernel_compile(gpu, source, "produce", NULL, &produce));
    CHECK(keel_workspace_create(gpu, "ring", &options));
    require(pthread_create(&consumer, NULL, consume, NULL) == 0, "pthread_create");

    for (int frame = 0; frame < frames; frame++) {
        const int64_t size = size_of(frame);
        const keel_grid grid = keel_grid_cover(size, 1, 1);
        keel_array *array = &mailbox[frame % SLOTS];
        keel_scope scope;
        sem_wait(&emptied);
        CHECK(keel_workspace_open(gpu, "ring", &scope));
        CHECK(keel_array_empty(gpu, KEEL_I32, 1, &size, KEEL_ROW_MAJOR, array));
        CHECK(keel_launch(gpu, produce, &grid, (keel_arg[]){keel_arg_array(*array), keel_arg_int(frame), keel_arg_int(size)}, 3));
        CHECK(keel_scope_close(scope));
        sem_post(&filled);
    }
    pthread_join(consumer, NULL);

    keel_workspace_info info = {.size = sizeof info};
    CHECK(keel_workspace_describe(gpu, "ring", &info));
    printf("{\"right\": %" PRIu64 ", \"wrong\": %" PRIu64 ", \"held\": %" PRIu64 "}\n", right_and_wrong[0], right_and_wrong[1], info.held_count);
    return 0;
}
