#include "manual.h"

int main(void) {
    keel_array spectra, padded, x;
    CHECK(keel_open(NULL, &gpu));
    const keel_array signals = uploaded(keel_host((float[]){1, 2, 3, 4}, KEEL_F32, 2, (int64_t[]){2, 2}));
#include "1.inc"
    EXPECT(total_of(padded) > 9.999 && total_of(padded) < 10.001);

    const keel_array a = uploaded(keel_host((float[]){2, 0, 0, 2}, KEEL_F32, 2, (int64_t[]){2, 2})), b = signals;
    const keel_array statuses = uploaded(keel_host((int32_t[]){7}, KEEL_I32, 0, NULL));
#include "2.inc"
    EXPECT(total_of(x) == 5 && total_of(statuses) == 0);
    return finish();
}
