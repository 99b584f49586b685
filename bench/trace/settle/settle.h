/* The passes of trace_settle, in their order. */
#pragma once

#include "trace/trace.h"

/* For any list of events, each of which starts with its time. Those of one instant keep their
 * order. */
void settle_sort(void *events, size_t count, size_t size);

/* Scales the cost of PyTorch's profiler to what the trace shows of it. */
void settle_overhead(struct trace *trace);

/* Gives each call and allocation the ranges that enclose it, and the profiler's time for them. */
void settle_ranges(struct trace *trace);

/* Subtracts CUDA's initialization from the call in which it happened, and drops the calls that do
 * not matter. */
void settle_calls(struct trace *trace);

/* Joins the GPU's work to its calls, and gives the calls their direction, size and device. */
void settle_work(struct trace *trace);

/* Joins each free to its allocation, and each copy to a wait that follows at once. */
void settle_pairs(struct trace *trace);
