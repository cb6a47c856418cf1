#include "manual.h"

static int next_frame(keel_host_array *host) {
    static int frames;
    return *host = square_frame(), frames++ < 3;
}

int main(void) {
    keel_host_array host;
    keel_array image = 0, result, kept = 0;
    CHECK(keel_open(NULL, &gpu));
#include "1.inc"
    /* A median takes the four corners off. */
    EXPECT(total_of(kept) == 200 * (16 * 16 - 4));
    finish();
    EXPECT(keel_download(gpu, image, &host) == KEEL_ERROR_INVALID_HANDLE);
    return 0;
}
