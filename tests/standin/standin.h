/* A test-only stand-in for libcuda.so.1: contexts per thread, a ledger, resets and injected errors. It runs no
 * kernels. Queued work is put off until something waits for it, so that missing ordering gives wrong data. A call
 * that the real driver would answer with a crash or with garbage is a violation, which fails the process at exit.
 * With STANDIN_WDDM=1 it is Windows' display driver; wddm.c says what that changes. */
#pragma once
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define API __declspec(dllexport)
#define aligned_alloc(alignment, bytes) _aligned_malloc(bytes, alignment)
#define aligned_free _aligned_free
#else
#define API __attribute__((visibility("default")))
#define aligned_free free
#endif

enum {
    INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NOT_INITIALIZED = 3, DEINITIALIZED = 4, NO_DEVICE = 100, INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201, NO_BINARY_FOR_GPU = 209, UNSUPPORTED_PTX_VERSION = 222, INVALID_HANDLE = 400, NOT_FOUND = 500, NOT_READY = 600, CONTEXT_DESTROYED = 709,
    ALREADY_REGISTERED = 712, LAUNCH_TIMEOUT = 702, NOT_SUPPORTED = 801,
};
enum { MAX_DEVICES = 4 };
#define TOTAL_BYTES ((size_t)1 << 30)

typedef struct { int retains, active; uint64_t id; } Context;

/* A module's VARIABLE is taken wherever an ALLOCATION is. */
typedef enum { STREAM, EVENT, MODULE, POOL, ALLOCATION, REGISTRATION, GRAPH, LIBRARY_OBJECT, VARIABLE, KIND_COUNT } Kind;

typedef struct Object Object;
typedef struct Work Work;
struct Object {
    Kind kind;
    Context *context;
    Object *next;
    uint64_t id;
    int is_default;         /* a stream */
    char *start;            /* allocations and registrations; a module's code; a graph's nodes */
    size_t bytes;           /* the same; what a pool has reserved; how many nodes */
    Object *owner;          /* an allocation's pool; a variable's module; the stream of an event or a library's object */
    const char *name;       /* a variable's */
    char *kernel;           /* a module's, as it was last asked for */
    uint32_t checksum;      /* of a module's code */
    Work *first, *last;     /* a stream's queue */
    uint64_t flushed;       /* how much of a stream's work may start */
    uint64_t queued, done;  /* a stream's counts; `queued` is also an event's place in its stream */
};

typedef struct { uint32_t blocks[3], block[3], shared_bytes, argument_bytes; char arguments[4096]; } Launch;

extern Context contexts[MAX_DEVICES];
/* A list for each kind, the newest first. One for all would have every call walk past thousands of variables. */
extern Object *objects[KIND_COUNT];
#define FOR_EACH(object, kind) for (Object *object = objects[kind]; object; object = object->next)

int setting(const char *name, int fallback);
int violation(const char *format, ...);
Context *current(void);
Object *create(Kind kind);
void destroy(Object *object);
int is_live(const Object *object, Kind kind);
Object *containing(Kind kind, const void *start, size_t bytes);
int allocate(uint64_t *address, size_t bytes, Object *pool);
void finish(Object *stream, uint64_t count);
void flush_and_finish(Object *stream, uint64_t count);
void finish_all(void);
void discard_work(Object *stream);
uint32_t checksum(const char *code);
void log_launch(const Object *module, const Launch *launch);
int is_wddm(void);
int may_pin(size_t bytes);
int may_start(const Object *stream);
int is_too_long(const Launch *launch);
int current_fault(void);
API void standin_fault(int code);
int enqueue_timeout(Object *stream);
int check_capture(const char *function);
int check_not_capturing(const Object *stream);
int enqueue_free(Object *stream, Object *allocation);
int enqueue_copy(Object *stream, char *to, char *from, size_t bytes);
int enqueue_fill(Object *stream, char *to, uint32_t pattern, uint32_t width, size_t count);

/* Every entry point begins with one of these: they take the lock until it returns, and inject errors. */
int enter(const char *function, int needs_context);
void leave(int *unused);
#define ENTER_WITH(needs_context) \
    __attribute__((cleanup(leave))) int entered = enter(__func__, needs_context); \
    if (entered) return entered
#define ENTER ENTER_WITH(0)
#define ENTER_CONTEXT ENTER_WITH(1)
#define REQUIRE(object, kind) \
    if (!is_live(object, kind)) return violation("%s was given a dead or foreign " #kind, __func__)
