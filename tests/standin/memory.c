/* Device memory, which is the host's, and registered host memory. */
#include "standin.h"
#include <stdlib.h>
#include <string.h>

Object *containing(Kind kind, const void *start, size_t bytes) {
    FOR_EACH(object, kind)
        if (object->start <= (char *)start && bytes <= object->bytes &&
            (size_t)((char *)start - object->start) <= object->bytes - bytes)
            return object;
    return kind == ALLOCATION ? containing(VARIABLE, start, bytes) : NULL;
}

static size_t allocated_from(const Object *pool) {
    size_t bytes = 0;
    FOR_EACH(object, ALLOCATION)
        if (object->owner == pool) bytes += object->bytes;
    return bytes;
}

static size_t spill_bytes(void) { return is_wddm() ? TOTAL_BYTES : 0; }

/* With what may yet spill. */
static size_t free_bytes(void) {
    size_t bytes = TOTAL_BYTES + spill_bytes() - allocated_from(NULL);
    FOR_EACH(object, POOL) bytes -= object->bytes;
    return bytes;
}

int allocate(uint64_t *address, size_t bytes, Object *pool) {
    const size_t spare = pool ? pool->bytes - allocated_from(pool) : 0;
    if (bytes == 0) return INVALID_VALUE;
    if (bytes > spare + free_bytes()) return OUT_OF_MEMORY;
    if (pool && bytes > spare) pool->bytes += bytes - spare;
    Object *allocation = create(ALLOCATION);
    allocation->start = aligned_alloc(256, (bytes + 255) / 256 * 256), allocation->bytes = bytes, allocation->owner = pool;
    memset(allocation->start, 0xCD, bytes < 4096 ? bytes : 4096);
    return *address = (uintptr_t)allocation->start, 0;
}

API int cuMemGetInfo_v2(size_t *available, size_t *total) {
    ENTER_CONTEXT;
    return *available = free_bytes() > spill_bytes() ? free_bytes() - spill_bytes() : 0, *total = TOTAL_BYTES, 0;
}

API int cuMemAlloc_v2(uint64_t *address, size_t bytes) { ENTER_CONTEXT; return allocate(address, bytes, NULL); }

API int cuMemFree_v2(uint64_t address) {
    ENTER_CONTEXT;
    finish_all(); /* as the real driver does */
    Object *allocation = containing(ALLOCATION, (void *)address, 1);
    REQUIRE(allocation, ALLOCATION);
    return destroy(allocation), 0;
}

API int cuMemPoolCreate(Object **pool, const void *properties) { ENTER; (void)properties; return *pool = create(POOL), 0; }

API int cuMemPoolSetAttribute(Object *pool, int attribute, void *value) {
    ENTER;
    (void)attribute, (void)value;
    REQUIRE(pool, POOL);
    return 0;
}

API int cuMemPoolTrimTo(Object *pool, size_t keep) {
    ENTER;
    REQUIRE(pool, POOL);
    if (keep < allocated_from(pool)) keep = allocated_from(pool);
    if (keep < pool->bytes) pool->bytes = keep;
    return 0;
}

/* What is still allocated from it stays in the ledger, as a leak. */
API int cuMemPoolDestroy(Object *pool) { ENTER; REQUIRE(pool, POOL); return destroy(pool), 0; }

API int cuMemAllocFromPoolAsync(uint64_t *address, size_t bytes, Object *pool, Object *stream) {
    ENTER_CONTEXT;
    REQUIRE(pool, POOL);
    REQUIRE(stream, STREAM);
    return allocate(address, bytes, pool);
}

API int cuMemFreeAsync(uint64_t address, Object *stream) {
    ENTER_CONTEXT;
    Object *allocation = containing(ALLOCATION, (void *)address, 1);
    REQUIRE(allocation, ALLOCATION);
    REQUIRE(stream, STREAM);
    return enqueue_free(stream, allocation);
}

API int cuMemHostRegister_v2(char *start, size_t bytes, unsigned flags) {
    ENTER_CONTEXT;
    (void)flags;
    FOR_EACH(object, REGISTRATION)
        if (object->start < start + bytes && start < object->start + object->bytes)
            return ALREADY_REGISTERED;
    if (!may_pin(bytes)) return OUT_OF_MEMORY;
    Object *registration = create(REGISTRATION);
    return registration->start = start, registration->bytes = bytes, 0;
}

API int cuMemHostUnregister(char *start) {
    ENTER_CONTEXT;
    Object *registration = containing(REGISTRATION, start, 1);
    REQUIRE(registration, REGISTRATION);
    return destroy(registration), finish_all(), 0; /* the real driver waits for the whole GPU here */
}

API int cuMemHostGetDevicePointer_v2(char **address, char *start, unsigned flags) {
    ENTER_CONTEXT;
    (void)flags;
    return containing(REGISTRATION, start, 1) ? (*address = start, 0) : INVALID_VALUE;
}

API int cuPointerGetAttribute(void *value, int attribute, char *address) {
    ENTER_CONTEXT;
    enum { BUFFER_ID = 7, DEVICE_ORDINAL = 9, RANGE_START = 11 };
    const Object *allocation = containing(ALLOCATION, address, 1);
    const Object *known = allocation || attribute == DEVICE_ORDINAL ? allocation : containing(REGISTRATION, address, 1);
    if (!known) return INVALID_VALUE;
    if (attribute == DEVICE_ORDINAL) return *(int *)value = (int)(known->context - contexts), 0;
    if (attribute == BUFFER_ID) return *(uint64_t *)value = known->id, 0;
    return *(uint64_t *)value = attribute == RANGE_START ? (uintptr_t)known->start : known->bytes, 0;
}

API int cuDeviceCanAccessPeer(int *can, int device, int peer) { ENTER; return *can = device != peer && setting("STANDIN_PEERS", 1), 0; }
