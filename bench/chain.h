/* The filter chain on 4K frames, which more than one benchmark times. */
#pragma once
#include "bench.h"

enum { WIDTH = 3840, HEIGHT = 2160, BYTES = WIDTH * HEIGHT, BUFFERS = 8, SLOTS = 4, FRAMES = 200 };

typedef keel_status Submit(keel_client, keel_pipeline, const keel_arg *, size_t, uint64_t, keel_ticket *);

static inline keel_array filter(keel_client gpu, keel_array frame) {
    check(keel_image_median(gpu, frame, 3, NULL, 0, &frame));
    check(keel_image_gaussian(gpu, frame, 5, 5, 0, 0, NULL, 0, &frame));
    check(keel_image_dilate(gpu, frame, NULL, 3, 3, NULL, 0, &frame));
    return frame;
}

/* A frame's time. The start of every result is checked on the way, and the last few are checked whole afterwards. */
static inline double time_frames(keel_client gpu, keel_pipeline pipeline, Submit *submit, const keel_host_array *frames,
                                 const keel_host_array *expected) {
    keel_ticket tickets[SLOTS];
    keel_host_array outputs[SLOTS];
    const double start = seconds();
    for (int number = 0; number < FRAMES + SLOTS; number++) {
        const int slot = number % SLOTS;
        if (number >= SLOTS) {
            check(keel_ticket_output(tickets[slot], "out", &outputs[slot]));
            require(memcmp(outputs[slot].data, expected[(number - SLOTS) % BUFFERS].data, 256) == 0, "a frame is wrong");
        }
        if (number >= FRAMES) continue;
        if (number >= SLOTS) check(keel_release(tickets[slot]));
        check(submit(gpu, pipeline, (keel_arg[]){keel_arg_host(&frames[number % BUFFERS])}, 1, 0, &tickets[slot]));
    }
    const double time = seconds() - start;
    for (int number = FRAMES - SLOTS; number < FRAMES; number++) {
        require(memcmp(outputs[number % SLOTS].data, expected[number % BUFFERS].data, BYTES) == 0, "a frame is wrong");
        check(keel_release(tickets[number % SLOTS]));
    }
    return time / FRAMES;
}
