/* Devices, contexts, the ledger, and the controls that tests use. */
#include "standin.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Context contexts[MAX_DEVICES];
Object *objects[KIND_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local Context *stack[64];
static _Thread_local int depth;
static pid_t started_in;
static int torn_down, fault, fail_code;
static long violations, fail_countdown, next_id;
static char fail_function[64];

int setting(const char *name, int fallback) {
#ifdef _WIN32
    /* getenv would read this DLL's own copy, made when it was loaded. */
    unsigned long GetEnvironmentVariableA(const char *, char *, unsigned long);
    char text[32], *value = GetEnvironmentVariableA(name, text, sizeof text) ? text : NULL;
#else
    const char *value = getenv(name);
#endif
    return value ? atoi(value) : fallback;
}

int violation(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("stand-in violation: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    violations++;
    if (torn_down) _exit(99);
    return INVALID_HANDLE;
}

Context *current(void) { return depth ? stack[depth - 1] : NULL; }

int enter(const char *function, int needs_context) {
    pthread_mutex_lock(&lock);
    if (torn_down) return violation("%s was called after the driver's exit hook", function);
    if (started_in != getpid()) return NOT_INITIALIZED;
    if (needs_context && !current()) return violation("%s was called with no current context", function);
    if (needs_context && !current()->active) return CONTEXT_DESTROYED;
    if (needs_context && fault) return fault;
    if (fail_countdown && strstr(function, fail_function) && --fail_countdown == 0) return fail_code;
    return check_capture(function);
}

void leave(int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}

Object *create(Kind kind) {
    Object *object = calloc(1, sizeof *object);
    *object = (Object){.kind = kind, .context = current(), .next = objects[kind], .id = ++next_id};
    return objects[kind] = object;
}

void destroy(Object *object) {
    for (Object **link = &objects[object->kind]; *link; link = &(*link)->next)
        if (*link == object) {
            *link = object->next;
            break;
        }
    const int may_own = object->kind == STREAM || object->kind == POOL || object->kind == MODULE;
    for (Kind kind = 0; may_own && kind < KIND_COUNT; kind++)
        FOR_EACH(other, kind)
            if (other->owner == object) other->owner = NULL;
    if (object->kind == STREAM) discard_work(object);
    free(object->kernel);
    if (object->kind == ALLOCATION || object->kind == VARIABLE) aligned_free(object->start);
    else if (object->kind != REGISTRATION) free(object->start);
    free(object);
}

int is_live(const Object *object, Kind kind) {
    FOR_EACH(live, kind)
        if (live == object) return 1;
    return kind == ALLOCATION && is_live(object, VARIABLE);
}

/* Pools and their memory outlive a context, as they do in the real driver. */
static void reset(Context *context) {
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        for (Object *object = objects[kind]; object;) {
            int survives = kind == POOL || (kind == ALLOCATION && object->owner);
            if (object->context == context && !survives) destroy(object), object = objects[kind];
            else object = object->next;
        }
    context->active = 0;
}

static void tear_down(void) {
    if (started_in != getpid()) return;
#ifdef _WIN32
    /* The other threads are dead by now, and one may have held it. */
    lock = PTHREAD_MUTEX_INITIALIZER;
#endif
    pthread_mutex_lock(&lock);
    torn_down = 1;
    if (violations) _exit(99);
    pthread_mutex_unlock(&lock);
}

API int cuInit(unsigned flags) {
    (void)flags;
    int error = setting("STANDIN_INIT_ERROR", setting("STANDIN_DEVICES", 1) ? 0 : NO_DEVICE);
    if (!error && !started_in) started_in = getpid(), atexit(tear_down);
    return error;
}

API int cuDriverGetVersion(int *version) { return *version = setting("STANDIN_VERSION", 13000), 0; }
API int cuGetErrorString(int code, const char **text) { return code > 900 ? INVALID_VALUE : (*text = "a stand-in error", 0); }
API int cuDeviceGetCount(int *count) { ENTER; return *count = setting("STANDIN_DEVICES", 1), 0; }
API int cuDeviceGet(int *device, int ordinal) { ENTER; return *device = ordinal, 0; }
API int cuDeviceGetName(char *name, int size, int device) { ENTER; return snprintf(name, size, "Stand-in %d", device), 0; }
API int cuDeviceTotalMem_v2(size_t *bytes, int device) { ENTER; (void)device; return *bytes = TOTAL_BYTES, 0; }

API int cuDeviceGetAttribute(int *value, int attribute, int device) {
    ENTER;
    (void)device;
    const int architecture = setting("STANDIN_ARCHITECTURE", 90);
    const int values[128] = {
        [1] = 1024, [2] = 1024, [3] = 1024, [4] = 64,  /* threads in a block: in all, x, y, z */
        [5] = 0x7fffffff, [6] = 65535, [7] = 65535,    /* blocks in a grid */
        [8] = 48 * 1024, [97] = (architecture < 70 ? 48 : architecture < 80 ? 64 : architecture % 10 ? 99 : 227) * 1024, /* shared memory: plain, and on request */
        [16] = 132, [75] = architecture / 10, [76] = architecture % 10,
        [17] = is_wddm(),                              /* the watchdog */
#ifdef _WIN32
        [35] = !is_wddm(),                             /* the other driver model, TCC */
#endif
        [115] = setting("STANDIN_POOLS", 1),
    };
    return *value = values[attribute % 128], 0;
}

API int cuDevicePrimaryCtxRetain(Context **context, int device) {
    ENTER;
    *context = &contexts[device];
    if (!contexts[device].active) contexts[device].active = 1, contexts[device].id = ++next_id;
    return contexts[device].retains++, 0;
}

API int cuDevicePrimaryCtxRelease_v2(int device) {
    ENTER;
    if (contexts[device].retains == 0) return violation("the primary context was released once too often");
    if (--contexts[device].retains == 0) reset(&contexts[device]);
    return 0;
}

API int cuDevicePrimaryCtxReset_v2(int device) { ENTER; return reset(&contexts[device]), 0; }

API int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
    ENTER;
    return *flags = 0, *active = contexts[device].active, 0;
}

/* A private context, for a neighbour. */
API int cuCtxCreate_v2(Context **context, unsigned flags, int device) {
    ENTER;
    (void)flags, (void)device;
    *context = &contexts[MAX_DEVICES - 1];
    **context = (Context){.active = 1, .id = ++next_id};
    return stack[depth++] = *context, 0;
}

API int cuCtxGetId(Context *context, uint64_t *id) { ENTER; return context->active ? (*id = context->id, 0) : CONTEXT_DESTROYED; }
API int cuCtxGetCurrent(Context **context) { ENTER; return *context = current(), 0; }
API int cuCtxPushCurrent_v2(Context *context) { ENTER; return stack[depth++] = context, 0; }
API int cuCtxSynchronize(void) { ENTER_CONTEXT; return finish_all(), 0; }

API int cuCtxPopCurrent_v2(Context **context) {
    ENTER;
    if (!depth) return violation("a context was popped from an empty stack");
    return *context = stack[--depth], 0;
}

/* The nth later call whose name contains `function` gives `code`. Returns how many calls the last order had left. */
API long standin_fail(const char *function, long nth, int code) {
    long left = fail_countdown;
    snprintf(fail_function, sizeof fail_function, "%s", function);
    fail_countdown = nth, fail_code = code;
    return left;
}

/* From now on every call in a context gives `code`, as after a kernel's fault. */
API void standin_fault(int code) { fault = code; }
int current_fault(void) { return fault; }

API long standin_count(const char *name) {
    static const char *const kinds[KIND_COUNT] = {"streams", "events", "modules", "pools", "allocations", "registrations", "graphs", "library_objects", "variables"};
    long count = strcmp(name, "violations") ? 0 : violations;
    pthread_mutex_lock(&lock);
    for (int device = 0; device < MAX_DEVICES; device++) count += strcmp(name, "retains") ? 0 : contexts[device].retains;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        FOR_EACH(object, kind) count += !object->is_default && !strcmp(name, kinds[kind]);
    pthread_mutex_unlock(&lock);
    return count;
}
