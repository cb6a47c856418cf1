/* Runs cuFFT on Keel's arrays, with no copy and no wait. It needs the CUDA toolkit:
 *   cc spectrum.c -I$CUDA_PATH/include -L$CUDA_PATH/lib64 -lcufft -lkeel -lm */
#include <cufft.h>
#include <keel.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source =
    "__global__ void tone(float2 *signal, int cycles, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) sincospif(2.0f * ((long long)cycles * i % n) / n, &signal[i].y, &signal[i].x);\n"
    "}\n";

static void check(keel_status status) {
    if (status != KEEL_OK) fprintf(stderr, "%s\n", keel_last_error()), exit(1);
}

static void check_fft(cufftResult result) {
    if (result != CUFFT_SUCCESS) fprintf(stderr, "cuFFT error %d\n", result), exit(1);
}

int main(void) {
    enum { N = 1 << 16 };
    keel_client gpu;
    keel_kernel tone;
    check(keel_open(&(keel_open_options){.size = sizeof(keel_open_options), .device = "cuda"}, &gpu));
    check(keel_kernel_compile(gpu, source, "tone", NULL, &tone));

    /* cuFFT works in the current context, here on its default stream. */
    cufftHandle plan;
    check(keel_context_push(gpu));
    check_fft(cufftPlan1d(&plan, N, CUFFT_C2C, 1));

    for (int cycles = 440; cycles <= 1760; cycles *= 2) {
        keel_scope frame;
        keel_array signal;
        check(keel_workspace_open(gpu, NULL, &frame));
        check(keel_array_empty(gpu, KEEL_COMPLEX_F32, 1, (int64_t[]){N}, KEEL_ROW_MAJOR, &signal));
        keel_grid grid = keel_grid_cover(N, 1, 1);
        check(keel_launch(gpu, tone, &grid, (keel_arg[]){keel_arg_array(signal), keel_arg_int(cycles), keel_arg_int(N)}, 3));

        /* The transform waits for the kernel, and the map for the transform. */
        void *pointer;
        keel_access access;
        check(keel_access_begin(gpu, signal, KEEL_WRITE, NULL, &pointer, &access));
        check_fft(cufftExecC2C(plan, pointer, pointer, CUFFT_FORWARD));
        check(keel_access_end(access));

        keel_host_array host;
        keel_mapping mapping;
        check(keel_array_map(gpu, signal, KEEL_READ, &host, &mapping));
        const cufftComplex *spectrum = host.data;
        int peak = 0;
        for (int bin = 1; bin < N; bin++)
            if (hypotf(spectrum[bin].x, spectrum[bin].y) > hypotf(spectrum[peak].x, spectrum[peak].y)) peak = bin;
        printf("peak %.3f at %d\n", spectrum[peak].x / N, peak);
        check(keel_array_unmap(mapping));
        check(keel_scope_close(frame));
    }

    check_fft(cufftDestroy(plan));
    check(keel_context_pop());
    check(keel_close(gpu));
    return 0;
}
