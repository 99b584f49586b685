/* What the planner is told about a list of pieces. */
#pragma once

#include "call.h"

enum { SHORT_LIST = 256 }; /* of pieces: all are checked before any is copied */

/* Sets the call's shape. The link waits meanwhile, so of a long list it reads only a sample. */
cudaError_t gcp_measure_pieces(struct call *call, const struct gpucopy_piece *pieces, size_t count);
