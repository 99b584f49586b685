/* The streams of a case. The first is the trial's own. */
#pragma once

#include "suites/alloc/job.h"

/* Once per case. */
bool streams_prepare(struct trial *t);

cudaStream_t streams_at(const struct trial *t, size_t stream);

static inline cudaStream_t streams_of(const struct trial *t, const struct buffer *buffer)
{
    return streams_at(t, buffer->stream);
}

/* Make the trial's stream wait for what one of them, or all, have been given so far. */
bool streams_join(struct trial *t, size_t stream);
bool streams_join_all(struct trial *t);
