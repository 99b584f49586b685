/* Lists of pieces, on any route. */
#pragma once

#include "call.h"

enum { SHORT_LIST = 256 }; /* of pieces: all are checked before any is copied */

/* The mean size. Adding up a long list would keep the link waiting, so it may be a sample's. */
size_t gcp_usual_bytes(const struct call *call, const struct gpucopy_piece *pieces, size_t count);

/* Checks each piece before it is copied, unless the whole call has been checked. */
cudaError_t gcp_copy_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count);

/* Does a short upload as one copy, if it suits that. */
cudaError_t gcp_pack_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count,
                            bool *packed);

/* As gcp_staged_copy. */
cudaError_t gcp_stage_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count,
                             bool *staged);

/* Waits for the stream, so that the calling thread can copy from host to host. */
cudaError_t gcp_begin_host_copy(struct call *call);
