/* The host's time for calls that the first release had, in two builds of the library that take turns.
 * Usage: releases DEVICE THIS.so EARLIER.so */
#include "bench.h"

enum { SIDE = 64, BATCH = 100, ROUNDS = 151 };

typedef struct {
    void *library;
    keel_client gpu;
    keel_kernel add;
    keel_array gray, colour, floats, bytes, result;
} Build;

/* The function of that build, and not of the one that this program is linked with. */
#define IN(build, name) ((__typeof__(&name))dlsym((build)->library, #name))
#define CALL(build, name, ...) require(IN(build, name)(__VA_ARGS__) == KEEL_OK, #name)

/* Makes the function that times a batch. Its first call makes the result, and the others write to that. */
#define OPERATION(function, name, ...) \
    static double function(Build *b) { \
        __typeof__(&name) operation = IN(b, name); \
        const double start = seconds(); \
        for (int call = 0; call < BATCH; call++) require(operation(b->gpu, __VA_ARGS__, b->result, &b->result) == KEEL_OK, #name); \
        return (seconds() - start) / BATCH; \
    }

static const double turn[] = {0.8, 0.6, 0, -0.6, 0.8, 20};

OPERATION(copy, keel_copy, b->floats)
OPERATION(map, keel_map, "2 * x + 1", &(keel_operand){.name = "x", .value = keel_arg_array(b->floats)}, 1, KEEL_F32, NULL)
OPERATION(sum, keel_reduce, b->floats, KEEL_REDUCE_SUM, NULL)
OPERATION(row_maxima, keel_reduce, b->floats, KEEL_REDUCE_MAX, &(keel_reduce_options){.size = sizeof(keel_reduce_options), .axes = 2})
OPERATION(take, keel_take, b->bytes, b->bytes)
OPERATION(gaussian, keel_image_gaussian, b->gray, 5, 5, 0, 0, NULL)
OPERATION(box, keel_image_box, b->gray, 15, 15, NULL)
OPERATION(median, keel_image_median, b->gray, 3, NULL)
OPERATION(opening, keel_image_open, b->gray, NULL, 5, 5, NULL)
OPERATION(to_gray, keel_image_convert_color, b->colour, KEEL_COLOR_RGB, KEEL_COLOR_GRAY)
OPERATION(resize, keel_image_resize, b->colour, SIDE / 2, SIDE / 2, KEEL_INTERPOLATE_LINEAR)
OPERATION(warp, keel_image_warp_affine, b->gray, turn, SIDE, SIDE, NULL)
OPERATION(threshold, keel_image_threshold, b->gray, keel_arg_int(100), NULL)
OPERATION(histogram, keel_image_histogram, b->gray, NULL)
OPERATION(otsu, keel_image_otsu_level, b->gray)

static double launches(Build *b, int waits_for_each) {
    __typeof__(&keel_launch) launch = IN(b, keel_launch);
    __typeof__(&keel_synchronize) synchronize = IN(b, keel_synchronize);
    const keel_grid grid = keel_grid_exact(8, 1, 1, 256, 1, 1);
    if (!b->result) CALL(b, keel_array_zeros, b->gpu, KEEL_I32, 1, (int64_t[]){8 * 256}, KEEL_ROW_MAJOR, &b->result);
    const double start = seconds();
    for (int call = 1; call <= BATCH; call++) {
        require(launch(b->gpu, b->add, &grid, (keel_arg[]){keel_arg_array(b->result)}, 1) == KEEL_OK, "keel_launch");
        if (waits_for_each || call == BATCH) require(synchronize(b->gpu) == KEEL_OK, "keel_synchronize");
    }
    return (seconds() - start) / BATCH;
}

static double batch_of_launches(Build *b) { return launches(b, 0); }
static double launch_and_wait(Build *b) { return launches(b, 1); }

static double download(Build *b) {
    static float values[SIDE * SIDE];
    __typeof__(&keel_download) operation = IN(b, keel_download);
    const keel_host_array host = keel_host(values, KEEL_F32, 2, (int64_t[]){SIDE, SIDE});
    memset(values, 0, sizeof values);
    const double start = seconds();
    for (int call = 0; call < BATCH; call++) require(operation(b->gpu, b->floats, &host) == KEEL_OK, "keel_download");
    const double time = (seconds() - start) / BATCH;
    if (!b->result) CALL(b, keel_upload, b->gpu, &host, &b->result);
    return time;
}

static const struct {
    const char *name;
    double (*batch)(Build *);
} operations[] = {
    {"A launch in a batch of 100, to its end", batch_of_launches}, {"One launch and `keel_synchronize`", launch_and_wait},
    {"A download of 16 KiB", download},
    {"Copy", copy}, {"Map", map}, {"Sum", sum}, {"Maxima of rows", row_maxima}, {"Take", take}, {"Gaussian", gaussian},
    {"Box", box}, {"Median", median}, {"Opening", opening}, {"RGB to gray", to_gray}, {"Resize", resize},
    {"Affine warp", warp}, {"Threshold", threshold}, {"Histogram", histogram}, {"Otsu's level", otsu},
};

static Build ours, earlier;

static double timed(Build *build, const size_t *operation) {
    /* The GPU takes a while to change from one worker to the other, which this leaves out. */
    CALL(build, keel_map, build->gpu, "x", &(keel_operand){.name = "x", .value = keel_arg_array(build->gray)}, 1, KEEL_F32, NULL, build->floats, NULL);
    CALL(build, keel_synchronize, build->gpu);
    const double time = operations[*operation].batch(build);
    CALL(build, keel_synchronize, build->gpu);
    return time;
}

static double in_ours(void *operation) { return timed(&ours, operation); }
static double in_earlier(void *operation) { return timed(&earlier, operation); }

static void open_build(Build *build, const char *device, const char *path, uint8_t *pixels) {
    const int64_t shape[] = {SIDE, SIDE, 3};
    const keel_host_array gray = keel_host(pixels, KEEL_U8, 2, shape), colour = keel_host(pixels, KEEL_U8, 3, shape);
    const keel_host_array bytes = keel_host(pixels, KEEL_U8, 1, (int64_t[]){SIDE * SIDE});
    require((build->library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND)) != NULL, path);
    CALL(build, keel_open, &(keel_open_options){.size = sizeof(keel_open_options), .device = device}, &build->gpu);
    CALL(build, keel_warning_enable, build->gpu, "all", 0);
    CALL(build, keel_kernel_compile, build->gpu, "__global__ void add(int *x) { x[blockIdx.x * blockDim.x + threadIdx.x]++; }", "add", NULL, &build->add);
    CALL(build, keel_upload, build->gpu, &gray, &build->gray);
    CALL(build, keel_upload, build->gpu, &colour, &build->colour);
    CALL(build, keel_upload, build->gpu, &bytes, &build->bytes);
    const keel_operand x = {.name = "x", .value = keel_arg_array(build->gray)};
    CALL(build, keel_map, build->gpu, "x", &x, 1, KEEL_F32, NULL, 0, &build->floats);
}

/* Releases the result, and gives its elements as doubles. */
static void take_result(Build *build, double *values) {
    keel_array doubles;
    keel_array_info info = {.size = sizeof info};
    const keel_operand x = {.name = "x", .value = keel_arg_array(build->result)};
    CALL(build, keel_map, build->gpu, "x", &x, 1, KEEL_F64, NULL, 0, &doubles);
    CALL(build, keel_array_describe, doubles, &info);
    const keel_host_array host = keel_host(values, KEEL_F64, info.rank, info.shape);
    CALL(build, keel_download, build->gpu, doubles, &host);
    CALL(build, keel_release, doubles);
    CALL(build, keel_release, build->result);
    build->result = 0;
}

int main(int count, char **arguments) {
    static uint8_t pixels[SIDE * SIDE * 3];
    static double found[SIDE * SIDE], expected[SIDE * SIDE];
    require(count == 4, "give a device, and the paths of two builds of the library");
    fill_random(pixels, sizeof pixels);
    open_build(&ours, arguments[1], arguments[2], pixels);
    open_build(&earlier, arguments[1], arguments[3], pixels);
    require(ours.library != earlier.library, "the two builds are one file");
    for (size_t at = 0; at < sizeof operations / sizeof *operations; at++) {
        compare(operations[at].name, 0, ROUNDS, in_ours, in_earlier, &at);
        take_result(&ours, found);
        take_result(&earlier, expected);
        require(memcmp(found, expected, sizeof found) == 0, "the two builds' results differ");
    }
    CALL(&ours, keel_close, ours.gpu);
    CALL(&earlier, keel_close, earlier.gpu);
    return 0;
}
