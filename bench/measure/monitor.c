#include "measure/monitor.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

/* From nvml.h, which a toolkit may lack. */
enum { NVML_OK = 0, NVML_NEEDS_ROOM = 7, NVML_CLOCK_SM = 1, NVML_CLOCK_MEMORY = 2 };

static const struct {
    unsigned long long bit;
    const char *cause;
} slowdowns[] = {
    {0x4, "power cap"},    {0x8, "hardware slowdown"}, {0x20, "software thermal slowdown"},
    {0x40, "overheating"}, {0x80, "power brake"},
};

/* The functions' shapes. ISO C has no cast from dlsym's result to a function. */
union nvml_function {
    void *found;
    int (*plain)(void);
    int (*by_bus)(const char *bus_id, void **gpu);
    int (*text)(char *text, unsigned room);
    int (*number)(void *gpu, unsigned *number);
    int (*modes)(void *gpu, unsigned *current, unsigned *pending);
    int (*clock)(void *gpu, int clock, unsigned *mhz);
    int (*bits)(void *gpu, unsigned long long *bits);
    int (*list)(void *gpu, unsigned *count, void *items);
};

/* Figures are NaN until a query gives them. */
struct monitor {
    void *library, *gpu;
    double sm_mhz_min, sm_mhz_max, memory_mhz, generation, lanes, processes;
    unsigned long long slowdown_bits;
};

static union nvml_function find(const struct monitor *monitor, const char *name)
{
    return (union nvml_function){dlsym(monitor->library, name)};
}

struct monitor *monitor_open(const struct device *device)
{
    void *library = device->emulated ? NULL : dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return NULL;
    struct monitor *monitor = memory_new(1, sizeof *monitor);
    *monitor = (struct monitor){library, NULL, NAN, NAN, NAN, NAN, NAN, NAN};

    /* By bus id, as NVML numbers the devices in its own way. */
    const union nvml_function init = find(monitor, "nvmlInit_v2"),
                              handle = find(monitor, "nvmlDeviceGetHandleByPciBusId_v2");
    if (init.found && handle.found && init.plain() == NVML_OK &&
        handle.by_bus(device->bus_id, &monitor->gpu) == NVML_OK)
        return monitor;
    monitor_close(monitor);
    return NULL;
}

void monitor_close(struct monitor *monitor)
{
    if (!monitor)
        return;
    const union nvml_function shutdown = find(monitor, "nvmlShutdown");
    if (shutdown.found)
        shutdown.plain();
    dlclose(monitor->library);
    free(monitor);
}

static double ask_number(const struct monitor *monitor, const char *name)
{
    const union nvml_function ask = find(monitor, name);
    unsigned number;
    return ask.found && ask.number(monitor->gpu, &number) == NVML_OK ? (double)number : NAN;
}

static double ask_clock(const struct monitor *monitor, int clock)
{
    const union nvml_function ask = find(monitor, "nvmlDeviceGetClockInfo");
    unsigned mhz;
    return ask.found && ask.clock(monitor->gpu, clock, &mhz) == NVML_OK ? (double)mhz : NAN;
}

static bool is_split(const struct monitor *monitor)
{
    const union nvml_function ask = find(monitor, "nvmlDeviceGetMigMode");
    unsigned current, pending;
    return ask.found && ask.modes(monitor->gpu, &current, &pending) == NVML_OK && current;
}

static double ask_processes(const struct monitor *monitor)
{
    /* Under MIG the whole GPU's count takes in every instance, and the others do not share ours. */
    if (is_split(monitor))
        return NAN;
    const union nvml_function ask = find(monitor, "nvmlDeviceGetComputeRunningProcesses_v3");
    unsigned count = 0;
    return ask.found && ask.list(monitor->gpu, &count, NULL) == NVML_NEEDS_ROOM ? (double)count
                                                                                : NAN;
}

void monitor_sample(struct monitor *monitor)
{
    if (!monitor)
        return;
    const double sm_mhz = ask_clock(monitor, NVML_CLOCK_SM);
    monitor->sm_mhz_min = fmin(monitor->sm_mhz_min, sm_mhz);
    monitor->sm_mhz_max = fmax(monitor->sm_mhz_max, sm_mhz);
    monitor->memory_mhz = fmax(monitor->memory_mhz, ask_clock(monitor, NVML_CLOCK_MEMORY));
    monitor->processes = fmax(monitor->processes, ask_processes(monitor));

    /* An idle PCIe link drops to a slower generation. */
    monitor->generation =
        fmax(monitor->generation, ask_number(monitor, "nvmlDeviceGetCurrPcieLinkGeneration"));
    monitor->lanes = fmax(monitor->lanes, ask_number(monitor, "nvmlDeviceGetCurrPcieLinkWidth"));

    const union nvml_function ask = find(monitor, "nvmlDeviceGetCurrentClocksThrottleReasons");
    unsigned long long bits;
    if (ask.found && ask.bits(monitor->gpu, &bits) == NVML_OK)
        monitor->slowdown_bits |= bits;
}

void monitor_describe(const struct monitor *monitor, cJSON *environment)
{
    if (!monitor)
        return;
    char text[96];
    const union nvml_function version = find(monitor, "nvmlSystemGetDriverVersion");
    if (version.found && version.text(text, sizeof text) == NVML_OK)
        cJSON_AddStringToObject(environment, "driver", text);
    if (monitor->generation > 0 && monitor->lanes > 0) {
        snprintf(text, sizeof text, "%.0f x%.0f", monitor->generation, monitor->lanes);
        cJSON_AddStringToObject(environment, "pcie", text);
    }
    cJSON_AddNumberToObject(environment, "sm_mhz_min", monitor->sm_mhz_min);
    cJSON_AddNumberToObject(environment, "sm_mhz_max", monitor->sm_mhz_max);
    cJSON_AddNumberToObject(environment, "memory_mhz", monitor->memory_mhz);
    cJSON_AddBoolToObject(environment, "mig", is_split(monitor));
    cJSON_AddNumberToObject(environment, "other_processes", monitor->processes - 1);

    cJSON *causes = cJSON_AddArrayToObject(environment, "throttling");
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
        if (monitor->slowdown_bits & slowdowns[i].bit)
            cJSON_AddItemToArray(causes, cJSON_CreateString(slowdowns[i].cause));
}

void monitor_resume(struct monitor *monitor, const cJSON *environment)
{
    if (!monitor)
        return;
    monitor->sm_mhz_min = cJSON_GetNumberValue(json_member(environment, "sm_mhz_min"));
    monitor->sm_mhz_max = cJSON_GetNumberValue(json_member(environment, "sm_mhz_max"));
    monitor->memory_mhz = cJSON_GetNumberValue(json_member(environment, "memory_mhz"));
    monitor->processes = cJSON_GetNumberValue(json_member(environment, "other_processes")) + 1;
    const cJSON *causes = json_member(environment, "throttling"), *cause;
    cJSON_ArrayForEach (cause, causes)
        for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
            if (text_equal(cause->valuestring, slowdowns[i].cause))
                monitor->slowdown_bits |= slowdowns[i].bit;
}
