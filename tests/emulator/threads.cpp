/* The threads of one block. Each runs until it ends or must wait for others. Only one that waits
 * keeps a fiber, so a block without barriers is a plain loop on the first. */
#include "tests/emulator/core.h"
#include "tests/emulator/kernel.h"

#include <ucontext.h>
#include <vector>

namespace emulator
{
namespace
{

constexpr unsigned warp_size = 32, most_threads = 1024;
constexpr size_t stack_bytes = 64 * KIB + 320; /* not a power of two, to spread over the cache */

/* swapcontext makes a system call at every switch, so it is the compiler's jumps that switch. */
struct Fiber {
    void *place[5];
    bool started;
};

struct Lane {
    Fiber *fiber;
    unsigned mask, delta, width;
    uint64_t offered, received;
};

struct Warp {
    unsigned waiting, ended; /* a bit a lane */
    Lane lanes[warp_size];
};

Fiber scheduler, fibers[most_threads];
alignas(64) char stacks[most_threads][stack_bytes];
Fiber *running; /* null outside launch_together */

const Launch *current;
unsigned thread_count, started_threads, ended_threads;
Warp warps[most_threads / warp_size];
std::vector<Fiber *> ready, at_barrier;

__attribute__((noinline)) void jump_to(Fiber *fiber)
{
    __builtin_longjmp(fiber->place, 1);
}

__attribute__((noinline)) void leave(Fiber *from, void (*enter)(Fiber *), Fiber *to)
{
    if (__builtin_setjmp(from->place) != 0)
        return;
    enter(to);
    __builtin_trap(); /* or Clang makes it a tail call, and gives up the frame to come back to */
}

void wait()
{
    const uint3 own_index = threadIdx;
    leave(running, jump_to, &scheduler);
    threadIdx = own_index;
}

void open_barrier_if_full()
{
    if (at_barrier.size() + ended_threads < thread_count)
        return;
    ready.insert(ready.end(), at_barrier.begin(), at_barrier.end());
    at_barrier.clear();
}

void shuffle_if_full(Warp &warp, unsigned mask)
{
    const unsigned group = mask & ~warp.ended;
    if (group & ~warp.waiting)
        return;
    warp.waiting &= ~group;
    for (unsigned own = 0; own < warp_size; own++) {
        Lane &lane = warp.lanes[own];
        if (!(group >> own & 1))
            continue;
        const unsigned source = own % lane.width + lane.delta < lane.width ? own + lane.delta : own;
        lane.received = group >> source & 1 ? warp.lanes[source].offered : UINT64_MAX; /* junk */
        ready.push_back(lane.fiber);
    }
}

void end_thread(unsigned thread)
{
    ended_threads++;
    Warp &warp = warps[thread / warp_size];
    warp.ended |= 1U << thread % warp_size;
    for (unsigned lane = 0; warp.waiting && lane < warp_size; lane++)
        if (warp.waiting >> lane & 1)
            shuffle_if_full(warp, warp.lanes[lane].mask);
    open_barrier_if_full();
}

void run_threads()
{
    for (;;) {
        while (started_threads < thread_count) {
            const unsigned thread = started_threads++, row = thread / blockDim.x;
            threadIdx = {thread % blockDim.x, row % blockDim.y, row / blockDim.y};
            current->thread(current->closure);
            end_thread(thread);
        }
        wait();
    }
}

void start(Fiber *fiber)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stacks[fiber - fibers], 0, stack_bytes};
    makecontext(&context, run_threads, 0);
    fiber->started = true;
    setcontext(&context);
}

void resume(Fiber *fiber)
{
    running = fiber;
    leave(&scheduler, fiber->started ? jump_to : start, fiber);
    running = nullptr;
}

void run_together()
{
    thread_count = blockDim.x * blockDim.y * blockDim.z;
    started_threads = ended_threads = 0;
    for (unsigned first = 0; first < thread_count; first += warp_size) {
        const unsigned lanes = thread_count - first;
        warps[first / warp_size].ended = lanes < warp_size ? ~0U << lanes : 0;
    }
    for (Fiber *fresh = fibers; started_threads < thread_count; fresh++)
        resume(fresh);
    for (size_t turn = 0; turn < ready.size(); turn++) /* it grows meanwhile */
        resume(ready[turn]);
    ready.clear();
    if (ended_threads < thread_count)
        misuse("threads wait for each other at different barriers or shuffles");
}

void require_together()
{
    if (!running)
        misuse("a kernel whose threads meet needs launch_together");
}

} // namespace

void run_block(const Launch &launch)
{
    current = &launch;
    if (launch.together)
        return run_together();
    for (threadIdx.z = 0; threadIdx.z < blockDim.z; threadIdx.z++)
        for (threadIdx.y = 0; threadIdx.y < blockDim.y; threadIdx.y++)
            for (threadIdx.x = 0; threadIdx.x < blockDim.x; threadIdx.x++)
                launch.thread(launch.closure);
}

void meet_block()
{
    require_together();
    at_barrier.push_back(running);
    open_barrier_if_full();
    wait();
}

uint64_t shuffle_down(unsigned mask, uint64_t value, unsigned delta, unsigned width)
{
    require_together();
    const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const unsigned own = thread % warp_size;
    if (!(mask >> own & 1) || !width || width > warp_size || width & (width - 1))
        misuse("a shuffle needs the caller in its mask, and a power of two up to 32 as its width");
    Warp &warp = warps[thread / warp_size];
    warp.lanes[own] = {running, mask, delta, width, value};
    warp.waiting |= 1U << own;
    shuffle_if_full(warp, mask);
    wait();
    return warp.lanes[own].received;
}

} // namespace emulator
