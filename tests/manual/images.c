#include "manual.h"

int main(void) {
    keel_array rgb, gray, mask;
    keel_components found;
    CHECK(keel_open(NULL, &gpu));
    const keel_array raw = uploaded(square_frame());
#include "1.inc"
    EXPECT(total_of(found.count) == 1);
    return finish();
}
