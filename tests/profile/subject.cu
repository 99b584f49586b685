/* The program that the tests of `profile` watch. Each argument is a scene to play. A comment of the
 * form "at NAME" marks a line that a test looks for. */
#include <launch.cuh>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cuda.h>
#include <dlfcn.h>
#include <map>
#include <nvtx3/nvToolsExt.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define MUST(call) ((call) == 0 ? (void)0 : (fputs("failed: " #call "\n", stderr), exit(1)))
#define APART __attribute__((noinline))

static char pageable[1 << 20];

static __global__ void touch(char *bytes)
{
    bytes[threadIdx.x]++;
}

namespace app
{

template <typename Element>
struct Buffer {
    Element *data = nullptr;

    __attribute__((always_inline)) explicit Buffer(size_t count)
    {
        MUST(cudaMalloc((void **)&data, count * sizeof(Element))); // at constructor
    }

    ~Buffer()
    {
        MUST(cudaFree(data));
    }
};

} // namespace app

static APART void every_kind()
{
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    char *device, *pinned, *pitched;
    size_t pitch;
    MUST(cudaMalloc((void **)&device, 65536));                 // at malloc
    MUST(cudaMallocPitch((void **)&pitched, &pitch, 100, 10)); // at pitch
    MUST(cudaHostAlloc((void **)&pinned, 8192, 0));            // at pin
    for (size_t i = 0; i < 7; i++) {
        MUST(cudaMemcpy(device, pageable + 100 * i, 100, cudaMemcpyHostToDevice)); // at pageable
        MUST(cudaMemcpyAsync(device, pinned + 8, 200, cudaMemcpyDefault, stream)); // at pinned
        MUST(launch(touch, 1, 1, stream, device));
        MUST(cudaStreamSynchronize(stream)); // at wait
    }
    MUST(cudaMemsetAsync(device, 0, 64, stream));
    MUST(cudaMemcpyAsync(device + 4096, device, 300, cudaMemcpyDefault, stream)); // at within
    const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost;
    MUST(cudaMemcpy2DAsync(pitched, pitch, pinned, 128, 100, 10, up, stream)); // at rows
    const cudaMemcpy3DParms box = {
        nullptr, {}, {device, 64, 64, 4}, nullptr, {}, {pinned, 16, 16, 4}, {16, 4, 3}, down};
    MUST(cudaMemcpy3DAsync(&box, stream)); // at box

    char *registered = (char *)aligned_alloc(4096, 4096);
    MUST(cudaHostRegister(registered, 4096, 0)); // at register
    MUST(cudaMemcpy(registered, device, 400, down));
    MUST(cudaHostUnregister(registered)); // at unregister
    MUST(cudaMemcpy(registered, device, 500, down));
    free(registered);

    MUST(cudaDeviceSynchronize());
    MUST(cudaFreeHost(pinned)); // at unpin
    MUST(cudaFree(pitched));
    MUST(cudaFree(device)); // at free
    MUST(cudaStreamDestroy(stream));
}

static APART void driver()
{
    CUdeviceptr device;
    MUST(cuMemAlloc(&device, 4096)); // at driver-malloc
    const nvtxRangeId_t range = nvtxRangeStartA("app::\"load\"\n");
    MUST(cuMemcpyHtoD(device, pageable, 1000)); // at driver-copy
    nvtxRangeEnd(range);
    MUST(cuMemFree(device));
}

static APART void pooled_and_managed()
{
    void *pooled, *managed;
    MUST(cudaMallocAsync(&pooled, 600, nullptr));                // at pooled
    MUST(cudaMallocManaged(&managed, 700, cudaMemAttachGlobal)); // at managed
    MUST(cudaFreeAsync(pooled, nullptr));
    MUST(cudaFree(managed));
    MUST(cudaDeviceSynchronize());
}

static APART void batch()
{
#if CUDART_VERSION >= 13000
    cudaStream_t stream;
    MUST(cudaStreamCreate(&stream));
    const size_t count = 12000; /* more than one of the recorder's chunks holds */
    const app::Buffer<char> device(16 * count);
    std::vector<void *> to, from;
    for (size_t i = 0; i < count; i++) {
        to.push_back(device.data + 16 * i);
        from.push_back(pageable + 32 * i);
    }
    const std::vector<size_t> n(count, 16);
    cudaMemcpyAttributes how = {cudaMemcpySrcAccessOrderStream};
    size_t first = 0;
    MUST(cudaMemcpyBatchAsync(&to[0], &from[0], &n[0], count, &how, &first, 1, stream)); // at batch
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaStreamDestroy(stream));
#endif
}

/* None of these does any work for the program. */
static APART void no_work()
{
    const app::Buffer<char> device(64);
    void *none;
    errno = EDOM;
    MUST(cudaFree(nullptr));
    MUST(cudaMalloc(&none, (size_t)1 << 50) != cudaErrorMemoryAllocation);
    MUST(cudaGetLastError() != cudaErrorMemoryAllocation);
    MUST(errno != EDOM);

    cudaStream_t stream;
    cudaGraph_t graph;
    MUST(cudaStreamCreate(&stream));
    MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(cudaMemcpyAsync(device.data, device.data + 32, 32, cudaMemcpyDefault, stream));
    MUST(cudaStreamEndCapture(stream, &graph));
    MUST(cudaMemcpyAsync(device.data, device.data + 32, 8, cudaMemcpyDefault, stream));
    MUST(cudaStreamSynchronize(stream));
    MUST(cudaGraphDestroy(graph));
    MUST(cudaStreamDestroy(stream));
}

static APART void upload(char *device, size_t count)
{
    for (size_t i = 0; i < count; i++)
        MUST(cudaMemcpy(device, pageable, 10, cudaMemcpyHostToDevice)); // at upload
}

static APART void threads()
{
    const app::Buffer<char> device(64);
    for (int round = 0; round < 2; round++) {
        std::vector<std::thread> running(3);
        for (std::thread &thread : running)
            thread = std::thread(upload, device.data, 4000);
        for (std::thread &thread : running)
            thread.join();
    }
    MUST(cudaDeviceSynchronize());
}

static APART void forks()
{
    const app::Buffer<char> device(64);
    upload(device.data, 5);
    if (fork() == 0) {
        nvtxRangePushA("child");
        upload(device.data, 100);
        nvtxRangePop();
        _exit(0);
    }
    wait(nullptr);
    upload(device.data, 6);
    MUST(cudaDeviceSynchronize());
}

/* The library is named by a relative path, and is gone before the program ends. */
static APART void through_library()
{
    void *library = dlopen("./library.so", RTLD_NOW);
    MUST(!library || chdir("/"));
    ((void (*)(void (*)()))dlsym(library, "pass_on"))(driver);
    dlclose(library);
}

/* Each takes the addresses of the one before. The third has the second's name, and the
 * fourth's file is replaced while it is loaded. */
static APART void through_libraries_in_turn()
{
    const app::Buffer<char> device(64);
    const char *const names[] = {"./one.so", "./two.so", "./two.so", "./four.so"};
    for (size_t i = 0; i < 4; i++) {
        MUST(i == 2 && rename("three.so", "two.so"));
        void *library = dlopen(names[i], RTLD_NOW);
        MUST(!library || (i == 3 && rename("five.so", "four.so")));
        ((void (*)(void (*)()))dlsym(library, "pass_on"))(driver);
        dlclose(library);
    }
}

/* Prints a line, and another for each SIGUSR1 before the first SIGUSR2. */
static APART void count_signals()
{
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGUSR1);
    sigaddset(&both, SIGUSR2);
    sigprocmask(SIG_BLOCK, &both, nullptr);
    do
        (void)(puts("waiting"), fflush(stdout));
    while (sigwaitinfo(&both, nullptr) != SIGUSR2);
}

static bool has(const char *change)
{
    const char *asked = getenv("CHANGE");
    return asked && std::string(asked) == change;
}

/* A loop that is right, unless the variable CHANGE spoils it. */
static APART void steps()
{
    const app::Buffer<char> device(1 << 16);
    char *pinned;
    MUST(cudaHostAlloc((void **)&pinned, 1 << 16, 0));
    const char *input = has("unpinned") ? pageable : pinned;
    for (int step = 0; step < (has("longer") ? 30 : 10); step++) {
        nvtxRangePushA(("step " + std::to_string(step)).c_str());
        void *scratch = nullptr;
        if (has("malloc"))
            MUST(cudaMalloc(&scratch, 256)); // at added-malloc
        if (has("moved"))
            MUST(cudaMemcpyAsync(device.data, input, 1 << 16, cudaMemcpyDefault, nullptr));
        else
            MUST(cudaMemcpyAsync(device.data, input, 1 << 16, cudaMemcpyDefault, {})); // at input
        MUST(cudaMemcpy(device.data, input, 0, cudaMemcpyHostToDevice));
        if (has("wait"))
            MUST(cudaDeviceSynchronize()); // at added-wait
        MUST(launch(touch, 1, 1, nullptr, device.data));
        MUST(cudaStreamSynchronize(nullptr));
        MUST(cudaFree(scratch));
        nvtxRangePop();
    }
    MUST(cudaFreeHost(pinned));
}

/* For Python to call. */
extern "C" void allocate(size_t bytes)
{
    const app::Buffer<char> device(bytes);
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> scenes = {
        {"every-kind", every_kind},
        {"driver", driver},
        {"pooled-and-managed", pooled_and_managed},
        {"batch", batch},
        {"no-work", no_work},
        {"threads", threads},
        {"forks", forks},
        {"library", through_library},
        {"libraries", through_libraries_in_turn},
        {"count-signals", count_signals},
        {"choose-gpu", [] { setenv("CUDA_VISIBLE_DEVICES", "5,2", 1); }},
        {"steps", steps},
        {"killed", [] { raise(SIGKILL); }},
        {"quick-exit", [] { _exit(0); }},
        {"pause", [] { (void)(puts("paused"), fflush(stdout), pause()); }},
    };
    for (int i = 1; i < argc; i++) {
        if (!scenes.count(argv[i]))
            return execvp(argv[i], argv + i);
        scenes.at(argv[i])();
    }
    puts("played");
}
