#include "suites/alloc/streams.h"

#include "suites/common/own.h"

bool streams_prepare(struct trial *t)
{
    struct alloc_job *job = trial_job(t);
    job->streams = trial_memory(t, job->life.stream_count, sizeof(cudaStream_t));
    job->streams[0] = trial_stream(t);
    for (size_t i = 1; i < job->life.stream_count; i++)
        if (!own_stream(t, &job->streams[i]))
            return false;
    return job->life.stream_count == 1 || own_event(t, &job->event);
}

cudaStream_t streams_at(const struct trial *t, size_t stream)
{
    return ((const struct alloc_job *)trial_job(t))->streams[stream];
}

bool streams_join(struct trial *t, size_t stream)
{
    const struct alloc_job *job = trial_job(t);
    if (stream == 0)
        return true;
    CHECK(cudaEventRecord(job->event, job->streams[stream]));
    CHECK(cudaStreamWaitEvent(trial_stream(t), job->event, 0));
    return true;
}

bool streams_join_all(struct trial *t)
{
    const struct alloc_job *job = trial_job(t);
    for (size_t i = 1; i < job->life.stream_count; i++)
        if (!streams_join(t, i))
            return false;
    return true;
}
