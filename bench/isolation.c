/* The isolated device beside the same GPU in process: a 4K pipeline, latencies, and the time to get over a fault. */
#include "chain.h"

enum { BATCH = 200, COUNT = 2048, FAULTS = 20 };

static const char source[] =
    "__global__ void add(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x]++; }\n"
    "__global__ void stray(int *x) { x[1LL << 40] = 1; }\n"
    "__global__ void trap(int *x) { __trap(); }\n";

typedef struct {
    keel_client gpu;
    keel_pipeline pipeline;
    keel_host_array ordinary[BUFFERS], pinned[BUFFERS], *frames;
    keel_kernel add;
    keel_array counts;
    int launches;
} Side;

static keel_host_array expected[BUFFERS];

static double frame_time(Side *side) { return time_frames(side->gpu, side->pipeline, keel_pipeline_submit, side->frames, expected); }

static void launch(Side *side, keel_kernel kernel) {
    const keel_grid grid = keel_grid_exact(COUNT / 256, 1, 1, 256, 1, 1);
    check(keel_launch(side->gpu, kernel, &grid, (keel_arg[]){keel_arg_array(side->counts)}, 1));
}

static double launch_time(Side *side, int count, int counts_the_wait) {
    const double start = seconds();
    for (int number = 0; number < count; number++) launch(side, side->add);
    const double queued = seconds();
    check(keel_synchronize(side->gpu));
    side->launches += count;
    return ((counts_the_wait ? seconds() : queued) - start) / count;
}

static double queueing(Side *side) { return launch_time(side, BATCH, 0); }
static double batch_to_its_end(Side *side) { return launch_time(side, BATCH, 1); }

static double one_to_its_end(Side *side) {
    double sum = 0;
    for (int number = 0; number < BATCH; number++) sum += launch_time(side, 1, 1);
    return sum / BATCH;
}

static double after_a_pause(Side *side) {
    nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
    return launch_time(side, 1, 1);
}

static void check_counts(Side *side) {
    int counts[COUNT];
    const keel_host_array host = keel_host(counts, KEEL_I32, 1, (int64_t[]){COUNT});
    check(keel_download(side->gpu, side->counts, &host));
    for (int index = 0; index < COUNT; index++) require(counts[index] == side->launches, "a launch was lost");
}

static double download_time(Side *side) {
    const double start = seconds();
    check_counts(side);
    return seconds() - start;
}

static void open_side(Side *side, const char *device) {
    const int64_t shape[] = {HEIGHT, WIDTH};
    keel_recording recording;
    keel_array frame;
    keel_pinned pinned;
    check(keel_open(&(keel_open_options){.size = sizeof(keel_open_options), .device = device}, &side->gpu));
    check(keel_warning_enable(side->gpu, "all", 0));
    check(keel_kernel_compile(side->gpu, source, "add", NULL, &side->add));
    check(keel_array_zeros(side->gpu, KEEL_I32, 1, (int64_t[]){COUNT}, KEEL_ROW_MAJOR, &side->counts));
    for (int at = 0; at < BUFFERS; at++) {
        side->pinned[at] = side->ordinary[at];
        check(keel_pinned_allocate(side->gpu, BYTES, &side->pinned[at].data, &pinned));
        memcpy(side->pinned[at].data, side->ordinary[at].data, BYTES);
    }
    check(keel_record_begin(side->gpu, &recording));
    check(keel_record_input(recording, KEEL_U8, 2, shape, KEEL_ROW_MAJOR, &frame));
    check(keel_record_output(recording, "out", filter(side->gpu, frame), 0));
    check(keel_record_end(recording, &(keel_pipeline_options){.slots = SLOTS}, &side->pipeline));
}

static Side isolated, direct;
typedef double Measure(Side *);

/* The GPU takes 150 microseconds to change from one process to the other, which a launch beforehand leaves out. */
static double on(Side *side, Measure **measure) { return launch_time(side, 1, 1), (*measure)(side); }
static double on_isolated(void *measure) { return on(&isolated, measure); }
static double on_direct(void *measure) { return on(&direct, measure); }
static void both(const char *name, size_t bytes, int rounds, Measure *measure) { compare(name, bytes, rounds, on_isolated, on_direct, &measure); }

/* From each bad launch until a kernel has run on an array that came back, and its result is checked. */
static void measure_faults(Side *side) {
    keel_kernel bad[2];
    double times[FAULTS];
    check(keel_kernel_compile(side->gpu, source, "stray", NULL, &bad[0]));
    check(keel_kernel_compile(side->gpu, source, "trap", NULL, &bad[1]));
    for (int fault = 0; fault < FAULTS; fault++) {
        keel_host_array mirror;
        keel_mapping mapping;
        Side victim = {.gpu = side->gpu};
        check(keel_array_map(side->gpu, side->counts, KEEL_READ, &mirror, &mapping));
        check(keel_array_unmap(mapping));
        check(keel_array_zeros(side->gpu, KEEL_I32, 1, (int64_t[]){COUNT}, KEEL_ROW_MAJOR, &victim.counts));
        const double start = seconds();
        launch(&victim, bad[fault % 2]);
        require(keel_synchronize(side->gpu) == KEEL_ERROR_KERNEL_FAULT && strstr(keel_last_error(), fault % 2 ? "'trap'" : "'stray'"), "a fault was not named");
        launch_time(side, 1, 1);
        check_counts(side);
        times[fault] = seconds() - start;
    }
    qsort(times, FAULTS, sizeof *times, ascending);
    printf("{\"name\": \"faults\", \"bytes\": %d, \"keel\": %.9g, \"peer\": %.9g}\n", FAULTS, times[FAULTS / 2], times[FAULTS - 1]);
}

int main(void) {
    for (int at = 0; at < BUFFERS; at++) {
        isolated.ordinary[at] = direct.ordinary[at] = keel_host(malloc(BYTES), KEEL_U8, 2, (int64_t[]){HEIGHT, WIDTH});
        fill_random(direct.ordinary[at].data, BYTES);
    }
    open_side(&direct, "cuda");
    open_side(&isolated, "isolated:cuda");
    for (int at = 0; at < BUFFERS; at++) {
        keel_array frame;
        expected[at] = keel_host(malloc(BYTES), KEEL_U8, 2, (int64_t[]){HEIGHT, WIDTH});
        check(keel_upload(direct.gpu, &direct.ordinary[at], &frame));
        check(keel_download(direct.gpu, filter(direct.gpu, frame), &expected[at]));
    }

    isolated.frames = isolated.pinned, direct.frames = direct.pinned;
    both("A 3840×2160 frame through a pipeline, from pinned memory", BYTES, 7, frame_time);
    isolated.frames = isolated.ordinary, direct.frames = direct.ordinary;
    both("The same, from ordinary memory", BYTES, 7, frame_time);
    both("Queueing a launch", 0, 101, queueing);
    both("A launch in a batch of 200, to its end", 0, 101, batch_to_its_end);
    both("One launch and `keel_synchronize`", 0, 101, one_to_its_end);
    both("The same, after a pause of 3 ms", 0, 101, after_a_pause);
    both("A download of 8 KiB", 0, 501, download_time);
    measure_faults(&isolated);
    frame_time(&isolated);
    check(keel_close(isolated.gpu));
    check(keel_close(direct.gpu));
    return 0;
}
