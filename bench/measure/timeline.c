#include "measure/timeline.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct mark {
    cudaEvent_t event;
    size_t phase;
};

cudaError_t timeline_start(struct timeline *timeline, cudaStream_t stream)
{
    timeline->used = 0;
    return timeline_mark(timeline, PHASE_NONE, stream);
}

cudaError_t timeline_mark(struct timeline *timeline, size_t phase, cudaStream_t stream)
{
    if (timeline->used == timeline->made) {
        cudaEvent_t event;
        const cudaError_t status = cudaEventCreateWithFlags(&event, cudaEventDefault);
        if (status != cudaSuccess)
            return status;
        timeline->marks = memory_extend(timeline->marks, timeline->made, sizeof *timeline->marks);
        timeline->marks[timeline->made++].event = event;
    }
    struct mark *mark = &timeline->marks[timeline->used];
    mark->phase = phase;
    const cudaError_t status = cudaEventRecord(mark->event, stream);
    timeline->used += status == cudaSuccess;
    return status;
}

cudaError_t timeline_read(const struct timeline *timeline, double *total_us,
                          double phase_us[SUITE_MAX_PHASES])
{
    *total_us = 0;
    for (size_t i = 0; i < SUITE_MAX_PHASES; i++)
        phase_us[i] = NAN;

    for (size_t i = 0; i + 1 < timeline->used; i++) {
        const struct mark *mark = &timeline->marks[i];
        float ms;
        const cudaError_t status = cudaEventElapsedTime(&ms, mark[0].event, mark[1].event);
        if (status != cudaSuccess)
            return status;
        if (mark->phase != PHASE_OFF_CLOCK)
            *total_us += ms * 1e3;
        if (mark->phase < SUITE_MAX_PHASES)
            phase_us[mark->phase] = fmax(phase_us[mark->phase], 0) + ms * 1e3;
    }
    return cudaSuccess;
}

cudaError_t timeline_release(void *resource)
{
    struct timeline *timeline = resource;
    cudaError_t status = cudaSuccess;
    for (size_t i = 0; i < timeline->made; i++)
        status = first_error(status, cudaEventDestroy(timeline->marks[i].event));
    free(timeline->marks);
    *timeline = (struct timeline){0};
    return status;
}
