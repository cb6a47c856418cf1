/* Puts a picture through a CUDA kernel that inks its edges. Usage: demo OUTPUT.png [INPUT.png] */
#include <keel.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *source =
    "// A stand-in for a photograph: the Mandelbrot set.\n"
    "__global__ void draw(uchar3 *picture, int width, int height) {\n"
    "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    if (x >= width || y >= height) return;\n"
    "    float cr = 3.2f * x / width - 2.2f, ci = 3.2f * (y - height / 2) / width, re = 0, im = 0;\n"
    "    int n = 0;\n"
    "    for (; n < 48 && re * re + im * im < 4; n++) {\n"
    "        float next = re * re - im * im + cr;\n"
    "        im = 2 * re * im + ci, re = next;\n"
    "    }\n"
    "    picture[y * width + x] = make_uchar3(160 + 90 * sinf(.5f * n), 160 + 90 * sinf(.4f * n + 2), 160 + 90 * cosf(.3f * n));\n"
    "}\n"
    "\n"
    "// Darkens each pixel by the strength of its Sobel gradient. Alpha stays as it is.\n"
    "template <class T> __global__ void ink(const T *in, T *out, int width, int height, int channels) {\n"
    "    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
    "    if (x >= width || y >= height) return;\n"
    "    int colours = channels < 3 ? 1 : 3;\n"
    "    float gx = 0, gy = 0;\n"
    "    for (int dy = -1; dy <= 1; dy++)\n"
    "        for (int dx = -1; dx <= 1; dx++) {\n"
    "            size_t pixel = (size_t)min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1);\n"
    "            for (int c = 0; c < colours; c++) {\n"
    "                float value = in[pixel * channels + c];\n"
    "                gx += dx * (2 - abs(dy)) * value, gy += dy * (2 - abs(dx)) * value;\n"
    "            }\n"
    "        }\n"
    "    float paper = 1 - __saturatef(1.5f * hypotf(gx, gy) / (colours * (float)T(-1)));\n"
    "    size_t at = ((size_t)y * width + x) * channels;\n"
    "    for (int c = 0; c < channels; c++) out[at + c] = c < colours ? in[at + c] * paper + 0.5f : in[at + c];\n"
    "}\n";

static void check(keel_status status) {
    if (status == KEEL_OK) return;
    fprintf(stderr, "demo: %s\n", keel_last_error());
    exit(1);
}

/* The milliseconds since the last call. */
static double lap(void) {
    static struct timespec last;
    struct timespec before = last;
    timespec_get(&last, TIME_UTC);
    return 1e3 * (double)(last.tv_sec - before.tv_sec) + 1e-6 * (double)(last.tv_nsec - before.tv_nsec);
}

static keel_array draw_picture(keel_client gpu) {
    enum { WIDTH = 1280, HEIGHT = 960 };
    keel_kernel draw;
    keel_array picture;
    check(keel_kernel_compile(gpu, source, "draw", NULL, &draw));
    check(keel_array_empty(gpu, KEEL_U8, 3, (int64_t[]){HEIGHT, WIDTH, 3}, KEEL_ROW_MAJOR, &picture));
    keel_grid grid = keel_grid_cover(WIDTH, HEIGHT, 1);
    check(keel_launch(gpu, draw, &grid, (keel_arg[]){keel_arg_array(picture), keel_arg_int(WIDTH), keel_arg_int(HEIGHT)}, 3));
    return picture;
}

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) return fputs("usage: demo OUTPUT.png [INPUT.png]\n", stderr), 2;

    keel_client gpu;
    keel_device_info device = {.size = sizeof device};
    lap();
    check(keel_open(NULL, &gpu));
    check(keel_client_device(gpu, &device));
    printf("device   %s, %s\nopen     %9.3f ms\n", device.id, device.name, lap());

    keel_array picture, inked;
    keel_array_info info = {.size = sizeof info};
    if (argc == 3) check(keel_array_load(gpu, argv[2], &picture));
    else picture = draw_picture(gpu);
    check(keel_array_describe(picture, &info));
    const int64_t height = info.shape[0], width = info.shape[1], channels = info.rank == 3 ? info.shape[2] : 1;
    if (info.rank < 2 || info.rank > 3 || channels > 4 || !(info.flags & KEEL_DENSE_ROW_MAJOR))
        return fprintf(stderr, "demo: %s is not a picture; give a PNG\n", argv[2]), 1;
    printf("%s     %9.3f ms  (%d x %d, %d channels)\n", argc == 3 ? "load" : "draw", lap(), (int)width, (int)height, (int)channels);

    keel_kernel ink;
    check(keel_kernel_compile(gpu, source, info.dtype == KEEL_U16 ? "ink<unsigned short>" : "ink<unsigned char>", NULL, &ink));
    printf("compile  %9.3f ms  (cached for the next run)\n", lap());

    keel_event start, end;
    double milliseconds;
    check(keel_array_empty(gpu, info.dtype, info.rank, info.shape, KEEL_ROW_MAJOR, &inked));
    keel_grid grid = keel_grid_cover(width, height, 1);
    keel_arg args[] = {keel_arg_array(picture), keel_arg_array(inked), keel_arg_int(width), keel_arg_int(height), keel_arg_int(channels)};
    check(keel_event_record(gpu, &start));
    check(keel_launch(gpu, ink, &grid, args, 5));
    check(keel_event_record(gpu, &end));
    check(keel_event_elapsed(start, end, &milliseconds));
    printf("kernel   %9.3f ms\n", milliseconds);

    lap();
    check(keel_array_save(gpu, inked, argv[1]));
    printf("save     %9.3f ms  (%s)\n", lap(), argv[1]);
    check(keel_close(gpu)); /* frees the arrays, the kernels and the events */
    return 0;
}
