/* What differs under Windows' display driver, which WSL uses too:
 * - Work starts only once its stream has been flushed, by a query of the stream or a wait on the host.
 * - No more than STANDIN_PIN_LIMIT bytes can be pinned.
 * - A watchdog ends a long kernel, which here is one of a million blocks.
 * - Allocations go on past the card's memory, to twice that. STANDIN_POOLS=0 takes the pools away too. */
#include "standin.h"
#include <string.h>

int is_wddm(void) { return setting("STANDIN_WDDM", 0); }

int may_start(const Object *stream) { return stream->done < stream->flushed || !is_wddm(); }

int may_pin(size_t bytes) {
    FOR_EACH(object, REGISTRATION) bytes += object->bytes;
    return !is_wddm() || bytes <= (size_t)setting("STANDIN_PIN_LIMIT", 256 << 20);
}

int is_too_long(const Launch *launch) { return is_wddm() && (uint64_t)launch->blocks[0] * launch->blocks[1] * launch->blocks[2] >= 1000000; }

API int cuDeviceGetLuid(char *luid, unsigned *nodes, int device) {
    ENTER;
    return is_wddm() ? (memset(luid, device + 1, 8), *nodes = 1, 0) : NOT_SUPPORTED;
}
