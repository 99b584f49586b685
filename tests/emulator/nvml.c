/* A double of the NVIDIA management library: a GPU that three processes have open. */
#include "tests/emulator/nvml.h"

enum { OK = 0, NEEDS_ROOM = 7 };

unsigned nvml_mig_mode;

int nvmlInit_v2(void)
{
    return OK;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, void **gpu)
{
    *gpu = (void *)bus_id;
    return OK;
}

int nvmlDeviceGetMigMode(void *gpu, unsigned *current, unsigned *pending)
{
    (void)gpu;
    *current = nvml_mig_mode;
    *pending = !nvml_mig_mode;
    return OK;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *gpu, unsigned *count, void *items)
{
    (void)gpu;
    (void)items;
    *count = 3;
    return NEEDS_ROOM;
}
