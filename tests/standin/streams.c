/* Streams and events. Work runs as late as it may. */
#include "standin.h"
#include <stdlib.h>
#include <string.h>

typedef enum { COPY, FILL, FREE, WAIT, TIMEOUT } Action;

struct Work {
    Action action;
    Work *next;
    char *to, *from;
    size_t bytes;
    uint32_t pattern, width;
    int owns_from;
    Object *object; /* the allocation to free, or the stream to wait for, until its `count` */
    uint64_t count;
};

static int is_reachable(const char *start, size_t bytes) {
    return containing(ALLOCATION, start, bytes) || containing(REGISTRATION, start, bytes);
}

static void run(const Work *work) {
    if (work->action == WAIT) {
        if (!is_live(work->object, STREAM)) return;
        if (is_wddm() && work->object->flushed < work->count) violation("a stream waits for ever, for work that was never flushed");
        finish(work->object, work->count);
    } else if (work->action == TIMEOUT) {
        standin_fault(LAUNCH_TIMEOUT);
    } else if (work->action == FREE) {
        if (is_live(work->object, ALLOCATION)) destroy(work->object);
        else violation("memory was freed twice");
    } else if (!is_reachable(work->to, work->bytes) || (work->action == COPY && !work->owns_from && !is_reachable(work->from, work->bytes))) {
        violation("queued work ran on memory that was freed, unpinned or out of range");
    } else if (work->action == COPY) {
        memcpy(work->to, work->from, work->bytes);
    } else {
        for (size_t at = 0; at < work->bytes; at += work->width) memcpy(work->to + at, &work->pattern, work->width);
    }
}

static Work *take(Object *stream) {
    Work *work = stream->first;
    stream->first = work->next, stream->done++;
    return work;
}

static void dispose(Work *work) {
    if (work->owns_from) free(work->from);
    free(work);
}

void finish(Object *stream, uint64_t count) {
    while (stream->first && stream->done < count) {
        Work *work = take(stream);
        run(work), dispose(work);
    }
}

void flush_and_finish(Object *stream, uint64_t count) { stream->flushed = stream->queued, finish(stream, count); }

void finish_all(void) {
    FOR_EACH(object, STREAM) object->flushed = object->queued;
    for (Object *object = objects[STREAM]; object;) {
        if (object->first) finish(object, object->queued), object = objects[STREAM];
        else object = object->next;
    }
}

/* A reset drops what is queued, but memory that was to be freed goes back to its pool. */
void discard_work(Object *stream) {
    while (stream->first) {
        Work *work = take(stream);
        if (work->action == FREE) run(work);
        dispose(work);
    }
}

/* NULL is the context's default stream, which is in no ledger. */
static Object *or_default(Object *stream) {
    for (Object *object = objects[STREAM]; object && !stream; object = object->next)
        if (object->is_default && object->context == current()) return object;
    if (!stream) stream = create(STREAM), stream->is_default = 1;
    return stream;
}

static int enqueue(Object *stream, Work work) {
    stream = or_default(stream);
    REQUIRE(stream, STREAM);
    if (stream->context != current()) return violation("a stream was used in another context than its own");
    Work *queued = memcpy(malloc(sizeof work), &work, sizeof work);
    *(stream->first ? &stream->last->next : &stream->first) = queued;
    stream->last = queued, stream->queued++;
    return 0;
}

int enqueue_free(Object *stream, Object *allocation) { return enqueue(stream, (Work){.action = FREE, .object = allocation}); }

int enqueue_timeout(Object *stream) { return enqueue(stream, (Work){.action = TIMEOUT}); }

int enqueue_copy(Object *stream, char *to, char *from, size_t bytes) {
    return enqueue(stream, (Work){.action = COPY, .to = to, .from = from, .bytes = bytes});
}

static int is_partly_pinned(const char *start, size_t bytes) {
    return !containing(REGISTRATION, start, bytes) && containing(REGISTRATION, start, 1);
}

API int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t bytes, Object *stream) {
    ENTER_CONTEXT;
    if (is_partly_pinned(from, bytes)) return INVALID_VALUE;
    const int is_pageable = !containing(REGISTRATION, from, bytes);
    if (is_pageable) from = memcpy(malloc(bytes + 1), from, bytes);
    return enqueue(stream, (Work){.action = COPY, .to = to, .from = from, .bytes = bytes, .owns_from = is_pageable});
}

API int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t bytes, Object *stream) {
    ENTER_CONTEXT;
    if (is_partly_pinned(to, bytes)) return INVALID_VALUE;
    if (containing(REGISTRATION, to, bytes)) return enqueue(stream, (Work){.action = COPY, .to = to, .from = from, .bytes = bytes});
    REQUIRE(stream, STREAM);
    flush_and_finish(stream, stream->queued);
    if (!is_reachable(from, bytes)) return violation("a download read memory that was freed or out of range");
    return memcpy(to, from, bytes), 0;
}

API int cuMemcpyDtoDAsync_v2(char *to, char *from, size_t bytes, Object *stream) {
    ENTER_CONTEXT;
    return enqueue_copy(stream, to, from, bytes);
}

API int cuMemcpyPeerAsync(char *to, Context *to_context, char *from, Context *from_context, size_t bytes, Object *stream) {
    ENTER_CONTEXT;
    const Object *destination = containing(ALLOCATION, to, bytes), *source = containing(ALLOCATION, from, bytes);
    if (!destination || !source || destination->context != to_context || source->context != from_context)
        return violation("a peer copy named the wrong contexts");
    return enqueue(stream, (Work){.action = COPY, .to = to, .from = from, .bytes = bytes});
}

int enqueue_fill(Object *stream, char *to, uint32_t pattern, uint32_t width, size_t count) {
    if ((uintptr_t)to % width) return INVALID_VALUE;
    return enqueue(stream, (Work){.action = FILL, .to = to, .pattern = pattern, .width = width, .bytes = count * width});
}

API int cuMemsetD8Async(char *to, uint8_t value, size_t count, Object *stream) { ENTER_CONTEXT; return enqueue_fill(stream, to, value, 1, count); }
API int cuMemsetD16Async(char *to, uint16_t value, size_t count, Object *stream) { ENTER_CONTEXT; return enqueue_fill(stream, to, value, 2, count); }
API int cuMemsetD32Async(char *to, uint32_t value, size_t count, Object *stream) { ENTER_CONTEXT; return enqueue_fill(stream, to, value, 4, count); }

API int cuMemcpyHtoD_v2(char *to, const char *from, size_t bytes) {
    ENTER_CONTEXT;
    REQUIRE(containing(ALLOCATION, to, bytes), ALLOCATION);
    return memcpy(to, from, bytes), 0;
}

API int cuMemcpyDtoH_v2(char *to, const char *from, size_t bytes) {
    ENTER_CONTEXT;
    REQUIRE(containing(ALLOCATION, from, bytes), ALLOCATION);
    return memcpy(to, from, bytes), 0;
}

API int cuStreamCreate(Object **stream, unsigned flags) { ENTER_CONTEXT; (void)flags; return *stream = create(STREAM), 0; }

API int cuStreamSynchronize(Object *stream) {
    ENTER_CONTEXT;
    REQUIRE(stream, STREAM);
    return flush_and_finish(stream, stream->queued), current_fault();
}

/* Frees take no time. Other work runs only when something waits for it. */
API int cuStreamQuery(Object *stream) {
    ENTER_CONTEXT;
    stream = or_default(stream);
    REQUIRE(stream, STREAM);
    stream->flushed = stream->queued;
    while (stream->first && stream->first->action == FREE) finish(stream, stream->done + 1);
    const int refusal = check_not_capturing(stream);
    return refusal ? refusal : stream->first ? NOT_READY : 0;
}

API int cuStreamDestroy_v2(Object *stream) {
    ENTER_CONTEXT;
    REQUIRE(stream, STREAM);
    return flush_and_finish(stream, stream->queued), destroy(stream), 0;
}

API int cuStreamWaitEvent(Object *stream, Object *event, unsigned flags) {
    ENTER_CONTEXT;
    (void)flags;
    REQUIRE(event, EVENT);
    return enqueue(stream, (Work){.action = WAIT, .object = event->owner, .count = event->queued});
}

API int cuEventCreate(Object **event, unsigned flags) { ENTER_CONTEXT; (void)flags; return *event = create(EVENT), 0; }
API int cuEventDestroy_v2(Object *event) { ENTER_CONTEXT; REQUIRE(event, EVENT); return destroy(event), 0; }

API int cuEventRecord(Object *event, Object *stream) {
    ENTER_CONTEXT;
    stream = or_default(stream);
    REQUIRE(event, EVENT);
    REQUIRE(stream, STREAM);
    return event->owner = stream, event->queued = stream->queued, 0;
}

/* Each query lets one more piece of work run. */
API int cuEventQuery(Object *event) {
    ENTER_CONTEXT;
    REQUIRE(event, EVENT);
    if (!event->owner || event->owner->done >= event->queued) return 0;
    if (may_start(event->owner)) finish(event->owner, event->owner->done + 1);
    return NOT_READY;
}

API int cuEventSynchronize(Object *event) {
    ENTER_CONTEXT;
    REQUIRE(event, EVENT);
    if (event->owner) flush_and_finish(event->owner, event->queued);
    return 0;
}

API int cuEventElapsedTime(float *milliseconds, Object *start, Object *end) {
    ENTER_CONTEXT;
    REQUIRE(start, EVENT);
    REQUIRE(end, EVENT);
    return *milliseconds = (float)end->queued - (float)start->queued, 0;
}
