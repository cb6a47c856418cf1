#include "manual.h"

/* cuFFT's part is played on cpu, whose pointers are the host's. examples/cufft runs the real one. */
#define cufftExecC2C(plan, in, out, direction) (*(float *)(out) = 7)

int main(void) {
    keel_array signal;
    keel_access access;
    void *pointer, *stream = NULL;
    CHECK(keel_open(NULL, &gpu));
    CHECK(keel_array_zeros(gpu, KEEL_F32, 1, (int64_t[]){4}, KEEL_ROW_MAJOR, &signal));
#include "1.inc"
    EXPECT(total_of(signal) == 7);
    return finish();
}
