#include "recorder/functions.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A row also serves its function's Async form, where that only adds a stream. A function of the
 * runtime that has no row is recorded as the driver's function that it calls. */
#define HOST MEMORY_HOST
#define PINNED MEMORY_PINNED
#define DEVICE MEMORY_DEVICE
#define ARRAY MEMORY_ARRAY
static const struct signature signatures[] = {
    {"cudaMalloc", RECORDED_ALLOCATE, "rn", DEVICE},
    {"cudaMallocFromPool", RECORDED_ALLOCATE, "rn-", DEVICE},
    {"cudaMallocPitch", RECORDED_ALLOCATE, "rRnh", DEVICE},
    {"cudaMalloc3D", RECORDED_ALLOCATE, "x", DEVICE},
    {"cudaMallocManaged", RECORDED_ALLOCATE, "rn", MEMORY_MANAGED},
    {"cudaMallocHost", RECORDED_ALLOCATE, "rn", PINNED},
    {"cudaHostAlloc", RECORDED_ALLOCATE, "rn", PINNED},
    {"cudaHostRegister", RECORDED_ALLOCATE, "tn", PINNED},
    {"cuMemAlloc_v2", RECORDED_ALLOCATE, "rn", DEVICE},
    {"cuMemAllocAsync", RECORDED_ALLOCATE, "rns", DEVICE},
    {"cuMemAllocFromPool", RECORDED_ALLOCATE, "rn-", DEVICE},
    {"cuMemAllocPitch_v2", RECORDED_ALLOCATE, "rRnh", DEVICE},
    {"cuMemAllocManaged", RECORDED_ALLOCATE, "rn", MEMORY_MANAGED},
    {"cuMemAllocHost_v2", RECORDED_ALLOCATE, "rn", PINNED},
    {"cuMemHostAlloc", RECORDED_ALLOCATE, "rn", PINNED},
    {"cuMemHostRegister_v2", RECORDED_ALLOCATE, "tn", PINNED},
    {"cuMemCreate", RECORDED_ALLOCATE, "Gnp", DEVICE},
    {"cuArrayCreate_v2", RECORDED_ALLOCATE, "GA", ARRAY},
    {"cuArray3DCreate_v2", RECORDED_ALLOCATE, "Ga", ARRAY},

    {"cudaFree", RECORDED_FREE, "t", DEVICE},
    {"cudaFreeHost", RECORDED_FREE, "t", PINNED},
    {"cudaHostUnregister", RECORDED_FREE, "t", PINNED},
    {"cuMemFree_v2", RECORDED_FREE, "t", DEVICE},
    {"cuMemFreeAsync", RECORDED_FREE, "ts", DEVICE},
    {"cuMemFreeHost", RECORDED_FREE, "t", PINNED},
    {"cuMemHostUnregister", RECORDED_FREE, "t", PINNED},
    {"cuMemRelease", RECORDED_FREE, "H", DEVICE},
    {"cuArrayDestroy", RECORDED_FREE, "H", ARRAY},

    {"cudaMemcpy", RECORDED_COPY, "tfnk"},
    {"cudaMemcpy2D", RECORDED_COPY, "tTfFnhk"},
    {"cudaMemcpy3D", RECORDED_COPY, "m"},
    {"cudaMemcpyPeer", RECORDED_COPY, "tifin", DEVICE, DEVICE},
    {"cudaMemcpyToSymbol", RECORDED_COPY, "-fn-k", DEVICE},
    {"cudaMemcpyFromSymbol", RECORDED_COPY, "t-n-k", MEMORY_UNKNOWN, DEVICE},
    {"cudaMemcpy2DToArray", RECORDED_COPY, "---fFnhk", ARRAY},
    {"cudaMemcpy2DFromArray", RECORDED_COPY, "tT---nhk", MEMORY_UNKNOWN, ARRAY},
    {"cudaMemcpyBatchAsync_v12080", RECORDED_COPY, "LMN#----s"},
    {"cudaMemcpyBatchAsync", RECORDED_COPY, "LMN#---s"},
    {"cuMemcpy", RECORDED_COPY, "tfn"},
    {"cuMemcpyHtoD_v2", RECORDED_COPY, "tfn", DEVICE, HOST},
    {"cuMemcpyDtoH_v2", RECORDED_COPY, "tfn", HOST, DEVICE},
    {"cuMemcpyDtoD_v2", RECORDED_COPY, "tfn", DEVICE, DEVICE},
    {"cuMemcpyHtoA_v2", RECORDED_COPY, "--fn", ARRAY, HOST},
    {"cuMemcpyAtoH_v2", RECORDED_COPY, "t--n", HOST, ARRAY},
    {"cuMemcpyDtoA_v2", RECORDED_COPY, "--fn", ARRAY, DEVICE},
    {"cuMemcpyAtoD_v2", RECORDED_COPY, "t--n", DEVICE, ARRAY},
    {"cuMemcpyAtoA_v2", RECORDED_COPY, "----n", ARRAY, ARRAY},
    {"cuMemcpyPeer", RECORDED_COPY, "t-f-n", DEVICE, DEVICE},
    {"cuMemcpy2D_v2", RECORDED_COPY, "2"},
    {"cuMemcpy2DUnaligned_v2", RECORDED_COPY, "2"},
    {"cuMemcpy3D_v2", RECORDED_COPY, "3"},
    {"cuMemcpy3DPeer", RECORDED_COPY, "3"}, /* its contexts lie in the other's reserved members */
    {"cuMemcpyBatchAsync", RECORDED_COPY, "LMN#----s"},
    {"cuMemcpyBatchAsync_v2", RECORDED_COPY, "LMN#---s"},
#if CUDA_VERSION >= 12080
    {"cudaMemcpy3DBatchAsync_v12080", RECORDED_COPY, "#B--s"},
    {"cudaMemcpy3DBatchAsync", RECORDED_COPY, "#B-s"},
    {"cuMemcpy3DBatchAsync", RECORDED_COPY, "#B--s"},
    {"cuMemcpy3DBatchAsync_v2", RECORDED_COPY, "#B-s"},
#endif

    {"cudaDeviceSynchronize", RECORDED_WAIT, ""},
    {"cudaThreadSynchronize", RECORDED_WAIT, ""},
    {"cudaStreamSynchronize", RECORDED_WAIT, "s"},
    {"cudaEventSynchronize", RECORDED_WAIT, ""},
    {"cuCtxSynchronize", RECORDED_WAIT, ""},
    {"cuCtxSynchronize_v2", RECORDED_WAIT, ""},
    {"cuStreamSynchronize", RECORDED_WAIT, "s"},
    {"cuEventSynchronize", RECORDED_WAIT, ""},

    {"cudaMemset", RECORDED_FILL, "-i-"},
    {"cudaMemset2D", RECORDED_FILL, "--i--"},
    {"cudaMemset3D", RECORDED_FILL, "----i---"},
    {"cuMemsetD8_v2", RECORDED_FILL, ""},
    {"cuMemsetD16_v2", RECORDED_FILL, ""},
    {"cuMemsetD32_v2", RECORDED_FILL, ""},
    {"cuMemsetD8Async", RECORDED_FILL, "-i-s"},
    {"cuMemsetD16Async", RECORDED_FILL, "-i-s"},
    {"cuMemsetD32Async", RECORDED_FILL, "-i-s"},

    {"cudaLaunchKernel", RECORDED_LAUNCH, "-iiiiii--s"},
    {"cudaLaunchCooperativeKernel", RECORDED_LAUNCH, "-iiiiii--s"},
    {"cudaLaunchKernelExC", RECORDED_LAUNCH, "c"},
    {"cudaGraphLaunch", RECORDED_LAUNCH, "-s"},
    {"cuLaunchKernel", RECORDED_LAUNCH, "-iiiiiiis"},
    {"cuLaunchCooperativeKernel", RECORDED_LAUNCH, "-iiiiiiis"},
    {"cuLaunchKernelEx", RECORDED_LAUNCH, "C"},
    {"cuGraphLaunch", RECORDED_LAUNCH, "-s"},

    {"cudaStreamBeginCapture", BEGINS_CAPTURE, ""},
    {"cuStreamBeginCapture_v2", BEGINS_CAPTURE, ""},
    {"cuStreamBeginCaptureToGraph", BEGINS_CAPTURE, ""},
    {"cudaStreamEndCapture", ENDS_CAPTURE, ""},
    {"cuStreamEndCapture", ENDS_CAPTURE, ""},
};

/* A runtime function's suffix is the release that gave it its arguments. */
enum { NEWEST_KNOWN_SUFFIX = 13000, OLDEST_RUNTIME_SUFFIX = 3000 };

static bool cut_out(char *name, const char *part)
{
    char *found = strstr(name, part);
    if (found)
        memmove(found, found + strlen(part), strlen(found + strlen(part)) + 1);
    return found;
}

static const struct signature *signature_named(const char *name)
{
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (strcmp(signatures[i].name, name) == 0)
            return &signatures[i];
    return NULL;
}

struct function function_named(const char *name)
{
    struct function function = {0};
    char key[sizeof function.name];
    if (strlen(name) >= sizeof key)
        return function;
    snprintf(key, sizeof key, "%s", name);
    function.per_thread = cut_out(key, "_ptsz") || cut_out(key, "_ptds");
    snprintf(function.name, sizeof function.name, "%.*s", (int)strcspn(key, "_"), key);

    function.signature = signature_named(key);
    char *suffix = strstr(key, "_v");
    const long version = suffix ? strtol(suffix + 2, NULL, 10) : 0;
    if (!function.signature && version >= OLDEST_RUNTIME_SUFFIX && version <= NEWEST_KNOWN_SUFFIX) {
        *suffix = '\0';
        function.signature = signature_named(key);
    }
    if (!function.signature && cut_out(key, "Async")) {
        function.signature = signature_named(key);
        function.takes_stream = true;
    }
    if (!function.signature)
        return function;
    const char *letters = function.signature->arguments;
    function.needs_stack = function.signature->kind < RECORDED_FILL || strstr(name, "GraphLaunch");
    function.is_flat = !letters[strspn(letters, "tfnTFhks-i")];
    return function;
}
