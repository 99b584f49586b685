/* What a kernel's host build and the emulated device say to each other. */
#pragma once

#include <cstdint>
#include <cuda_runtime_api.h>

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulator
{

constexpr size_t most_argument_bytes = 4096;

struct Launch {
    dim3 grid, block;
    bool together; /* whether its threads may meet */
    bool overlaps; /* whether it may start before the stream's last kernel has ended */
    bool lets_next_start;
    void (*thread)(const void *closure); /* runs the kernel as the thread at threadIdx */
    const void *closure;
    size_t closure_bytes;
};

/* Copies the closure. */
cudaError_t queue_launch(const Launch &launch, cudaStream_t stream);

/* Runs the threads of the block at blockIdx. */
void run_block(const Launch &launch);

/* Ends the program unless the running kernel's launch said that it would do this. */
void let_next_start();

void meet_block();
uint64_t shuffle_down(unsigned mask, uint64_t value, unsigned delta, unsigned width);

unsigned long long clock_ns();

/* A clock that advances only as it is read, so that waiting for it takes no real time. */
unsigned tick_ns();

} // namespace emulator
