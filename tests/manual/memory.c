#include "manual.h"

int main(void) {
    static uint8_t bitmap[227 * 684] = {[681] = 9, [226 * 684] = 5};
    keel_array image, top_row;
    keel_mapping mapping;
    CHECK(keel_open(NULL, &gpu));
#include "1.inc"
    CHECK(keel_array_slice(gpu, image, 0, 0, 1, 1, &top_row));
    EXPECT(total_of(image) == 5 && total_of(top_row) == 5);

    CHECK(keel_array_zeros(gpu, KEEL_F32, 1, (int64_t[]){4}, KEEL_ROW_MAJOR, &image));
#include "2.inc"
    EXPECT(total_of(image) == 1);
    return finish();
}
