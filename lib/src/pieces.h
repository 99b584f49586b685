/* Lists of pieces, on any route. */
#pragma once

#include "call.h"

/* Plans the copy and does it. Checks each piece before it is copied, unless the whole call has been
 * checked. The first piece that is not empty has been, and the last is not empty. */
cudaError_t gcp_copy_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count);
