/* Ordinary (malloc) memory to the device and back: Keel beside the driver's own copy, each until the data has
 * arrived. Sizes in KiB may be given as arguments. */
#include "bench.h"

typedef struct {
    keel_client gpu;
    keel_array array;
    keel_host_array source, destination;
    void *stream;
    uint64_t address;
    size_t bytes;
} Job;

static double keel_up(void *data) {
    const Job *job = data;
    const double start = seconds();
    check(keel_upload_into(job->gpu, &job->source, job->array));
    return seconds() - start;
}

static double keel_down(void *data) {
    const Job *job = data;
    const double start = seconds();
    check(keel_download(job->gpu, job->array, &job->destination));
    return seconds() - start;
}

static double driver_up(void *data) {
    const Job *job = data;
    const double start = seconds();
    CU(cuMemcpyHtoDAsync_v2, job->address, job->source.data, job->bytes, job->stream);
    CU(cuStreamSynchronize, job->stream);
    return seconds() - start;
}

static double driver_down(void *data) {
    const Job *job = data;
    const double start = seconds();
    CU(cuMemcpyDtoHAsync_v2, job->destination.data, job->address, job->bytes, job->stream);
    CU(cuStreamSynchronize, job->stream);
    return seconds() - start;
}

static void check_round_trip(Job *job, Trial *down) {
    memset(job->destination.data, 0, job->bytes);
    down(job);
    require(memcmp(job->source.data, job->destination.data, job->bytes) == 0, "the data came back changed");
}

static void measure(Job job, void *source, void *destination, const char *up, const char *down) {
    const int64_t count = (int64_t)job.bytes;
    const int rounds = job.bytes >= 128 << 20 ? 11 : job.bytes >= 4 << 20 ? 41 : 401;
    job.source = keel_host(source, KEEL_U8, 1, &count), job.destination = keel_host(destination, KEEL_U8, 1, &count);
    fill_random(source, job.bytes);
    check(keel_array_empty(job.gpu, KEEL_U8, 1, &count, KEEL_ROW_MAJOR, &job.array));
    CU(cuMemAlloc_v2, &job.address, job.bytes);
    compare(up, job.bytes, rounds, keel_up, driver_up, &job);
    compare(down, job.bytes, rounds, keel_down, driver_down, &job);
    check_round_trip(&job, keel_down);
    check_round_trip(&job, driver_down);
    CU(cuMemFree_v2, job.address);
    check(keel_release(job.array));
}

int main(int argc, char **argv) {
    static const size_t usual_kib[] = {1, 16, 64, 128, 256, 512, 1 << 10, 2 << 10, 4 << 10, 8 << 10, 32 << 10, 256 << 10, 1 << 20};
    const int size_count = argc > 1 ? argc - 1 : (int)(sizeof usual_kib / sizeof *usual_kib);
    Job job = {0};
    job.stream = open_both(&job.gpu);
    for (int index = 0; index < size_count; index++) {
        job.bytes = (argc > 1 ? strtoul(argv[index + 1], NULL, 10) : usual_kib[index]) << 10;
        void *source = malloc(job.bytes), *destination = malloc(job.bytes);
        require(source && destination, "out of host memory");
        measure(job, source, destination, "upload", "download");
        free(source), free(destination);
    }

    /* Pinned memory shows the rate of the bus. */
    char *pinned;
    keel_pinned handle;
    job.bytes = 32 << 20;
    check(keel_pinned_allocate(job.gpu, 2 * job.bytes, (void **)&pinned, &handle));
    measure(job, pinned, pinned + job.bytes, "pinned upload", "pinned download");
    check(keel_close(job.gpu));
    return 0;
}
