/* A case's kernel, built in or a plug-in's, ready to be launched within one trial. */
#pragma once

#include "suites/common/session.h"
#include "suites/kernel/table.h"

struct launcher {
    const struct gpubench_kernel *kernel;
    struct session *session;       /* of a plug-in's kernel, or else null */
    struct kernel_variant variant; /* of a built-in one; the suite sets it */
};

/* `plugged` is null for a built-in kernel. Here and below, `arrays` are its inputs and then its
 * outputs. */
bool launcher_open(struct trial *t, struct launcher *launcher, const struct gpubench_kernel *kernel,
                   const struct plugged *plugged, const struct gpubench_array *arrays);

/* Skips the trial if the kernel cannot work on arrays that lie as these do. */
bool launcher_takes(struct trial *t, const struct launcher *launcher,
                    const struct gpubench_array *arrays);

/* Queues one pass. */
bool launcher_run(struct trial *t, struct launcher *launcher, const struct gpubench_array *arrays,
                  cudaStream_t stream);
