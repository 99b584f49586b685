#include "measure/environment.h"

#include "base/memory.h"
#include "base/text.h"
#include "measure/host.h"

#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

const char *const environment_variables[] = {
    "GPUCOPY_TUNING",

    /* How the driver queues work, and where it puts managed memory. */
    "CUDA_LAUNCH_BLOCKING", "CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_DEVICE_MAX_COPY_CONNECTIONS",
    "CUDA_SCALE_LAUNCH_QUEUES", "CUDA_MODULE_LOADING", "CUDA_FORCE_PTX_JIT",
    "CUDA_MANAGED_FORCE_DEVICE_ALLOC", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",

    /* The settings of PyTorch's allocator, for the torch plug-in. */
    "PYTORCH_ALLOC_CONF", "PYTORCH_CUDA_ALLOC_CONF",

    /* The threads that pack, write and read. */
    "OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "OMP_DYNAMIC", "OMP_PROC_BIND", "OMP_PLACES",
    "OMP_WAIT_POLICY", "GOMP_SPINCOUNT", "GOMP_CPU_AFFINITY",

    /* Which pages malloc gives, and how memcpy stores. */
    "GLIBC_TUNABLES", NULL};

const char *environment_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Takes the text over. */
static void add_text(cJSON *environment, const char *key, char *text)
{
    if (text)
        cJSON_AddStringToObject(environment, key, text);
    free(text);
}

static char *cuda_version(cudaError_t (*ask)(int *))
{
    int version;
    return ask(&version) == cudaSuccess ? text_format("%d.%d", version / 1000, version % 1000 / 10)
                                        : NULL;
}

cJSON *environment_describe(const struct device *device)
{
    char date[32];
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));

    cJSON *environment = memory_require(cJSON_CreateObject());
    cJSON_AddStringToObject(environment, "gpu", device->name);
    cJSON_AddBoolToObject(environment, "emulated", device->emulated);
    cJSON_AddStringToObject(environment, "date", date);
    cJSON_AddStringToObject(environment, "gpubench", GPUBENCH_VERSION);
    cJSON_AddNumberToObject(environment, "device", device->index);
    add_text(environment, "compute_capability", text_format("%d.%d", device->major, device->minor));
    cJSON_AddNumberToObject(environment, "gpu_memory_bytes", (double)device->memory_bytes);
    add_text(environment, "cuda_driver", cuda_version(cudaDriverGetVersion));
    add_text(environment, "cuda_runtime", cuda_version(cudaRuntimeGetVersion));
    cJSON_AddBoolToObject(environment, "no_managed", !device->managed_allowed);
    cJSON_AddBoolToObject(environment, "concurrent_managed", device->concurrent_managed);
    cJSON_AddStringToObject(environment, "pageable_access",
                            !device->reaches_pageable    ? "none"
                            : device->shares_page_tables ? "ats"
                                                         : "hmm");
    cJSON_AddBoolToObject(environment, "integrated", device->integrated);
    add_text(environment, "memory_policy", host_memory_policy(""));
    add_text(environment, "cpus", host_allowed_cpus(""));
    add_text(environment, "cpu", host_cpu_name(""));
    cJSON_AddNumberToObject(environment, "cpu_threads", host_threads(""));

    cJSON *variables = cJSON_AddObjectToObject(environment, "variables");
    for (const char *const *name = environment_variables; *name; name++)
        if (environment_variable(*name))
            cJSON_AddStringToObject(variables, *name, environment_variable(*name));

    struct utsname system;
    if (uname(&system) == 0)
        add_text(environment, "os",
                 text_format("%s %s %s", system.sysname, system.release, system.machine));
    return environment;
}
