#include "suites/kernel/launcher.h"

bool launcher_open(struct trial *t, struct launcher *launcher, const struct gpubench_kernel *kernel,
                   const struct plugged *plugged, const struct gpubench_array *arrays)
{
    *launcher = (struct launcher){kernel};
    if (!plugged)
        return true;
    const size_t count = kernel->inputs + kernel->outputs;
    struct gpubench_array *shapes = trial_memory(t, count, sizeof *shapes);
    struct gpubench_case told = {.from = GPUBENCH_DEVICE,
                                 .to = GPUBENCH_DEVICE,
                                 .count = count,
                                 .in = shapes,
                                 .out = shapes + kernel->inputs};
    for (size_t i = 0; i < count; i++) {
        shapes[i] = arrays[i];
        shapes[i].data = NULL;
        told.bytes += array_bytes(&arrays[i]);
    }
    launcher->session = session_open(t, plugged, told, kernel->open, kernel->close);
    return launcher->session;
}

bool launcher_takes(struct trial *t, const struct launcher *launcher,
                    const struct gpubench_array *arrays)
{
    const struct gpubench_kernel *kernel = launcher->kernel;
    FOR_EACH (array, arrays, kernel->inputs + kernel->outputs) {
        if (array->has_table && kernel->layouts != GPUBENCH_ANY_LAYOUT)
            return trial_skip(t, "the kernel does not accept a table of row pointers");
        if (kernel->layouts == GPUBENCH_FLAT && array_rows(array) > 1 &&
            array->pitch != array_row_bytes(array))
            return trial_skip(t, "the kernel accepts only flat arrays");
    }
    return true;
}

bool launcher_run(struct trial *t, struct launcher *launcher, const struct gpubench_array *arrays,
                  cudaStream_t stream)
{
    struct session *session = launcher->session;
    const cudaError_t status =
        launcher->kernel->launch(session ? session->state : &launcher->variant, arrays,
                                 arrays + launcher->kernel->inputs, stream);
    return session ? session_accept(session, "launch", status) : ACCEPT("launch_kernel", status);
}
