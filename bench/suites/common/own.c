#include "suites/common/own.h"

#include "base/memory.h"
#include "base/units.h"

#include <stdlib.h>
#include <string.h>

/* Large blocks start on a page, as the driver's do, so that the kinds differ in nothing else. */
enum { PAGE_BYTES = 4096, LARGE_BYTES = 16 * PAGE_BYTES };

bool own_memory(struct trial *t, enum memory_kind kind, void *pointer, size_t bytes)
{
    void *memory = NULL;
    bytes = size_max(bytes, 1);
    if (kind == MEMORY_DEVICE) {
        CHECK(cudaMalloc(&memory, bytes));
        trial_defer(t, cudaFree, memory);
    } else if (kind == MEMORY_PINNED) {
        CHECK(cudaMallocHost(&memory, bytes));
        trial_defer(t, cudaFreeHost, memory);
    } else {
        if (posix_memalign(&memory, bytes < LARGE_BYTES ? sizeof(max_align_t) : PAGE_BYTES, bytes))
            return trial_fail(t, "malloc: no room for %s", units_bytes((double)bytes).text);
        trial_defer(t, trial_free, memory);
    }
    memcpy(pointer, &memory, sizeof memory);
    return trial_goes_on(t);
}

static cudaError_t release_stream(void *stream)
{
    return cudaStreamDestroy(stream);
}

bool own_stream(struct trial *t, cudaStream_t *stream)
{
    CHECK(trial_new_stream(t, stream));
    trial_defer(t, release_stream, *stream);
    return true;
}

static cudaError_t release_event(void *event)
{
    return cudaEventDestroy(event);
}

bool own_event(struct trial *t, cudaEvent_t *event)
{
    CHECK(cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    trial_defer(t, release_event, *event);
    return true;
}
