#include "index_errors.h"

#include <pthread.h>

cudaError_t gcp_index_errors_open(struct index_errors **errors, int device)
{
    if (*errors)
        return cudaSuccess;
    void *memory;
    TRY(cudaHostAlloc(&memory, sizeof **errors, cudaHostAllocMapped));
    *errors = memory;
    **errors = (struct index_errors){.device = device, .owners = 1};
    return cudaSuccess;
}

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

cudaError_t gcp_index_errors_share(struct index_errors *errors, cudaGraph_t graph)
{
    cudaUserObject_t share;
    TRY(cudaUserObjectCreate(&share, errors, release_for_graph, 1, cudaUserObjectNoDestructorSync));
    errors->owners++;
    const cudaError_t status = cudaGraphRetainUserObject(graph, share, 1, cudaGraphUserObjectMove);
    return status ? first_error(status, cudaUserObjectRelease(share, 1)) : cudaSuccess;
}
