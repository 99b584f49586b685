#include "trace/settle/settle.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Such an allocation can be given the address that the free gives up, but is not what it frees. */
static bool is_under_way(const struct trace_call *allocation, const struct trace_call *freeing)
{
    return allocation->thread != freeing->thread &&
           allocation->time_us + allocation->duration_us > freeing->time_us;
}

/* The allocations that are alive under one key form a list, the latest first, of calls' indices
 * plus one. So where addresses are not known, a free is taken to end the latest. */
static void pair_frees(struct trace *trace)
{
    struct numbering keys = {0};
    uint32_t *lists = NULL, *earlier = memory_new(trace->call_count, sizeof *earlier);
    for (uint32_t i = 0; i < trace->call_count; i++) {
        struct trace_call *call = &trace->calls[i];
        if (call->kind > CALL_UNPIN)
            continue;
        const uint64_t key[] = {trace_thread(trace, call->thread).process, call->kind >= CALL_PIN,
                                call->address};
        uint32_t *latest = NUMBERING_ITEM(&keys, lists, key);
        if (call_allocates(call->kind)) {
            earlier[i] = *latest;
            *latest = i + 1;
            continue;
        }
        while (*latest && earlier[*latest - 1] && is_under_way(&trace->calls[*latest - 1], call))
            latest = &earlier[*latest - 1];
        const bool certain = call->address != 0;
        call->allocation = *latest ? *latest - 1 : TRACE_NO_CALL;
        if (!*latest)
            continue;
        if (certain && trace->calls[call->allocation].sized) {
            call->bytes = trace->calls[call->allocation].bytes;
            call->sized = true;
        }
        *latest = earlier[call->allocation];
    }
    numbering_free(&keys);
    free(lists);
    free(earlier);
}

/* A blocking copy in PyTorch is an asynchronous call and a wait for its stream. */
static void pair_waits(struct trace *trace)
{
    struct trace_call **last = memory_new(trace->threads.count + 1, sizeof(struct trace_call *));
    for (size_t i = 0; i < trace->call_count; i++) {
        struct trace_call *call = &trace->calls[i], *copy = last[call->thread];
        if (call->implied)
            continue;
        if (call->kind == CALL_WAIT && copy && call_is_copy(copy->kind) &&
            call->ranges == copy->ranges &&
            call->time_us - copy->time_us < copy->duration_us + TRACE_LOOP_PAUSE_US &&
            strstr(stacks_text(&trace->stacks, call->name), "Stream"))
            copy->awaited = true;
        last[call->thread] = call;
    }
    free(last);
}

void settle_pairs(struct trace *trace)
{
    pair_frees(trace);
    pair_waits(trace);
}
