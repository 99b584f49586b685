#include "ring.h"

#include "cpu.h"

cudaError_t gcp_ring_claim(struct ring *ring, const struct staged_plan *plan, cudaStream_t stream,
                           bool *claimed)
{
    void *memory = ring->memory;
    if (!memory)
        TRY(cudaHostAlloc(&memory, plan->ring_bytes, cudaHostAllocMapped));
    ring->memory = memory;
    ring->bytes = plan->ring_bytes;

    unsigned long long id;
    TRY(cudaStreamGetId(stream, &id));
    for (const size_t start_us = cpu_now_us();; cpu_relax()) {
        for (size_t i = ring->ended; i < ring->queued && i == ring->ended; i++)
            TRY(gcp_ring_poll(ring, false));
        *claimed = ring->stream == id || ring->ended == ring->queued;
        if (*claimed)
            ring->stream = id;
        if (*claimed || cpu_now_us() - start_us >= plan->ring_wait_us)
            return cudaSuccess;
    }
}

cudaError_t gcp_ring_record(struct ring *ring, cudaStream_t stream, size_t end_task,
                            size_t end_position)
{
    struct transfer *transfer = &ring->transfers[ring->queued % MOST_TRANSFERS];
    TRY(ensure_event(&transfer->event, cudaEventDisableTiming));
    *transfer = (struct transfer){transfer->event, end_task, end_position};
    TRY(cudaEventRecord(transfer->event, stream));
    ring->queued++;
    return cudaSuccess;
}

cudaError_t gcp_ring_poll(struct ring *ring, bool waits)
{
    if (ring->ended == ring->queued)
        return cudaSuccess;
    const struct transfer *oldest = &ring->transfers[ring->ended % MOST_TRANSFERS];
    const cudaError_t status =
        waits ? cudaEventSynchronize(oldest->event) : cudaEventQuery(oldest->event);
    if (status)
        return status == cudaErrorNotReady ? cudaSuccess : status;
    ring->tail = size_max(ring->tail, oldest->end_position);
    ring->ended_tasks = oldest->end_task;
    ring->ended++;
    return cudaSuccess;
}

cudaError_t gcp_ring_drain(struct ring *ring)
{
    cudaError_t status = cudaSuccess;
    for (; ring->ended < ring->queued; ring->ended++)
        status = first_error(
            status, cudaEventSynchronize(ring->transfers[ring->ended % MOST_TRANSFERS].event));
    ring->head = ring->tail = ring->ended_tasks = 0;
    return status;
}

cudaError_t gcp_ring_free(struct ring *ring)
{
    cudaError_t status = gcp_ring_drain(ring);
    for (size_t i = 0; i < MOST_TRANSFERS; i++)
        status = first_error(status, destroy_event(ring->transfers[i].event));
    return ring->memory ? first_error(status, cudaFreeHost(ring->memory)) : status;
}
