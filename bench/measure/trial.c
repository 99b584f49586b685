/* A trial's bookkeeping: its outcome, its counters and what it must release. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "measure/interrupt.h"
#include "measure/trial_state.h"

#include <stdarg.h>
#include <stdlib.h>

void *trial_job(const struct trial *t)
{
    return t->arena->job;
}

const struct device *trial_device(const struct trial *t)
{
    return t->arena->device;
}

cudaStream_t trial_stream(const struct trial *t)
{
    return t->arena->stream;
}

cudaError_t trial_new_stream(const struct trial *t, cudaStream_t *stream)
{
    return cudaStreamCreateWithPriority(stream, cudaStreamNonBlocking, t->arena->priority);
}

const struct strategy *trial_strategy(const struct trial *t)
{
    return t->strategy;
}

const struct param *trial_params(const struct trial *t)
{
    return t->arena->suite->params;
}

const struct value *trial_values(const struct trial *t)
{
    return t->arena->values;
}

const struct phase *trial_phases(const struct trial *t)
{
    return t->arena->suite->phases;
}

void trial_restart_setup(struct trial *t)
{
    t->use_began_us = clock_us();
}

void trial_watch_streams(struct trial *t)
{
    t->audit.watches_streams = true;
}

bool trial_is_census(const struct trial *t)
{
    return t->kind == TRIAL_CENSUS;
}

void trial_repeat(struct trial *t)
{
    t->repeats = true;
}

void trial_count(struct trial *t, size_t counter, double value)
{
    t->counters[counter] = value;
    t->counted[counter] = true;
}

__attribute__((format(printf, 3, 0))) static void reject(struct trial *t, enum row_status status,
                                                         const char *format, va_list arguments)
{
    enum row_status expected = ROW_OK;
    if (atomic_compare_exchange_strong(&t->status, &expected, status))
        vsnprintf(t->reason.text, sizeof t->reason.text, format, arguments);
}

bool trial_skip(struct trial *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reject(t, ROW_SKIPPED, format, arguments);
    va_end(arguments);
    return false;
}

bool trial_fail(struct trial *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reject(t, ROW_FAILED, format, arguments);
    va_end(arguments);
    return false;
}

bool trial_accept(struct trial *t, cudaError_t status, const char *call, const char *file, int line)
{
    if (status == cudaSuccess)
        return true;
    return trial_fail(t, "%.*s: %s (%s) at %s:%d", (int)strcspn(call, "("), call,
                      cudaGetErrorString(status), cudaGetErrorName(status), basename(file), line);
}

bool trial_fits(struct trial *t, const char *memory, size_t needed_bytes, size_t free_bytes)
{
    return needed_bytes <= free_bytes || trial_skip(t, "needs %s of %s memory, and %s is free",
                                                    units_bytes((double)needed_bytes).text, memory,
                                                    units_bytes((double)free_bytes).text);
}

bool trial_goes_on(struct trial *t)
{
    return t->status == ROW_OK && (!interrupt_signal() || trial_skip(t, "interrupted"));
}

void trial_defer(struct trial *t, cudaError_t (*release)(void *), void *resource)
{
    t->deferred = memory_extend(t->deferred, t->deferred_count, sizeof *t->deferred);
    t->deferred[t->deferred_count++] = (struct deferred){release, resource};
}

cudaError_t trial_free(void *memory)
{
    free(memory);
    return cudaSuccess;
}

void *trial_memory(struct trial *t, size_t count, size_t size)
{
    void *memory = memory_new(count, size);
    trial_defer(t, trial_free, memory);
    return memory;
}

void trial_release(struct trial *t, size_t keep)
{
    /* A trial that stopped early may have work queued on what is about to be released. */
    if (t->status != ROW_OK)
        device_recover(t->arena->device);

    while (t->deferred_count > keep) {
        const struct deferred last = t->deferred[--t->deferred_count];
        const cudaError_t status = last.release(last.resource);
        if (status != cudaSuccess) {
            trial_fail(t, "releasing: %s (%s)", cudaGetErrorString(status),
                       cudaGetErrorName(status));
            device_recover(t->arena->device);
        }
    }
    if (keep == 0) {
        free(t->deferred);
        t->deferred = NULL;
    }
}
