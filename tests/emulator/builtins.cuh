/* Stands in for what nvcc builds in, when kernels are compiled as C++. */
#pragma once

#include "tests/emulator/kernel.h"

#include <type_traits>
#include <utility>
#include <vector_functions.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names

/* One block runs at a time, so a static array is shared by its threads alone. */
#undef __shared__
#define __shared__ static
#undef __launch_bounds__
#define __launch_bounds__(...)

/* Binding a reference has UBSan check the alignment, which copying a whole struct may not. */
template <typename Value>
Value __ldg(const Value *address)
{
    const Value &value = *address;
    return value;
}

template <typename Value>
void __stcs(Value *address, std::common_type_t<Value> value)
{
    Value &place = *address;
    place = value;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)
{
    return (unsigned)(((uint64_t)high << 32 | low) >> (shift % 32));
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline void __syncthreads()
{
    emulator::meet_block();
}

/* A warp's threads never run together, which a GPU is free to do too. */
inline unsigned __activemask()
{
    return 1U << threadIdx.x % 32;
}

inline void __threadfence()
{
}

inline void __threadfence_system()
{
}

inline void __syncwarp(unsigned)
{
}

template <typename Value>
Value __shfl_down_sync(unsigned mask, Value value, unsigned delta, int width = 32)
{
    static_assert(sizeof value <= sizeof(uint64_t));
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    bits = emulator::shuffle_down(mask, bits, delta, (unsigned)width);
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

// NOLINTEND(bugprone-reserved-identifier)

inline unsigned long long atomicMin(unsigned long long *address, unsigned long long value)
{
    const unsigned long long old = *address;
    *address = value < old ? value : old;
    return old;
}

inline int min(int a, int b)
{
    return a < b ? a : b;
}

inline unsigned atomicExch(unsigned *address, unsigned value)
{
    return std::exchange(*address, value);
}

inline unsigned atomicAdd(unsigned *address, unsigned value)
{
    return atomicExch(address, *address + value);
}

inline unsigned atomicOr(unsigned *address, unsigned value)
{
    return atomicExch(address, *address | value);
}

inline unsigned long long device_clock_ns()
{
    return emulator::clock_ns();
}

namespace emulator
{

/* The launch says how, and is told what. */
template <typename... Parameters>
cudaError_t start(Launch launch, void (*kernel)(Parameters...), cudaStream_t stream,
                  std::common_type_t<Parameters>... arguments)
{
    const auto closure = [=] { kernel(arguments...); };
    using Closure = decltype(closure);
    static_assert(sizeof closure <= most_argument_bytes);
    static_assert((std::is_trivially_copyable_v<Parameters> && ...));
    launch.thread = [](const void *copy) { (*static_cast<Closure *>(copy))(); };
    launch.closure = &closure;
    launch.closure_bytes = sizeof closure;
    return queue_launch(launch, stream);
}

} // namespace emulator
