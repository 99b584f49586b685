/* Making a handle, asking it and freeing it. */
#include "compat.h"
#include "paths.h"
#include "workers.h"

#include <stdlib.h>

enum { PCIE_5_MAJOR = 9 }; /* the first compute capability that has it */

static cudaError_t find_in_driver(const char *name, void *function)
{
    void *found = NULL;
    TRY(compat_driver_function(name, &found));
    memcpy(function, &found, sizeof found);
    return found ? cudaSuccess : cudaErrorInsufficientDriver;
}

static cudaError_t learn_device(struct gpucopy *copier)
{
    int driver_version, managed, concurrent, major;
    TRY(cudaGetDevice(&copier->device));
    TRY(cudaDriverGetVersion(&driver_version));
    copier->cuda_version = driver_version < CUDART_VERSION ? driver_version : CUDART_VERSION;
    TRY(cudaDeviceGetAttribute(&copier->max_pitch, cudaDevAttrMaxPitch, copier->device));
    TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, copier->device));
    copier->tuning.gentle_blocks =
        size_or(copier->tuning.gentle_blocks, major >= PCIE_5_MAJOR ? 2 : 1);

    /* Without concurrent access, the host crashes if it touches any managed memory while any kernel
     * runs. The driver's copies do not count, and whether a program has any cannot be known. */
    TRY(cudaDeviceGetAttribute(&managed, cudaDevAttrManagedMemory, copier->device));
    TRY(cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, copier->device));
    copier->avoids_kernels = managed && !concurrent && !copier->tuning.no_managed &&
                             copier->options.method == GPUCOPY_AUTO;
    if (copier->avoids_kernels)
        copier->options.method = GPUCOPY_ENGINE;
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
    made.tables.bytes = made.options.table_bytes;
    TRY(learn_device(&made));

    *copier = malloc(sizeof made + 2 * sizeof *made.known);
    if (*copier)
        **copier = made;
    return *copier ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t gpucopy_destroy(struct gpucopy *copier)
{
    if (!copier)
        return cudaSuccess;
    struct call call = {copier};
    cudaError_t status = gcp_call_enter(&call);
    gcp_workers_destroy(copier->workers);
    status = first_error(status, gcp_tables_free(&copier->tables));
    status = first_error(status, gcp_ring_free(&copier->small_ring));
    status = first_error(status, gcp_ring_free(&copier->large_ring));
    status = first_error(status, gcp_direction_free(&copier->uploads));
    status = first_error(status, gcp_direction_free(&copier->downloads));
    status = first_error(status, gcp_index_errors_release(copier->index_errors));
    status = first_error(status, destroy_event(copier->earlier_work));
    free(copier->sort_buffer);
    free(copier);
    return first_error(status, gcp_call_leave(&call));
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

cudaError_t gpucopy_status(struct gpucopy *copier)
{
    if (!copier)
        return cudaErrorInvalidValue;
    copier->explanation[0] = '\0';
    struct index_errors *errors = copier->index_errors;
    const bool left_out = errors && atomic_exchange(&errors->out_of_range, 0);
    const bool repeated = errors && atomic_exchange(&errors->repeated, 0);
    if (!left_out && !repeated)
        return cudaSuccess;
    return gcp_refuse(
        copier, cudaErrorInvalidValue, "an index on the GPU %s%s%s",
        left_out ? "was out of range, and its row was left out" : "",
        left_out && repeated ? "; another " : "",
        repeated ? "named a destination row twice, which may now hold a mix of both sources" : "");
}

const char *gpucopy_explain(const struct gpucopy *copier)
{
    return copier ? copier->explanation
                  : "there is no handle: gpucopy_create needs a GPU and valid options, and "
                    "GPUCOPY_TUNING, if set, must be in the form that `gpubench tune` prints";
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
