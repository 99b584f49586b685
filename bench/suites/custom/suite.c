#include "suites/custom/task.h"
#include "suites/suites.h"

static struct footprint footprint(const struct value *values)
{
    (void)values;
    return (struct footprint){0};
}

const struct suite custom_suite = {
    .name = "custom",
    .help = "Time your own code, such as a pipeline stage, written as tasks in a plug-in",
    .caveat = "`params` may have any names and values, and the tasks name the phases: see\n"
              "[plug-ins](plugins.md#your-own-stage).",
    .params = (const struct param[]){{NULL}},
    .free_params = true,
    .strategies = (const struct strategy[]){{NULL}},
    .phases = (const struct phase[]){{NULL}},
    .counters =
        (const struct counter[]){
            [CUSTOM_BYTES] = {COUNTER_BYTES, "Bytes moved per iteration, if the task reports them"},
            {NULL},
        },
    .footprint = footprint,
    .workload = &custom_workload,
};
