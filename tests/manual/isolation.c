#include "manual.h"

int main(void) {
    int32_t value = 7;
    keel_host_array mirror, host = keel_host(&value, KEEL_I32, 0, NULL);
    keel_mapping mapping;
    keel_kernel faulty;
    const keel_grid grid = keel_grid_exact(1, 1, 1, 1, 1, 1);
    CHECK(keel_open(&(keel_open_options){.size = sizeof(keel_open_options), .device = "isolated:cpu"}, &gpu));
    CHECK(keel_kernel_compile(gpu, "__global__ void faulty() { __trap(); }", NULL, NULL, &faulty));
    const keel_array precious = uploaded(host);
    value = 0;
#include "1.inc"
    EXPECT(value == 7 && strstr(keel_last_error(), "'faulty'"));
    return 0;
}
