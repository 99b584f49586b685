#include "handle.h"

#include "options.h"
#include "workers.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static cudaError_t find_in_driver(const char *name, void *function)
{
    void *found = NULL;
#if CUDART_VERSION >= 13000
    TRY(cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, NULL));
#else
    TRY(cudaGetDriverEntryPoint(name, &found, cudaEnableDefault, NULL));
#endif
    memcpy(function, &found, sizeof found);
    return found ? cudaSuccess : cudaErrorInsufficientDriver;
}

/* Without concurrent access, the host crashes if it touches any managed memory while any kernel
 * runs. The driver's copies do not count, and whether a program has such memory cannot be known. */
static cudaError_t mind_managed_memory(struct gpucopy *copier)
{
    int managed, concurrent;
    TRY(cudaDeviceGetAttribute(&managed, cudaDevAttrManagedMemory, copier->device));
    TRY(cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, copier->device));
    copier->avoids_kernels = managed && !concurrent && !copier->options.no_managed &&
                             copier->options.method == GPUCOPY_AUTO;
    if (copier->avoids_kernels)
        copier->options.method = GPUCOPY_ENGINE;
    return cudaSuccess;
}

static cudaError_t learn_device(struct gpucopy *copier)
{
    int driver_version, max_pitch;
    TRY(cudaGetDevice(&copier->device));
    TRY(cudaDriverGetVersion(&driver_version));
    TRY(cudaDeviceGetAttribute(&max_pitch, cudaDevAttrMaxPitch, copier->device));
    copier->cuda_version = driver_version < CUDART_VERSION ? driver_version : CUDART_VERSION;
    copier->max_pitch = (size_t)max_pitch;
    TRY(mind_managed_memory(copier));
    TRY(find_in_driver("cuStreamGetCtx", &copier->stream_context));
    return find_in_driver("cuPointerGetAttributes", &copier->query_pointer);
}

cudaError_t gpucopy_create(struct gpucopy **copier, const struct gpucopy_options *options)
{
    if (!copier)
        return cudaErrorInvalidValue;
    *copier = NULL;
    struct gpucopy made = {0};
    TRY(gcp_options_resolve(&made.options, &made.tuning, options));
    made.tables.allowed_bytes = made.options.table_bytes;
    TRY(learn_device(&made));

    made.known = malloc(2 * sizeof *made.known);
    *copier = made.known ? malloc(sizeof made) : NULL;
    if (!*copier) {
        free(made.known);
        return cudaErrorMemoryAllocation;
    }
    **copier = made;
    return cudaSuccess;
}

cudaError_t gpucopy_destroy(struct gpucopy *copier)
{
    if (!copier)
        return cudaSuccess;
    struct thread_state saved;
    cudaError_t status = gcp_enter(copier, &saved);
    gcp_workers_destroy(copier->workers);
    status = first_error(status, gcp_tables_free(&copier->tables));
    status = first_error(status, gcp_ring_free(&copier->small_ring));
    status = first_error(status, gcp_ring_free(&copier->large_ring));
    status = first_error(status, gcp_side_free(&copier->upload_side));
    status = first_error(status, gcp_side_free(&copier->download_side));
    status = first_error(status, gcp_buffer_free(&copier->upload_buffer));
    status = first_error(status, gcp_buffer_free(&copier->download_buffer));
    status = first_error(status, gcp_index_errors_release(copier->index_errors));
    status = first_error(status, destroy_event(copier->earlier_work));
    free(copier->known);
    free(copier->row_buffer);
    free(copier->sort_buffer);
    free(copier);
    return first_error(status, gcp_leave(&saved));
}

cudaError_t gpucopy_set_aim(struct gpucopy *copier, enum gpucopy_aim aim)
{
    if (!copier)
        return cudaErrorInvalidValue;
    copier->explanation[0] = '\0';
    if ((unsigned)aim > GPUCOPY_GENTLE)
        return gcp_refuse(copier, cudaErrorInvalidValue, "%d is not an aim", (int)aim);
    copier->options.aim = aim;
    return cudaSuccess;
}

cudaError_t gpucopy_wake(struct gpucopy *copier)
{
    if (!copier)
        return cudaErrorInvalidValue;
    if (copier->workers && copier->method == GPUCOPY_STAGED)
        gcp_workers_alert(copier->workers);
    return cudaSuccess;
}

cudaError_t gpucopy_status(struct gpucopy *copier)
{
    if (!copier)
        return cudaErrorInvalidValue;
    copier->explanation[0] = '\0';
    struct index_errors *errors = copier->index_errors;
    const bool left_out = (errors && atomic_exchange(&errors->out_of_range, 0)) || copier->left_out;
    const bool repeated = errors && atomic_exchange(&errors->repeated, 0);
    copier->left_out = false;
    if (!left_out && !repeated)
        return cudaSuccess;
    return gcp_refuse(copier, cudaErrorInvalidValue, "an index on the GPU %s%s%s",
                      left_out ? "was out of range, and its row was left out" : "",
                      left_out && repeated ? "; another " : "",
                      repeated ? "named a destination row twice, which may now hold a mixture"
                               : "");
}

const char *gpucopy_explain(const struct gpucopy *copier)
{
    return copier ? copier->explanation
                  : "there is no handle: gpucopy_create needs a GPU, sound options, and in "
                    "GPUCOPY_TUNING only text such as `gpubench tune` prints";
}

cudaError_t gpucopy_last_call(const struct gpucopy *copier, enum gpucopy_method *method,
                              size_t *transfers)
{
    if (!copier)
        return cudaErrorInvalidValue;
    if (method)
        *method = copier->method;
    if (transfers)
        *transfers = copier->transfers;
    return cudaSuccess;
}

cudaError_t gcp_enter(const struct gpucopy *copier, struct thread_state *saved)
{
    *saved = (struct thread_state){.device = -1, .capture_mode = cudaStreamCaptureModeRelaxed};
    TRY(cudaThreadExchangeStreamCaptureMode(&saved->capture_mode));
    saved->relaxed = true;

    int device;
    TRY(cudaGetDevice(&device));
    if (device == copier->device)
        return cudaSuccess;
    saved->device = device;
    return cudaSetDevice(copier->device);
}

cudaError_t gcp_leave(struct thread_state *saved)
{
    const cudaError_t status = saved->device < 0 ? cudaSuccess : cudaSetDevice(saved->device);
    if (!saved->relaxed)
        return status;
    return first_error(status, cudaThreadExchangeStreamCaptureMode(&saved->capture_mode));
}

cudaError_t gcp_refuse(struct gpucopy *copier, cudaError_t error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(copier->explanation, sizeof copier->explanation, format, arguments);
    va_end(arguments);
    return error;
}
