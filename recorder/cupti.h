/* The part of CUPTI that the recorder uses, and finding the library.
 *
 * CUPTI's own headers are not used. A program often brings another release than the toolkit has,
 * and the headers rename their structs in each release, though the members below never move. The
 * emulated CUPTI is built with those headers, and so checks these declarations. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum cupti_domain { DOMAIN_DRIVER = 1, DOMAIN_RUNTIME = 2, DOMAIN_RESOURCE = 3 };
enum cupti_resource_event { CONTEXT_CREATED = 1, CONTEXT_ENDING = 2, STREAM_ENDING = 4 };

struct cupti_call {
    uint32_t is_exit;
    const char *name;
    const void *arguments; /* a struct with a member for each */
    const int *result;
    const char *symbol;
    CUcontext context;
    uint32_t context_id;
    uint64_t *user_data;
    uint32_t correlation;
};

typedef void cupti_listener(void *user, enum cupti_domain domain, uint32_t id, const void *data);
typedef void cupti_buffer_wanted(uint8_t **buffer, size_t *bytes, size_t *most_records);
typedef void cupti_buffer_filled(CUcontext context, uint32_t stream, uint8_t *buffer, size_t bytes,
                                 size_t valid_bytes);

enum cupti_activity {
    ACTIVITY_COPY = 1,
    ACTIVITY_FILL = 2,
    ACTIVITY_KERNEL = 10,
    ACTIVITY_PEER = 22
};
enum { CUPTI_BUFFERS_ARE_ZEROED = 5, CUPTI_FLUSH_FORCED = 1 };

/* A copy or a fill. Only a copy has the kinds of memory. */
struct cupti_transfer {
    uint32_t activity;
    uint8_t direction, from_memory, to_memory, flags;
    uint64_t bytes, start_ns, end_ns;
    uint32_t device, context, stream;
    uint32_t correlation;
    uint32_t unused[3];
    uint32_t peer_correlation; /* takes the place of `correlation` in ACTIVITY_PEER */
};

struct cupti_kernel {
    uint32_t activity, settings[3];
    uint64_t start_ns, end_ns, completed_ns;
    uint32_t device, context, stream;
    uint32_t sizes[10];
    uint32_t correlation;
    uint64_t grid;
    const char *name;
};

/* All return 0 on success. */
extern struct cupti {
    void *subscriber;
    int (*Subscribe)(void **subscriber, cupti_listener *listener, void *user);
    int (*EnableCallback)(uint32_t enable, void *subscriber, enum cupti_domain domain, uint32_t id);
    int (*GetCallbackName)(enum cupti_domain domain, uint32_t id, const char **name);
    int (*GetResultString)(int result, const char **text);
    int (*GetDeviceId)(CUcontext context, uint32_t *device);
    int (*GetStreamIdEx)(CUcontext context, CUstream stream, uint8_t per_thread, uint32_t *id);
    int (*ActivityRegisterTimestampCallback)(uint64_t (*clock)(void));
    int (*ActivityRegisterCallbacks)(cupti_buffer_wanted *wanted, cupti_buffer_filled *filled);
    int (*ActivitySetAttribute)(int attribute, size_t *bytes, void *value);
    int (*ActivityEnable)(enum cupti_activity activity);
    int (*ActivityDisable)(enum cupti_activity activity);
    int (*ActivityGetNextRecord)(uint8_t *buffer, size_t valid_bytes, const uint32_t **record);
    int (*ActivityGetNumDroppedRecords)(CUcontext context, uint32_t stream, size_t *count);
    int (*ActivityFlushAll)(uint32_t flags);
} cupti;

/* Finds a CUPTI that works with this driver, and subscribes. On failure it logs the problem. */
bool cupti_open(cupti_listener *listener);

const char *cupti_result_text(int result);
