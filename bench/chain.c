/* A filter chain with a 4K frame in and a frame out, from registered memory, beside the bus with both ways busy. */
#include "chain.h"

enum { ROUNDS = 9 };

typedef struct {
    keel_client gpu;
    keel_pipeline pipeline;
    Submit *submit;
    keel_host_array frames[BUFFERS], expected[BUFFERS];
    void *landings[SLOTS], *up_stream, *down_stream;
    uint64_t up, down;
} Job;

static double through_pipeline(void *argument) {
    Job *job = argument;
    return time_frames(job->gpu, job->pipeline, job->submit, job->frames, job->expected);
}

static double copies_alone(void *argument) {
    Job *job = argument;
    const double start = seconds();
    for (int number = 0; number < FRAMES; number++) {
        CU(cuMemcpyHtoDAsync_v2, job->up, job->frames[number % BUFFERS].data, (size_t)BYTES, job->up_stream);
        CU(cuMemcpyDtoHAsync_v2, job->landings[number % SLOTS], job->down, (size_t)BYTES, job->down_stream);
    }
    CU(cuStreamSynchronize, job->up_stream);
    CU(cuStreamSynchronize, job->down_stream);
    return (seconds() - start) / FRAMES;
}

int main(void) {
    Job job;
    keel_pinned pinned;
    keel_recording recording;
    keel_array frame;
    const int64_t shape[] = {HEIGHT, WIDTH};
    job.up_stream = open_both(&job.gpu);
    CU(cuStreamCreate, &job.down_stream, 1u);
    CU(cuMemAlloc_v2, &job.up, (size_t)BYTES);
    CU(cuMemAlloc_v2, &job.down, (size_t)BYTES);
    for (int at = 0; at < SLOTS; at++) check(keel_pinned_allocate(job.gpu, BYTES, &job.landings[at], &pinned));
    for (int at = 0; at < BUFFERS; at++) {
        job.frames[at] = keel_host(aligned_alloc(4096, BYTES), KEEL_U8, 2, shape);
        job.expected[at] = keel_host(malloc(BYTES), KEEL_U8, 2, shape);
        fill_random(job.frames[at].data, BYTES);
        check(keel_pinned_register(job.gpu, job.frames[at].data, BYTES, &pinned));
        check(keel_upload(job.gpu, &job.frames[at], &frame));
        check(keel_download(job.gpu, filter(job.gpu, frame), &job.expected[at]));
    }
    check(keel_record_begin(job.gpu, &recording));
    check(keel_record_input(recording, KEEL_U8, 2, shape, KEEL_ROW_MAJOR, &frame));
    check(keel_record_output(recording, "out", filter(job.gpu, frame), 0));
    check(keel_record_end(recording, &(keel_pipeline_options){.slots = SLOTS}, &job.pipeline));

    job.submit = keel_pipeline_submit;
    compare("keel_pipeline_submit", BYTES, ROUNDS, through_pipeline, copies_alone, &job);
    job.submit = keel_pipeline_submit_async;
    compare("keel_pipeline_submit_async", BYTES, ROUNDS, through_pipeline, copies_alone, &job);
    check(keel_close(job.gpu));
    return 0;
}
