#include "recorder/gpus.h"

#include "recorder/log.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static CUresult (*get_device)(CUdevice *, int);
static CUresult (*get_uuid)(CUuuid *, CUdevice);
static CUresult (*get_name)(char *, int, CUdevice);
static atomic_bool is_due;

void gpus_start(void *driver)
{
    *(void **)&get_device = dlsym(driver, "cuDeviceGet");
    *(void **)&get_uuid =
        dlsym(driver, "cuDeviceGetUuid_v2"); /* a MIG instance's, not its card's */
    *(void **)&get_name = dlsym(driver, "cuDeviceGetName");
    is_due = get_device && get_uuid && get_name;
}

/* Returns false beyond the last. The driver marks a MIG instance only in its name, such as "NVIDIA
 * H100 80GB HBM3 MIG 1g.10gb". */
static bool log_gpu(int number)
{
    CUdevice device;
    CUuuid uuid;
    char name[256], text[RECORDED_UUID_BYTES];
    if (get_device(&device, number) || get_uuid(&uuid, device) ||
        get_name(name, sizeof name, device))
        return false;
    char *end = stpcpy(text, strstr(name, " MIG ") ? "MIG" : "GPU");
    for (size_t i = 0; i < sizeof uuid.bytes; i++) {
        const bool starts_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
        end += snprintf(end, 4, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes[i]);
    }
    log_define_text(RECORDED_FIRST_GPU + (uint64_t)number, text);
    return true;
}

void gpus_log(void)
{
    if (!is_due || !atomic_exchange(&is_due, false))
        return;
    for (int number = 0; log_gpu(number); number++)
        continue;
}
