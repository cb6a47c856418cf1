#include "manual.h"

int main(void) {
    keel_array cumulative_sum, generator;
    CHECK(keel_open(NULL, &gpu));
    const keel_array x = uploaded(keel_host((float[]){1, 2, 3}, KEEL_F32, 1, (int64_t[]){3})), noise = x;
#include "1.inc"
    EXPECT(total_of(cumulative_sum) == 1 + 3 + 6);

    const uint64_t seed = 41;
#include "2.inc"
    EXPECT(total_of(generator) == seed + 1 && total_of(noise) != 6);
    return finish();
}
