/* Puts CUPTI's callbacks and records around the emulated runtime. The linker sends a program's
 * calls to each __wrap_ function here, and __real_ is the emulated device's own. As in a static
 * runtime, that leaves one frame without debug information between the caller and CUPTI. */
#include "tests/emulator/blocks.h"
#include "tests/emulator/cupti/driver.h"
#include "tests/emulator/kernel.h"
#include "tests/emulator/streams.h"
#include "tests/emulator/visible.h"

#include <atomic>
#include <numeric>

using namespace emulator;

namespace
{

std::atomic<uint32_t> last_correlation;
thread_local uint32_t correlation; /* of the outermost call; 0 outside of one */

template <typename Body>
__attribute__((always_inline)) inline cudaError_t
traced(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *arguments, Body body)
{
    static_assert(sizeof(cudaError_t) == sizeof(CUresult));
    emulated_driver_start();
    const uint32_t outer = correlation;
    correlation = outer ? outer : ++last_correlation;

    cudaError_t result = cudaErrorUnknown;
    CUpti_CallbackData data = {CUPTI_API_ENTER, "", arguments, &result};
    data.correlationId = correlation;
    emulated_cupti_callback(domain, id, &data);
    result = body();
    data.callbackSite = CUPTI_API_EXIT;
    emulated_cupti_callback(domain, id, &data);
    correlation = outer;
    return result;
}

bool is_capturing(cudaStream_t stream)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    return capture_of(stream) != nullptr;
}

template <typename Record>
cudaError_t record(cudaError_t result, Record work, cudaStream_t stream, uint64_t duration_ns)
{
    if (result || is_capturing(stream))
        return result;
    uint64_t start, end;
    emulated_cupti_schedule(stream, duration_ns, &start, &end);
    work.start = start;
    work.end = end;
    work.streamId = emulated_cupti_stream(stream);
    work.correlationId = correlation;
    emulated_cupti_record(&work, sizeof work);
    return result;
}

uint8_t memory_kind(const void *address)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    return zone_of(address) == Zone::device    ? CUPTI_ACTIVITY_MEMORY_KIND_DEVICE
           : zone_of(address) == Zone::managed ? CUPTI_ACTIVITY_MEMORY_KIND_MANAGED
           : block_at(address)                 ? CUPTI_ACTIVITY_MEMORY_KIND_PINNED
                                               : CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
}

cudaError_t copied(cudaError_t result, const void *to, const void *from, size_t bytes,
                   cudaStream_t stream)
{
    CUpti_ActivityMemcpy5 copy = {CUPTI_ACTIVITY_KIND_MEMCPY};
    copy.dstKind = memory_kind(to);
    copy.srcKind = memory_kind(from);
    copy.bytes = bytes;
    return bytes ? record(result, copy, stream, 1000 + bytes / 10) : result;
}

cudaError_t launched(cudaError_t result, const char *name, cudaStream_t stream)
{
    CUpti_ActivityKernel9 kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    kernel.name = name;
    return record(result, kernel, stream, 5000);
}

cudaError_t filled(cudaError_t result, size_t bytes, cudaStream_t stream)
{
    CUpti_ActivityMemset4 fill = {CUPTI_ACTIVITY_KIND_MEMSET};
    fill.bytes = bytes;
    return record(result, fill, stream, 1000);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses,performance-no-int-to-ptr)
#define LIST(...) __VA_ARGS__

/* `body` is an expression, in which REAL does the call. */
#define WRAP(name, version, parameters, arguments, body)                                           \
    extern "C" cudaError_t __real_##name parameters;                                               \
    extern "C" cudaError_t __wrap_##name parameters                                                \
    {                                                                                              \
        const name##_##version##_params given = {LIST arguments};                                  \
        [[maybe_unused]] const auto real = [&] { return __real_##name arguments; };                \
        return traced(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_##name##_##version,    \
                      &given, [&] { return body; });                                               \
    }
#define REAL real()

/* The runtime calls the driver for these two, so that both fire. */
WRAP(cudaMalloc, v3020, (void **p, size_t n), (p, n), (cudaError_t)cuMemAlloc((CUdeviceptr *)p, n))
WRAP(cudaFree, v3020, (void *p), (p), (cudaError_t)cuMemFree((CUdeviceptr)p))

WRAP(cudaMallocPitch, v3020, (void **p, size_t *pitch, size_t w, size_t h), (p, pitch, w, h), REAL)
WRAP(cudaMallocManaged, v6000, (void **p, size_t n, unsigned flags), (p, n, flags), REAL)
WRAP(cudaMallocAsync, v11020, (void **p, size_t n, cudaStream_t s), (p, n, s), REAL)
WRAP(cudaFreeAsync, v11020, (void *p, cudaStream_t s), (p, s), REAL)
WRAP(cudaHostAlloc, v3020, (void **p, size_t n, unsigned flags), (p, n, flags), REAL)
WRAP(cudaFreeHost, v3020, (void *p), (p), REAL)
WRAP(cudaHostRegister, v4000, (void *p, size_t n, unsigned flags), (p, n, flags), REAL)
WRAP(cudaHostUnregister, v4000, (void *p), (p), REAL)
WRAP(cudaMemcpy, v3020, (void *to, const void *from, size_t n, cudaMemcpyKind kind),
     (to, from, n, kind), copied(REAL, to, from, n, nullptr))
WRAP(cudaMemcpyAsync, v3020,
     (void *to, const void *from, size_t n, cudaMemcpyKind kind, cudaStream_t s),
     (to, from, n, kind, s), copied(REAL, to, from, n, s))
WRAP(cudaMemcpy2DAsync, v3020,
     (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t w, size_t h,
      cudaMemcpyKind kind, cudaStream_t s),
     (to, to_pitch, from, from_pitch, w, h, kind, s), copied(REAL, to, from, (w * h), s))
WRAP(cudaMemcpy3DAsync, v3020, (const cudaMemcpy3DParms *p, cudaStream_t s), (p, s),
     copied(REAL, p->dstPtr.ptr, p->srcPtr.ptr,
            p->extent.width * p->extent.height * p->extent.depth, s))
#if CUDART_VERSION >= 13000
WRAP(cudaMemcpyBatchAsync, v13000,
     (void *const *to, const void *const *from, const size_t *n, size_t count,
      cudaMemcpyAttributes *attributes, size_t *firsts, size_t kinds, cudaStream_t s),
     (to, from, n, count, attributes, firsts, kinds, s),
     copied(REAL, *to, *from, std::accumulate(n, n + count, size_t{0}), s))
#endif
WRAP(cudaMemsetAsync, v3020, (void *p, int value, size_t n, cudaStream_t s), (p, value, n, s),
     filled(REAL, n, s))
WRAP(cudaStreamSynchronize, v3020, (cudaStream_t s), (s), REAL)
WRAP(cudaGraphLaunch, v10000, (cudaGraphExec_t graph, cudaStream_t s), (graph, s),
     launched(REAL, "graph", s))
WRAP(cudaStreamBeginCapture, v10000, (cudaStream_t s, cudaStreamCaptureMode mode), (s, mode), REAL)
WRAP(cudaStreamEndCapture, v10000, (cudaStream_t s, cudaGraph_t *graph), (s, graph), REAL)

extern "C" cudaError_t __real_cudaDeviceSynchronize();
extern "C" cudaError_t __wrap_cudaDeviceSynchronize()
{
    return traced(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceSynchronize_v3020,
                  nullptr, __real_cudaDeviceSynchronize);
}

#define QUEUE_LAUNCH "_ZN8emulator12queue_launchERKNS_6LaunchEP11CUstream_st"
cudaError_t real_launch(const Launch &, cudaStream_t) asm("__real_" QUEUE_LAUNCH);
cudaError_t wrap_launch(const Launch &, cudaStream_t) asm("__wrap_" QUEUE_LAUNCH);
cudaError_t wrap_launch(const Launch &launch, cudaStream_t stream)
{
    const cudaLaunchKernel_v7000_params given = {nullptr, launch.grid, launch.block,
                                                 nullptr, 0,           stream};
    return traced(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                  &given,
                  [&] { return launched(real_launch(launch, stream), "_Z6kernelv", stream); });
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    const cuMemAlloc_v2_params given = {dptr, bytesize};
    return (CUresult)traced(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2,
                            &given, [&] { return __real_cudaMalloc((void **)dptr, bytesize); });
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    const cuMemFree_v2_params given = {dptr};
    return (CUresult)traced(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2,
                            &given, [&] { return __real_cudaFree((void *)dptr); });
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    const cuMemcpyHtoD_v2_params given = {dstDevice, srcHost, ByteCount};
    return (CUresult)traced(
        CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, &given, [&] {
            void *to = (void *)dstDevice;
            return copied(__real_cudaMemcpy(to, srcHost, ByteCount, cudaMemcpyHostToDevice), to,
                          srcHost, ByteCount, nullptr);
        });
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses,performance-no-int-to-ptr)

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    *captureStatus =
        is_capturing(hStream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice dev)
{
    memset(uuid->bytes, uuid_filler, sizeof uuid->bytes);
    uuid->bytes[sizeof uuid->bytes - 1] = (char)physical_gpu(dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice)
{
    snprintf(name, (size_t)len, "Emulated device%s", is_mig() ? " MIG 1g.8gb" : "");
    return CUDA_SUCCESS;
}
