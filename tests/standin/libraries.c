/* cuFFT, cuBLAS and cuSOLVER, which are links to this same file. They compute nothing, and check only their objects,
 * streams and work areas. A function that has more parameters than it reads here leaves them out. */
#include "standin.h"

enum { WORK_BYTES = 4096 };

static int make(Object **object) { return *object = create(LIBRARY_OBJECT), 0; }

/* The real ones wait for the whole GPU here. */
static int unmake(Object *object) {
    REQUIRE(object, LIBRARY_OBJECT);
    return destroy(object), finish_all(), 0;
}

static int set_stream(Object *object, Object *stream) {
    REQUIRE(object, LIBRARY_OBJECT);
    if (stream) REQUIRE(stream, STREAM);
    return object->owner = stream, 0;
}

static int set_work_area(Object *object, void *start, size_t bytes) {
    REQUIRE(object, LIBRARY_OBJECT);
    if ((uintptr_t)start % 256) return violation("a library's work area is not aligned");
    return containing(ALLOCATION, start, bytes) ? 0 : violation("a library's work area is not in device memory");
}

static int compute(Object *object) {
    REQUIRE(object, LIBRARY_OBJECT);
    return object->owner ? 0 : violation("a library was left to work on the default stream, or on one that has gone");
}

static Object *plan_of(int number) {
    FOR_EACH(object, LIBRARY_OBJECT)
        if (object->id == (uint64_t)number) return object;
    return NULL;
}

#define PROPERTY(library) API int library##GetProperty(int which, int *value) { return *value = 7 + which, 0; }
#define OBJECT(create_name, destroy_name) \
    API int create_name(Object **object) { ENTER_CONTEXT; return make(object); } \
    API int destroy_name(Object *object) { ENTER_CONTEXT; return unmake(object); }
#define SET_STREAM(name) API int name(Object *object, Object *stream) { ENTER_CONTEXT; return set_stream(object, stream); }
#define COMPUTE(name) API int name(Object *object) { ENTER_CONTEXT; return compute(object); }
#define WITH_SIZE(name) COMPUTE(name) COMPUTE(name##_bufferSize)

PROPERTY(cufft)
API int cufftCreate(int *plan) { ENTER_CONTEXT; return *plan = create(LIBRARY_OBJECT)->id, 0; }
API int cufftDestroy(int plan) { ENTER_CONTEXT; return unmake(plan_of(plan)); }
API int cufftSetStream(int plan, Object *stream) { ENTER_CONTEXT; return set_stream(plan_of(plan), stream); }
API int cufftSetWorkArea(int plan, void *start) { ENTER_CONTEXT; return set_work_area(plan_of(plan), start, WORK_BYTES); }
API int cufftXtExec(int plan) { ENTER_CONTEXT; return compute(plan_of(plan)); }

API int cufftSetAutoAllocation(int plan, int is_on) {
    ENTER_CONTEXT;
    REQUIRE(plan_of(plan), LIBRARY_OBJECT);
    return is_on ? violation("cuFFT was left to allocate its work area") : 0;
}

API int cufftMakePlanMany64(int plan, int rank, long long *lengths, long long *in, long long in_step, long long in_distance,
                            long long *out, long long out_step, long long out_distance, int type, long long count, size_t *bytes) {
    ENTER_CONTEXT;
    REQUIRE(plan_of(plan), LIBRARY_OBJECT);
    const int is_alike = in == out && in_step == out_step && in_distance == out_distance;
    if (rank < 1 || rank > 3 || lengths[0] < 2 || count < 1 || !type || !is_alike) return violation("a plan is out of range");
    return *bytes = WORK_BYTES, 0;
}

PROPERTY(cublas)
OBJECT(cublasCreate_v2, cublasDestroy_v2)
SET_STREAM(cublasSetStream_v2)
API int cublasSetWorkspace_v2(Object *object, void *start, size_t bytes) { ENTER_CONTEXT; return set_work_area(object, start, bytes); }
COMPUTE(cublasGemmEx_64)
COMPUTE(cublasGemmStridedBatchedEx_64)
COMPUTE(cublasStrsm_v2)
COMPUTE(cublasSgetrfBatched)
COMPUTE(cublasSgetrsBatched)

/* It has f32 alone. */
PROPERTY(cusolver)
OBJECT(cusolverDnCreate, cusolverDnDestroy)
OBJECT(cusolverDnCreateParams, cusolverDnDestroyParams)
OBJECT(cusolverDnCreateGesvdjInfo, cusolverDnDestroyGesvdjInfo)
OBJECT(cusolverDnCreateSyevjInfo, cusolverDnDestroySyevjInfo)
SET_STREAM(cusolverDnSetStream)
COMPUTE(cusolverDnSgetrs)
COMPUTE(cusolverDnSpotrfBatched)
WITH_SIZE(cusolverDnSgetrf)
WITH_SIZE(cusolverDnSpotrf)
WITH_SIZE(cusolverDnSgeqrf)
WITH_SIZE(cusolverDnSorgqr)
WITH_SIZE(cusolverDnSgesvd)
WITH_SIZE(cusolverDnSgesvdjBatched)
WITH_SIZE(cusolverDnSsyevd)
WITH_SIZE(cusolverDnSsyevjBatched)
WITH_SIZE(cusolverDnXgeev)
