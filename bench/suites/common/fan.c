#include "suites/common/fan.h"

#include "suites/common/own.h"

bool fan_open(struct trial *t, struct fan *fan)
{
    for (size_t i = 0; i < FAN_STREAMS; i++)
        if (!own_stream(t, &fan->streams[i]))
            return false;
    return own_event(t, &fan->event);
}

bool fan_out(struct trial *t, const struct fan *fan)
{
    CHECK(cudaEventRecord(fan->event, trial_stream(t)));
    for (size_t i = 0; i < FAN_STREAMS; i++)
        CHECK(cudaStreamWaitEvent(fan->streams[i], fan->event, 0));
    return true;
}

bool fan_in(struct trial *t, const struct fan *fan)
{
    for (size_t i = 0; i < FAN_STREAMS; i++) {
        CHECK(cudaEventRecord(fan->event, fan->streams[i]));
        CHECK(cudaStreamWaitEvent(trial_stream(t), fan->event, 0));
    }
    return true;
}
