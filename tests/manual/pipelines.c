#include "manual.h"

int main(void) {
    const keel_host_array pixels = square_frame();
    const int64_t *shape = pixels.shape, stamp = 0;
    keel_recording recording;
    keel_array frame, level, smooth, mask;
    keel_pipeline pipeline;
    keel_ticket ticket;
    keel_host_array result;
    CHECK(keel_open(NULL, &gpu));
    /* The result goes with the ticket, so it is looked at just before. */
#define keel_release(ticket) EXPECT(((uint8_t *)result.data)[16 * SIDE + 16] && !*(uint8_t *)result.data), keel_release(ticket)
#include "1.inc"
    return finish();
}
