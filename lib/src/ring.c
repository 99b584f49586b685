#include "ring.h"

#include "cpu.h"

cudaError_t gcp_ring_open(struct ring *ring, size_t bytes)
{
    if (ring->memory)
        return cudaSuccess;
    void *memory;
    TRY(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped));
    ring->memory = memory;
    ring->bytes = bytes;
    return cudaSuccess;
}

cudaError_t gcp_ring_claim(struct ring *ring, cudaStream_t stream, size_t patience_us,
                           bool *claimed)
{
    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));
    for (const size_t start_us = gcp_cpu_now_us();; gcp_cpu_relax()) {
        for (size_t landings = SIZE_MAX; landings != ring->landings;) {
            landings = ring->landings;
            TRY(gcp_ring_land(ring, false));
        }
        *claimed = ring->stream == id || ring->landings == ring->takeoffs;
        if (*claimed)
            ring->stream = id;
        if (*claimed || gcp_cpu_now_us() - start_us >= patience_us)
            return cudaSuccess;
    }
}

cudaError_t gcp_ring_take_off(struct ring *ring, cudaStream_t stream, size_t end_task,
                              size_t end_position)
{
    struct flight *flight = &ring->flights[ring->takeoffs % MOST_FLIGHTS];
    cudaEvent_t event = flight->event;
    if (!event)
        TRY(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    *flight = (struct flight){event, end_task, end_position};
    TRY(cudaEventRecord(event, stream));
    ring->takeoffs++;
    return cudaSuccess;
}

cudaError_t gcp_ring_land(struct ring *ring, bool waits)
{
    if (ring->landings == ring->takeoffs)
        return cudaSuccess;
    const struct flight *oldest = &ring->flights[ring->landings % MOST_FLIGHTS];
    const cudaError_t status =
        waits ? cudaEventSynchronize(oldest->event) : cudaEventQuery(oldest->event);
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;
    ring->tail = size_max(ring->tail, oldest->end_position);
    ring->landed_tasks = oldest->end_task;
    ring->landings++;
    return cudaSuccess;
}

cudaError_t gcp_ring_drain(struct ring *ring)
{
    cudaError_t status = cudaSuccess;
    for (; ring->landings < ring->takeoffs; ring->landings++)
        status = first_error(
            status, cudaEventSynchronize(ring->flights[ring->landings % MOST_FLIGHTS].event));
    ring->head = ring->tail = ring->landed_tasks = 0;
    return status;
}

cudaError_t gcp_ring_free(struct ring *ring)
{
    cudaError_t status = gcp_ring_drain(ring);
    for (size_t i = 0; i < MOST_FLIGHTS; i++)
        if (ring->flights[i].event)
            status = first_error(status, cudaEventDestroy(ring->flights[i].event));
    return ring->memory ? first_error(status, cudaFreeHost(ring->memory)) : status;
}
