#include "suites/alloc/plain.h"

#include "suites/alloc/room.h"

bool plain_allocate(struct trial *t, char **address, size_t bytes, size_t index)
{
    const bool pinned = ((const struct alloc_job *)trial_job(t))->pinned;
    void *memory;
    const cudaError_t status = pinned ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes);
    if (!room_sufficed(t, status, index) ||
        !ACCEPT(pinned ? "cudaMallocHost" : "cudaMalloc", status))
        return false;
    *address = memory;
    return true;
}

bool plain_free(struct trial *t, char *address)
{
    if (((const struct alloc_job *)trial_job(t))->pinned)
        CHECK(cudaFreeHost(address));
    else
        CHECK(cudaFree(address));
    return true;
}
