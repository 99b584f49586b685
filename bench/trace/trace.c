#include "trace/trace.h"

#include <stdlib.h>

const char *const call_kind_names[SITE_KINDS] = {
    [CALL_ALLOC] = "alloc",
    [CALL_FREE] = "free",
    [CALL_PIN] = "pin",
    [CALL_UNPIN] = "unpin",
    [CALL_UPLOAD] = "upload",
    [CALL_DOWNLOAD] = "download",
    [CALL_DEVICE_COPY] = "device-copy",
    [CALL_COPY] = "copy",
    [CALL_WAIT] = "wait",
    [CALL_MIGRATION] = "migration",
};

void call_set_sides(struct trace_call *call, enum trace_memory from, enum trace_memory to)
{
    const bool from_host = from != TRACE_DEVICE && from != TRACE_OTHER_MEMORY;
    const bool to_host = to != TRACE_DEVICE && to != TRACE_OTHER_MEMORY;
    call->from = from & 7;
    call->to = to & 7;
    if (from_host != to_host)
        call->kind = from_host ? CALL_UPLOAD : CALL_DOWNLOAD;
    else
        call->kind = from == TRACE_DEVICE || to == TRACE_DEVICE ? CALL_DEVICE_COPY : CALL_COPY;
    call->omission = from == TRACE_OTHER_MEMORY || to == TRACE_OTHER_MEMORY ? OMIT_OTHER_MEMORY
                     : from_host && to_host                                 ? OMIT_HOST_TO_HOST
                                                                            : OMIT_NOTHING;
}

void trace_free(struct trace *trace)
{
    free(trace->incomplete);
    free(trace->calls);
    free(trace->pieces);
    free(trace->copies);
    free(trace->kernels);
    free(trace->heap);
    free(trace->ranges);
    free(trace->steps);
    stacks_free(&trace->stacks);
    numbering_free(&trace->threads);
    numbering_free(&trace->streams);
    *trace = (struct trace){0};
}

struct trace_thread trace_thread(const struct trace *trace, uint32_t thread)
{
    return thread ? *(const struct trace_thread *)numbering_key(&trace->threads, thread)
                  : (struct trace_thread){0};
}
