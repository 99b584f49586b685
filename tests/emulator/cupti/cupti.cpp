/* libcupti for the emulated device: one subscriber, callbacks, and buffers of activity records.
 * With GPUBENCH_EMULATOR_CUPTI_TAKEN set, another profiler has subscribed already. */
#include "tests/emulator/cupti/driver.h"

#include <algorithm>
#include <cstdlib>
#include <dlfcn.h>
#include <map>
#include <mutex>
#include <set>

namespace
{

#define RUNTIME(name)                                                                              \
    {                                                                                              \
        {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name}, #name                      \
    }
#define DRIVER(name)                                                                               \
    {                                                                                              \
        {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_##name}, #name                        \
    }
using Callback = std::pair<CUpti_CallbackDomain, CUpti_CallbackId>;

/* Never destroyed, since the subscriber's thread and its handler at exit may come late. */
struct State {
    const std::map<Callback, const char *> names = {
        RUNTIME(cudaMalloc_v3020),
        RUNTIME(cudaMallocPitch_v3020),
        RUNTIME(cudaMallocManaged_v6000),
        RUNTIME(cudaMallocAsync_v11020),
        RUNTIME(cudaFree_v3020),
        RUNTIME(cudaFreeAsync_v11020),
        RUNTIME(cudaHostAlloc_v3020),
        RUNTIME(cudaFreeHost_v3020),
        RUNTIME(cudaHostRegister_v4000),
        RUNTIME(cudaHostUnregister_v4000),
        RUNTIME(cudaMemcpy_v3020),
        RUNTIME(cudaMemcpyAsync_v3020),
        RUNTIME(cudaMemcpy2DAsync_v3020),
        RUNTIME(cudaMemcpy3DAsync_v3020),
#if CUDART_VERSION >= 13000
        RUNTIME(cudaMemcpyBatchAsync_v13000),
#endif
        RUNTIME(cudaMemsetAsync_v3020),
        RUNTIME(cudaStreamSynchronize_v3020),
        RUNTIME(cudaDeviceSynchronize_v3020),
        RUNTIME(cudaLaunchKernel_v7000),
        RUNTIME(cudaGraphLaunch_v10000),
        RUNTIME(cudaStreamBeginCapture_v10000),
        RUNTIME(cudaStreamEndCapture_v10000),
        DRIVER(cuMemAlloc_v2),
        DRIVER(cuMemFree_v2),
        DRIVER(cuMemcpyHtoD_v2),
    };
    CUpti_CallbackFunc listener = nullptr;
    void *user = nullptr;
    std::set<Callback> enabled;

    std::recursive_mutex lock; /* guards what follows */
    std::set<CUpti_ActivityKind> activities;
    CUpti_TimestampCallbackFunc clock = nullptr;
    CUpti_BuffersCallbackRequestFunc wanted = nullptr;
    CUpti_BuffersCallbackCompleteFunc filled = nullptr;
    uint8_t *buffer = nullptr;
    size_t capacity = 0, used = 0;
    std::map<cudaStream_t, uint64_t> busy_until;
};
State &state = *new State;

/* Every record takes as much room, so that the next is easily found. */
constexpr size_t record_bytes = 256;
char the_context;

void hand_over()
{
    if (state.buffer)
        state.filled(nullptr, 0, state.buffer, state.capacity, state.used);
    state.buffer = nullptr;
    state.capacity = state.used = 0;
}

void start()
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : nullptr;
    if (void *initialize = library ? dlsym(library, "InitializeInjection") : nullptr)
        reinterpret_cast<int (*)()>(initialize)();
    const CUpti_ResourceData created = {(CUcontext)&the_context};
    if (state.enabled.count({CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED}))
        state.listener(state.user, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                       &created);
}

} // namespace

void emulated_driver_start()
{
    static std::once_flag once;
    std::call_once(once, start);
}

void emulated_cupti_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             CUpti_CallbackData *data)
{
    data->context = (CUcontext)&the_context;
    if (state.enabled.count({domain, id}))
        state.listener(state.user, domain, id, data);
}

uint32_t emulated_cupti_stream(cudaStream_t stream)
{
    return stream ? (uint32_t)(uintptr_t)stream : 7;
}

void emulated_cupti_schedule(cudaStream_t stream, uint64_t duration_ns, uint64_t *start,
                             uint64_t *end)
{
    const std::lock_guard<std::recursive_mutex> guard(state.lock);
    *start = std::max(state.clock ? state.clock() : 0, state.busy_until[stream]);
    *end = state.busy_until[stream] = *start + duration_ns;
}

void emulated_cupti_record(const void *record, size_t bytes)
{
    const std::lock_guard<std::recursive_mutex> guard(state.lock);
    if (!state.activities.count(static_cast<const CUpti_Activity *>(record)->kind))
        return;
    if (state.used + record_bytes > state.capacity) {
        hand_over();
        size_t most_records;
        state.wanted(&state.buffer, &state.capacity, &most_records);
    }
    memcpy(state.buffer + state.used, record, bytes);
    state.used += record_bytes;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    if (state.listener || getenv("GPUBENCH_EMULATOR_CUPTI_TAKEN"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state.listener = callback;
    state.user = userdata;
    *subscriber = (CUpti_SubscriberHandle)&state;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (!enable || subscriber != (CUpti_SubscriberHandle)&state)
        return CUPTI_ERROR_INVALID_PARAMETER;
    state.enabled.insert({domain, cbid});
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name)
{
    const auto found = state.names.find({domain, cbid});
    if (found == state.names.end())
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = found->second;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult, const char **str)
{
    *str = "an emulated error";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext, uint32_t *deviceId)
{
    *deviceId = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetStreamIdEx(CUcontext, CUstream stream, uint8_t, uint32_t *streamId)
{
    *streamId = emulated_cupti_stream(stream);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    state.clock = funcTimestamp;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    state.wanted = funcBufferRequested;
    state.filled = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivitySetAttribute(CUpti_ActivityAttribute attr, size_t *, void *)
{
    return attr == CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER ? CUPTI_SUCCESS
                                                                  : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    const std::lock_guard<std::recursive_mutex> guard(state.lock);
    state.activities.insert(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    const std::lock_guard<std::recursive_mutex> guard(state.lock);
    state.activities.erase(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    uint8_t *next = *record ? (uint8_t *)*record + record_bytes : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *dropped)
{
    *dropped = 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t)
{
    const std::lock_guard<std::recursive_mutex> guard(state.lock);
    hand_over();
    return CUPTI_SUCCESS;
}
