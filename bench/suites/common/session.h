/* A plug-in's row from its `open` to its `close`, which the trial makes by itself. */
#pragma once

#include "measure/trial.h"
#include "suites/common/plugged.h"

struct session {
    struct gpubench_case job;
    struct trial *t;
    const struct plugged *plugged;
    void *state;
    cudaError_t (*close)(void *state);
};

/* The session whose `job` this is. */
static inline struct session *session_of(struct gpubench_case *job)
{
    return (struct session *)job;
}

/* `job` has what its suite knows. Null if the plug-in declines or fails. What was done before this
 * call is excluded from the set-up time. */
struct session *session_open(struct trial *t, const struct plugged *plugged,
                             struct gpubench_case job,
                             cudaError_t (*open)(void **, struct gpubench_case *),
                             cudaError_t (*close)(void *));

/* True, or else fails the trial with what the plug-in's function of that name returned, or gave
 * to gpubench_fail. */
bool session_accept(const struct session *session, const char *function, cudaError_t status);
