#include "manual.h"

int main(void) {
    keel_array picture, smooth;
#include "1.inc"
    EXPECT(access("smooth.png", R_OK) == 0);
    return finish();
}
