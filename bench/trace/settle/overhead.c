#include "trace/settle/settle.h"

#include "analysis/stats.h"
#include "base/memory.h"

#include <stdlib.h>

/* aten::as_strided is in nearly every program and does next to nothing, so its time in a trace is
 * the profiler's. It shows how much more events cost on this host and in this program, whose caches
 * are colder than a loop's. At this many microseconds they cost what read/events.c says. */
static const double plain_probe_us = 0.27;
static const double least_scale = 0.5, most_scale = 5, scale_without_probe = 1.5;
enum { LEAST_PROBES = 10 };

void settle_overhead(struct trace *trace)
{
    const uint32_t probe =
        stacks_add_frame(&trace->stacks, (struct stack_frame){FRAME_OPERATOR, "aten::as_strided"});
    double *times = NULL;
    size_t count = 0;
    FOR_EACH (range, trace->ranges, trace->range_count) {
        if (range->frame == probe) {
            times = memory_extend(times, count, sizeof *times);
            times[count++] = range->duration_us;
        }
    }
    /* Old traces give whole microseconds, which is too coarse. */
    const double us = count >= LEAST_PROBES ? stats_median(times, count) : 0;
    const double scale = us > 0 && us != floor(us)
                             ? fmin(fmax(us / plain_probe_us, least_scale), most_scale)
                             : scale_without_probe;
    free(times);
    for (size_t i = 0; i < trace->range_count; i++)
        trace->ranges[i].overhead_us *= (float)scale;
    for (size_t i = 0; i < trace->call_count; i++)
        trace->calls[i].overhead_us *= (float)scale;
}
