/* Launches, and the check of every address that a kernel touches. */
#include "tests/emulator/kernel.h"

#include "tests/emulator/blocks.h"
#include "tests/emulator/managed.h"
#include "tests/emulator/streams.h"

#include <cstdio>
#include <cstring>

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

/* The linker's marks around the program or module, where constants, shared arrays and fibers are.
 */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" __attribute__((visibility("hidden"))) char __ehdr_start[], _end[];

namespace emulator
{

/* Around the running kernel's own frames; null in a thread that runs none. */
static thread_local const char *stack_top;
constexpr size_t kernel_stack_bytes = 64 * KIB;
static bool touched_pageable, may_let_next_start;

static void check_access(const void *address, size_t bytes)
{
    if (!stack_top || (address >= stack_top - kernel_stack_bytes && address < stack_top) ||
        zone_of(address) != Zone::pageable || (address >= __ehdr_start && address < _end))
        return;
    const Block *registered = block_at(address);
    touched_pageable |=
        !registered || !block_holds(*registered, address, bytes) || !settings.registered_in_place;
}

void let_next_start()
{
    if (!may_let_next_start)
        misuse("a kernel let the next one start early, though its launch did not say so");
}

static __attribute__((noinline)) void run_grid(Launch launch, const std::vector<char> &closure)
{
    alignas(64) char own_closure[most_argument_bytes];
    launch.closure = memcpy(own_closure, closure.data(), closure.size());
    gridDim = launch.grid;
    blockDim = launch.block;
    for (blockIdx.z = 0; blockIdx.z < gridDim.z; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < gridDim.y; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < gridDim.x; blockIdx.x++)
                run_block(launch);
}

static void run_kernel(const Launch &launch, const std::vector<char> &closure)
{
    watch_faults();
    device_zone_open(true);
    managed_kernel_starts();
    touched_pageable = false;
    may_let_next_start = launch.lets_next_start;
    stack_top = (char *)__builtin_frame_address(0);
    run_grid(launch, closure);
    stack_top = nullptr;
    managed_kernel_ends();
    device_zone_open(false);

    counters.system_launches += touched_pageable;
    if (touched_pageable && !settings.pageable_memory_access) {
        fputs("emulated device: a kernel touched pageable memory\n", stderr);
        lose_context(cudaErrorIllegalAddress);
    }
}

static bool is_within(const dim3 &size, const dim3 &limit)
{
    return size.x && size.y && size.z && size.x <= limit.x && size.y <= limit.y &&
           size.z <= limit.z;
}

cudaError_t queue_launch(const Launch &launch, cudaStream_t stream)
{
    const auto body = [&] {
        const dim3 &block = launch.block;
        if (!is_within(launch.grid, {INT32_MAX, 65535, 65535}) ||
            !is_within(block, {1024, 1024, 64}) || block.x * block.y * block.z > 1024)
            return cudaErrorInvalidConfiguration;
        if (launch.overlaps && !settings.overlapping_launches)
            misuse("a launch overlaps another, though the kernels were not built for that");
        counters.launches++;
        counters.overlapping_launches += launch.overlaps;
        managed_kernel_queued();
        const char *bytes = (const char *)launch.closure;
        const auto kernel = [launch,
                             closure = std::vector<char>(bytes, bytes + launch.closure_bytes)] {
            run_kernel(launch, closure);
        };
        hold_kernel(stream, kernel, launch.overlaps, launch.lets_next_start);
        return cudaSuccess;
    };
    return call(body, "cudaLaunchKernel");
}

unsigned tick_ns()
{
    return (unsigned)(counters.ticked_ns += 1024);
}

unsigned long long clock_ns()
{
    return (unsigned long long)(clock_us() * 1e3);
}

} // namespace emulator

/* Kernels are compiled to call AddressSanitizer at every access, and the linker sends those calls
 * here first. */
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names
#define WATCH(access, bytes)                                                                       \
    extern "C" void __real___asan_##access##bytes(const void *address);                            \
    extern "C" void __wrap___asan_##access##bytes(const void *address)                             \
    {                                                                                              \
        emulator::check_access(address, bytes);                                                    \
        __real___asan_##access##bytes(address);                                                    \
    }
#define WATCH_BOTH(bytes) WATCH(load, bytes) WATCH(store, bytes)
WATCH_BOTH(1)
WATCH_BOTH(2)
WATCH_BOTH(4)
WATCH_BOTH(8)
WATCH_BOTH(16)

/* Clang copies a vector with this. */
extern "C" __attribute__((weak)) void *__real___asan_memcpy(void *to, const void *from,
                                                            size_t bytes);
extern "C" void *__wrap___asan_memcpy(void *to, const void *from, size_t bytes)
{
    emulator::check_access(to, bytes);
    emulator::check_access(from, bytes);
    return __real___asan_memcpy(to, from, bytes);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
