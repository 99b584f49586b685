#include "compat.h"
#include "paths.h"

#include <pthread.h>

cudaError_t gcp_index_errors_release(struct index_errors *errors)
{
    if (!errors)
        return cudaSuccess;
    const cudaError_t status = errors->unguarded ? cudaDeviceSynchronize() : cudaSuccess;
    return --errors->owners == 0 ? first_error(status, cudaFreeHost(errors)) : status;
}

static void *free_orphan(void *argument)
{
    struct index_errors *errors = argument;
    enum cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaSetDevice(errors->device);
    cudaFreeHost(errors);
    return NULL;
}

/* CUDA calls this when a graph is gone, and allows no call of its own in it. */
static void release_for_graph(void *argument)
{
    struct index_errors *errors = argument;
    pthread_t thread;
    if (--errors->owners == 0 && pthread_create(&thread, NULL, free_orphan, errors) == 0)
        pthread_detach(thread);
}

cudaError_t gcp_index_errors_open(struct call *call)
{
    struct index_errors *errors = call->copier->index_errors;
    if (!errors) {
        TRY(cudaHostAlloc((void **)&errors, sizeof *errors, cudaHostAllocMapped));
        *errors = (struct index_errors){.device = call->copier->device, .owners = 1};
        call->copier->index_errors = errors;
    }
    if (!call->facts.capturing)
        return cudaSuccess;

    cudaGraph_t graph;
    cudaUserObject_t share;
    TRY(compat_captured_graph(call->stream, &graph));
    TRY(cudaUserObjectCreate(&share, errors, release_for_graph, 1, cudaUserObjectNoDestructorSync));
    errors->owners++;
    const cudaError_t status = cudaGraphRetainUserObject(graph, share, 1, cudaGraphUserObjectMove);
    return status ? first_error(status, cudaUserObjectRelease(share, 1)) : cudaSuccess;
}

/* gpucopy_destroy waits for a call that ends with a table open. */
cudaError_t gcp_index_errors_guard(struct call *call)
{
    if (call->facts.capturing)
        return cudaSuccess;
    struct table *table;
    const cudaError_t status = gcp_tables_take(&call->copier->tables, call->stream, 0, &table);
    if (status)
        cudaStreamSynchronize(call->stream);
    else if (!table)
        call->copier->index_errors->unguarded = true;
    return status;
}
