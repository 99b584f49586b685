/* What a handle keeps between calls. */
#pragma once

#include "device_buffer.h"
#include "index_errors.h"
#include "ranges.h"
#include "ring.h"
#include "side_stream.h"
#include "tables.h"

enum answer { UNASKED, NO, YES };

struct gpucopy {
    struct gpucopy_options options; /* with every default filled in */
    struct tuning tuning;

    int device;
    int cuda_version; /* the older of the runtime's and the driver's */
    size_t max_pitch;
    enum answer can_overlap;
    bool avoids_kernels; /* the method is GPUCOPY_ENGINE for the sake of managed memory */

    /* What the runtime cannot tell. They are reached through it, so that a program still starts
     * where there is no driver. */
    __typeof__(cuPointerGetAttributes) *query_pointer;
    stream_context_query *stream_context;

    /* Each is empty until a call needs it. */
    cudaEvent_t earlier_work;
    struct tables tables;
    struct ring small_ring, large_ring;
    struct side_stream upload_side, download_side;
    struct workers *workers;
    struct device_buffer upload_buffer, download_buffer;
    struct index_errors *index_errors;
    struct row_buffer *row_buffer;
    struct gpucopy_piece *sort_buffer;

    bool left_out; /* an index that the host has fetched was out of range */

    /* Of the latest call. */
    enum gpucopy_method method;
    size_t transfers;
    char explanation[160];
    struct ranges *known; /* for each side */
};

/* The thread's state, while the library has changed it. */
struct thread_state {
    int device; /* to go back to, or -1 */
    bool relaxed;
    enum cudaStreamCaptureMode capture_mode;
};

/* Makes the handle's device current, and keeps the library's allocations and waits from spoiling
 * captures that are under way on other streams. Leave even if it fails. */
cudaError_t gcp_enter(const struct gpucopy *copier, struct thread_state *saved);
cudaError_t gcp_leave(struct thread_state *saved);

/* Keeps the text for gpucopy_explain, and returns the error. */
__attribute__((format(printf, 3, 4))) cudaError_t
gcp_refuse(struct gpucopy *copier, cudaError_t error, const char *format, ...);
