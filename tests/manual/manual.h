/* Each program here includes its page's C blocks as 1.inc, 2.inc and so on. They check no status, so `finish` does. */
#pragma once
#include "../c/require.h"
#include <string.h>

enum { SIDE = 32 };

static keel_client gpu;

/* Black, with one bright square. */
static inline keel_host_array square_frame(void) {
    static uint8_t pixels[SIDE][SIDE];
    for (int y = 8; y < 24; y++) memset(&pixels[y][8], 200, 16);
    return keel_host(pixels, KEEL_U8, 2, (int64_t[]){SIDE, SIDE});
}

static inline keel_array uploaded(keel_host_array host) {
    keel_array array;
    CHECK(keel_upload(gpu, &host, &array));
    return array;
}

static inline double total_of(keel_array array) {
    keel_array wide, sum;
    double total;
    const keel_host_array host = keel_host(&total, KEEL_F64, 0, NULL);
    CHECK(keel_map(gpu, "x", &(keel_operand){"x", keel_arg_array(array)}, 1, KEEL_F64, NULL, 0, &wide));
    CHECK(keel_reduce(gpu, wide, KEEL_REDUCE_SUM, NULL, 0, &sum));
    CHECK(keel_download(gpu, sum, &host));
    return total;
}

#define EXPECT(condition) require(condition, #condition)

static inline int finish(void) { return EXPECT(!*keel_last_error()), 0; }
