/* The cost of a launch beside cuLaunchKernel, and of a kernel on a host array, whose peer is in run.py. */
#include "bench.h"

enum { BATCH = 200, ROUNDS = 501, COUNT = 2048 };

/* Both sides launch this very code: x[i] += step for i < n. */
static const char add_ptx[] =
    ".version 7.0\n.target sm_52\n.address_size 64\n"
    ".visible .entry add(.param .u64 x, .param .f64 step, .param .u32 n) {\n"
    "  .reg .pred p; .reg .b32 r<4>; .reg .b64 a<2>; .reg .f64 f<2>;\n"
    "  mov.u32 r0, %ctaid.x; mov.u32 r1, %ntid.x; mov.u32 r2, %tid.x; mad.lo.u32 r0, r0, r1, r2;\n"
    "  ld.param.u32 r3, [n]; setp.ge.u32 p, r0, r3; @p ret;\n"
    "  ld.param.u64 a0, [x]; cvta.to.global.u64 a0, a0; mad.wide.u32 a1, r0, 8, a0;\n"
    "  ld.param.f64 f0, [step]; ld.global.f64 f1, [a1]; add.f64 f1, f1, f0; st.global.f64 [a1], f1;\n"
    "  ret;\n}\n";

static const char add_source[] =
    "template <class T> __global__ void add(T *x, T step, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) x[i] += step;\n"
    "}\n";

typedef struct {
    keel_client gpu;
    keel_kernel kernel;
    keel_array array;
    keel_host_array host;
    void *stream, *function;
    uint64_t address;
    int launches;
} Job;

static double keel_batch(void *data) {
    Job *job = data;
    const double start = seconds();
    for (int launch = 0; launch < BATCH; launch++) {
        const keel_grid grid = keel_grid_exact(COUNT / 256, 1, 1, 256, 1, 1);
        const keel_arg args[] = {keel_arg_array(job->array), keel_arg_float(1), keel_arg_int(COUNT)};
        check(keel_launch(job->gpu, job->kernel, &grid, args, 3));
    }
    const double time = seconds() - start;
    check(keel_synchronize(job->gpu));
    job->launches += BATCH;
    return time / BATCH;
}

/* The peer needs the context to be current. Keel does not, and then has to push and pop it. */
static double keel_batch_with_no_context(void *data) {
    void *context;
    CU(cuCtxPopCurrent_v2, &context);
    const double time = keel_batch(data);
    CU(cuCtxPushCurrent_v2, context);
    return time;
}

static double driver_batch(void *data) {
    Job *job = data;
    const double start = seconds();
    for (int launch = 0; launch < BATCH; launch++) {
        void *args[] = {&job->address, &(double){1}, &(int){COUNT}};
        CU(cuLaunchKernel, job->function, COUNT / 256u, 1u, 1u, 256u, 1u, 1u, 0u, job->stream, args, NULL);
    }
    const double time = seconds() - start;
    CU(cuStreamSynchronize, job->stream);
    return time / BATCH;
}

static void measure_launch(Job job) {
    static double ours[COUNT], theirs[COUNT];
    const keel_host_array host = keel_host(ours, KEEL_F64, 1, (int64_t[]){COUNT});
    void *module;
    check(keel_kernel_load(job.gpu, add_ptx, sizeof add_ptx, "add", "double *x, double step, int n", &job.kernel));
    check(keel_upload(job.gpu, &host, &job.array));
    CU(cuModuleLoadData, &module, add_ptx);
    CU(cuModuleGetFunction, &job.function, module, "add");
    CU(cuMemAlloc_v2, &job.address, sizeof theirs);
    CU(cuMemsetD8Async, job.address, 0, sizeof theirs, job.stream);

    compare("launch", 0, ROUNDS, keel_batch, driver_batch, &job);
    compare("launch with no context", 0, ROUNDS, keel_batch_with_no_context, driver_batch, &job);
    check(keel_download(job.gpu, job.array, &host));
    CU(cuMemcpyDtoH_v2, theirs, job.address, sizeof theirs);
    for (int index = 0; index < COUNT; index++) require(ours[index] == job.launches && theirs[index] == job.launches, "a launch was lost");
}

static double keel_on_host(void *data) {
    Job *job = data;
    const double start = seconds();
    const keel_grid grid = keel_grid_cover(job->host.shape[0], 1, 1);
    const keel_arg args[] = {keel_arg_host(&job->host), keel_arg_float(1), keel_arg_int(job->host.shape[0])};
    check(keel_launch(job->gpu, job->kernel, &grid, args, 3));
    job->launches++;
    return seconds() - start;
}

static void measure_host_array(Job job, const char *kernel, keel_dtype dtype, int64_t count, int rounds) {
    const size_t bytes = count * keel_dtype_size(dtype);
    void *data = malloc(bytes);
    for (int64_t index = 0; index < count; index++) {
        if (dtype == KEEL_F64) ((double *)data)[index] = (double)(index % 1000);
        else ((float *)data)[index] = (float)(index % 1000);
    }
    job.host = keel_host(data, dtype, 1, &count);
    check(keel_kernel_compile(job.gpu, add_source, kernel, NULL, &job.kernel));
    compare("host array", bytes, rounds, keel_on_host, NULL, &job);
    for (int64_t index = 0; index < count; index++) {
        const double value = dtype == KEEL_F64 ? ((double *)data)[index] : ((float *)data)[index];
        require(value == (double)(index % 1000 + job.launches), "a host array came back wrong");
    }
    free(data);
}

int main(void) {
    Job job = {0};
    job.stream = open_both(&job.gpu);
    /* The warnings stay on, as a user has them; only their text is kept off the terminal. */
    check(keel_setting_set("log", "error"));
    measure_launch(job);
    measure_host_array(job, "add<double>", KEEL_F64, COUNT, 2001);
    measure_host_array(job, "add<float>", KEEL_F32, 3840 * 2160, 101);
    check(keel_close(job.gpu));
    return 0;
}
