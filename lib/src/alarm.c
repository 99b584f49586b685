#include "alarm.h"

#include <pthread.h>
#include <stdatomic.h>

/* It lies in the pinned memory itself. */
struct alarm {
    atomic_uint out_of_range, repeated;
    bool unguarded; /* no table's event tells when its kernels have ended */
    int device;
    atomic_size_t owners;
};

cudaError_t gpucopy_status(struct gpucopy *copier)
{
    if (!copier)
        return cudaErrorInvalidValue;
    copier->explanation[0] = '\0';
    struct alarm *alarm = copier->alarm;
    const bool left_out = (alarm && atomic_exchange(&alarm->out_of_range, 0)) || copier->left_out;
    const bool repeated = alarm && atomic_exchange(&alarm->repeated, 0);
    copier->left_out = false;
    if (!left_out && !repeated)
        return cudaSuccess;
    return gcp_refuse(copier, cudaErrorInvalidValue, "an index on the GPU %s%s%s",
                      left_out ? "was out of range, and its row was left out" : "",
                      left_out && repeated ? "; another " : "",
                      repeated ? "named a destination row twice, which may now hold a mixture"
                               : "");
}

cudaError_t gcp_alarm_release(struct alarm *alarm)
{
    if (!alarm)
        return cudaSuccess;
    const cudaError_t status = alarm->unguarded ? cudaDeviceSynchronize() : cudaSuccess;
    return --alarm->owners == 0 ? first_error(status, cudaFreeHost(alarm)) : status;
}

static void *free_orphan(void *argument)
{
    struct alarm *alarm = argument;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaSetDevice(alarm->device);
    cudaFreeHost(alarm);
    return NULL;
}

/* CUDA calls this when a graph is gone, and allows no call of its own in it. */
static void release_for_graph(void *argument)
{
    struct alarm *alarm = argument;
    pthread_t thread;
    if (--alarm->owners == 0 && pthread_create(&thread, NULL, free_orphan, alarm) == 0)
        pthread_detach(thread);
}

static cudaError_t share_with_graph(struct alarm *alarm, const struct call *call)
{
    cudaGraph_t graph;
    TRY(gcp_call_graph(call, &graph));
    cudaUserObject_t share;
    TRY(cudaUserObjectCreate(&share, alarm, release_for_graph, 1, cudaUserObjectNoDestructorSync));
    alarm->owners++;
    const cudaError_t status = cudaGraphRetainUserObject(graph, share, 1, cudaGraphUserObjectMove);
    return status ? first_error(status, cudaUserObjectRelease(share, 1)) : cudaSuccess;
}

cudaError_t gcp_alarm_arm(struct call *call, unsigned **out_of_range, unsigned **repeated)
{
    struct gpucopy *copier = call->copier;
    if (!copier->alarm) {
        void *memory;
        TRY(cudaHostAlloc(&memory, sizeof *copier->alarm, cudaHostAllocMapped));
        copier->alarm = memory;
        *copier->alarm = (struct alarm){.device = copier->device, .owners = 1};
    }
    *out_of_range = (unsigned *)&copier->alarm->out_of_range;
    *repeated = (unsigned *)&copier->alarm->repeated;
    return call->capturing ? share_with_graph(copier->alarm, call) : cudaSuccess;
}

cudaError_t gcp_alarm_guard(struct call *call)
{
    if (call->capturing)
        return cudaSuccess;

    /* gpucopy_destroy waits for a call that ends with a table open. */
    struct table *table;
    const cudaError_t status = gcp_tables_take(call, 0, &table);
    if (status)
        cudaStreamSynchronize(call->stream);
    else if (!table)
        call->copier->alarm->unguarded = true;
    return status;
}
