#include "suites/common/pattern.h"

#include "base/memory.h"
#include "suites/common/cpu.h"
#include "suites/common/threads.h"

#include <stdlib.h>

/* Short enough that threads and warps share one large buffer evenly. */
static const size_t longest_span = 32 * KIB;

size_t pattern_table_bytes(size_t buffers, size_t bytes)
{
    return size_multiply(size_add(buffers, bytes / longest_span), sizeof(struct span));
}

void pattern_clear(struct pattern *pattern)
{
    free(pattern->spans);
    pattern->spans = NULL;
    pattern->count = pattern->bytes = 0;
    pattern->uploaded = false;
}

void pattern_add(struct pattern *pattern, void *address, uint64_t position, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += longest_span) {
        pattern->spans = memory_extend(pattern->spans, pattern->count, sizeof *pattern->spans);
        pattern->spans[pattern->count++] = (struct span){
            (unsigned char *)address + at, position + at, size_min(longest_span, bytes - at)};
    }
    pattern->bytes += bytes;
}

static uint64_t apply_on_host(const struct pattern *pattern, enum span_task task, uint64_t seed)
{
    const int threads = threads_for(pattern->bytes, pattern->threads);
    uint64_t wrong = SPAN_INTACT;
#pragma omp parallel for num_threads(threads) schedule(dynamic, 32) reduction(min : wrong)
    for (size_t i = 0; i < pattern->count; i++) {
        wrong = size_min(wrong, span_visit(pattern->spans[i], task, seed, 0, 1));
        if (threads > 1) /* see threads_evict */
            cpu_evict((char *)pattern->spans[i].address, pattern->spans[i].bytes);
    }
    return wrong;
}

static bool apply_on_device(struct trial *t, struct pattern *pattern, enum span_task task,
                            uint64_t seed, uint64_t *wrong)
{
    cudaStream_t stream = trial_stream(t);
    const size_t table_bytes = pattern->count * sizeof *pattern->spans;
    if (!pattern->device_table) {
        void *table;
        CHECK(cudaMalloc(&table, table_bytes + sizeof *wrong));
        pattern->device_table = table;
    }
    if (!pattern->uploaded)
        CHECK(cudaMemcpyAsync(pattern->device_table, pattern->spans, table_bytes,
                              cudaMemcpyHostToDevice, stream));
    pattern->uploaded = true;

    void *answer = (char *)pattern->device_table + table_bytes;
    CHECK(cudaMemsetAsync(answer, 0xFF, sizeof *wrong, stream));
    CHECK(launch_spans(pattern->device_table, pattern->count, task, seed, answer, stream));
    CHECK(cudaMemcpyAsync(wrong, answer, sizeof *wrong, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaStreamSynchronize(stream));
    return true;
}

bool pattern_apply(struct trial *t, struct pattern *pattern, enum span_task task, uint64_t seed,
                   uint64_t *wrong)
{
    if (pattern->on_device && pattern->count > 0)
        return apply_on_device(t, pattern, task, seed, wrong);
    *wrong = apply_on_host(pattern, task, seed);
    return true;
}

cudaError_t pattern_release(void *resource)
{
    struct pattern *pattern = resource;
    free(pattern->spans);
    return pattern->device_table ? cudaFree(pattern->device_table) : cudaSuccess;
}
