/* Getting what a plan needs. */
#include "cpu_quota.h"
#include "paths.h"

enum { MOST_DEFAULT_THREADS = 16 };

static cudaError_t claim_ring(struct call *call, bool *claimed)
{
    if (!call->copier->tuning.threads) {
        cpu_set_t set;
        const size_t cpus =
            sched_getaffinity(0, sizeof set, &set) ? SIZE_MAX : (size_t)CPU_COUNT(&set);
        call->copier->tuning.threads =
            size_min(size_min(cpus, gcp_cpu_quota("")), MOST_DEFAULT_THREADS);
        call_plan(call);
    }
    return gcp_ring_claim(planned_ring(call), &call->plan.staged, call->stream, claimed);
}

/* Makes the side stream serve the call's stream, if it can. It cannot while it still serves
 * another, for which this one must not wait, or if this one is of another context: a green one has
 * only some of the SMs. */
static cudaError_t change_caller(struct call *call, struct direction *direction,
                                 unsigned long long id)
{
    bool idle;
    for (size_t i = 0; i < EVENTS; i++)
        TRY(ensure_event(&direction->events[i], i < BEFORE_KERNEL ? cudaEventDisableTiming : 0));
    TRY(has_ended(cudaEventQuery(direction->events[LATEST_WORK]), &idle));
    if (!idle)
        return cudaSuccess;
    direction->has_caller = false;
    int priority;
    TRY(cudaStreamGetPriority(call->stream, &priority));
    cudaStream_t stream = direction->stream;
    if (stream && priority != direction->priority) {
        direction->stream = NULL;
        TRY(cudaStreamDestroy(stream));
    }
    if (!direction->stream)
        TRY(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority));
    direction->stream = stream;
    direction->priority = priority;
    CUcontext wanted, own;
    TRY((cudaError_t)call->copier->stream_context(call->stream, &wanted));
    TRY((cudaError_t)call->copier->stream_context(direction->stream, &own));
    direction->caller = id;
    direction->has_caller = own == wanted;
    return cudaSuccess;
}

/* Makes the side stream follow the work that is on the call's stream now. */
static cudaError_t fork_stream(struct call *call, bool *forked)
{
    struct direction *direction = direction_of(call);
    unsigned long long id;
    TRY(cudaStreamGetId(call->stream, &id));
    if (!direction->has_caller || direction->caller != id)
        TRY(change_caller(call, direction, id));
    *forked = direction->has_caller && direction->caller == id;
    call->forked = *forked;
    return *forked ? order_streams(call->stream, direction->stream, direction->events[LATEST_WORK])
                   : cudaSuccess;
}

/* A failure would replace the program's pending error, so while there is one it does not try. */
static cudaError_t allocate_buffer(struct direction *direction, size_t bytes)
{
    if (direction->buffer || direction->refused || cudaPeekAtLastError() != cudaSuccess)
        return cudaSuccess;
    void *memory;
    const cudaError_t status = cudaMalloc(&memory, bytes);
    direction->buffer = status ? NULL : memory;
    direction->refused = status == cudaErrorMemoryAllocation;
    if (direction->refused)
        cudaGetLastError();
    return direction->refused ? cudaSuccess : status;
}

/* Clears `expected` for one_hop_calls calls, once a timed kernel has waited long for SMs. */
static cudaError_t expect_free_sms(struct direction *direction, const struct tuning *tuning,
                                   bool *expected)
{
    const cudaEvent_t *events = direction->events;
    bool known = false;
    float ms = 0;
    if (direction->timed)
        TRY(has_ended(cudaEventQuery(events[AFTER_KERNEL]), &known));
    if (known)
        TRY(cudaEventElapsedTime(&ms, events[BEFORE_KERNEL], events[AFTER_KERNEL]));
    direction->timed &= !known;
    if (ms * 1000 > (float)tuning->long_wait_us)
        direction->one_hop_calls = tuning->one_hop_calls;
    *expected = !direction->one_hop_calls;
    direction->one_hop_calls -= !*expected;
    return cudaSuccess;
}

static cudaError_t acquire(struct call *call, enum need need, bool *got)
{
    if (need == NEED_IDLE_STREAM)
        return gcp_stream_is_idle(call, got);
    if (need == NEED_RING)
        return claim_ring(call, got);
    if (need == NEED_FREE_SMS)
        return expect_free_sms(direction_of(call), &call->copier->tuning, got);
    if (need == NEED_SIDE_STREAM)
        return fork_stream(call, got);
    TRY(allocate_buffer(direction_of(call), call->plan.two_hops.buffer_bytes));
    *got = direction_of(call)->buffer;
    return cudaSuccess;
}

cudaError_t gcp_plan_and_acquire(struct call *call)
{
    call_plan(call);
    for (unsigned held = 0, wanted; (wanted = call->plan.needs & ~held);) {
        const enum need need = wanted & -wanted;
        bool got;
        TRY(acquire(call, need, &got));
        if (got) {
            held |= need;
        } else {
            call->facts.lacks |= need;
            call_plan(call);
        }
    }
    return cudaSuccess;
}

cudaError_t gcp_direction_free(struct direction *direction)
{
    cudaError_t status = cudaSuccess;
    if (direction->buffer) {
        status = cudaEventSynchronize(direction->events[LATEST_WORK]);
        status = first_error(status, cudaFree(direction->buffer));
    }
    for (size_t i = 0; i < EVENTS; i++)
        status = first_error(status, destroy_event(direction->events[i]));
    return direction->stream ? first_error(status, cudaStreamDestroy(direction->stream)) : status;
}
