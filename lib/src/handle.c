#include "handle.h"

#include "alarm.h"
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
    TRY(gcp_options_resolve(&made.options, options));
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
    struct visit visit;
    cudaError_t status = gcp_enter(copier, &visit);
    gcp_workers_destroy(copier->workers);
    status = first_error(status, gcp_tables_free(&copier->tables));
    status = first_error(status, gcp_ring_free(&copier->small_ring));
    status = first_error(status, gcp_ring_free(&copier->large_ring));
    status = first_error(status, gcp_side_free(&copier->upload_side));
    status = first_error(status, gcp_side_free(&copier->download_side));
    status = first_error(status, gcp_alarm_release(copier->alarm));
    if (copier->earlier_work)
        status = first_error(status, cudaEventDestroy(copier->earlier_work));
    free(copier->known);
    free(copier->row_buffer);
    free(copier->sort_buffer);
    free(copier);
    return first_error(status, gcp_leave(&visit));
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

cudaError_t gcp_enter(const struct gpucopy *copier, struct visit *visit)
{
    *visit = (struct visit){.device = -1, .capture_mode = cudaStreamCaptureModeRelaxed};
    TRY(cudaThreadExchangeStreamCaptureMode(&visit->capture_mode));
    visit->relaxed = true;

    int device;
    TRY(cudaGetDevice(&device));
    if (device == copier->device)
        return cudaSuccess;
    visit->device = device;
    return cudaSetDevice(copier->device);
}

cudaError_t gcp_leave(struct visit *visit)
{
    const cudaError_t status = visit->device < 0 ? cudaSuccess : cudaSetDevice(visit->device);
    if (!visit->relaxed)
        return status;
    return first_error(status, cudaThreadExchangeStreamCaptureMode(&visit->capture_mode));
}

cudaError_t gcp_refuse(struct gpucopy *copier, cudaError_t error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(copier->explanation, sizeof copier->explanation, format, arguments);
    va_end(arguments);
    return error;
}
