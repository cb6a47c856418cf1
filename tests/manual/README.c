#include "manual.h"

int main(void) {
    keel_scope scope;
    keel_array frame, smooth;
    const keel_host_array host = square_frame();
    CHECK(keel_open(NULL, &gpu));
#include "1.inc"
    const uint8_t *row = (uint8_t *)host.data + 16 * SIDE;
    EXPECT(row[5] == 0 && row[7] == 63 && row[16] == 200);
    return finish();
}
