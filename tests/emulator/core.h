/* What every part of the emulated runtime shares: the frame around a call, and handles. */
#pragma once

#include "tests/emulator/emulator.h"

#include <cstdint>
#include <cuda_runtime_api.h>
#include <memory>
#include <mutex>
#include <unordered_map>

extern "C" {
#include "base/clock.h"
#include "base/memory.h"
}

namespace emulator
{

extern emulator_device settings;
extern emulator_counts counters;

/* Held during every call, and so while held work runs. */
extern std::mutex runtime_lock;

extern thread_local int current_device;

inline bool is_device(int device)
{
    return device >= 0 && (size_t)device < settings.device_count;
}

/* Ends the program over a misuse, with the stack. */
[[noreturn]] void misuse(const char *what);

/* Gives every call from now on this error. */
void lose_context(cudaError_t error);
cudaError_t context_error();

/* Counts a call, and returns the error that it is to meet whatever its arguments. */
cudaError_t call_begin(const char *name);

/* Keeps an error for cudaGetLastError, and returns it. */
cudaError_t call_end(cudaError_t error);

enum class OnFailure { skip, proceed };

/* The frame of a call into the driver, whose errors the runtime does not keep. */
template <typename Body>
cudaError_t driver_call(Body body, OnFailure on_failure, const char *name)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    const cudaError_t imposed = call_begin(name);
    if (imposed && on_failure == OnFailure::skip)
        return imposed;
    const cudaError_t own = body();
    return imposed ? imposed : own;
}

template <typename Body>
cudaError_t call(Body body, const char *name = __builtin_FUNCTION())
{
    return call_end(driver_call(body, OnFailure::skip, name));
}

/* For what releases or waits: it happens even if the call fails, so any leak is the caller's. */
template <typename Body>
cudaError_t cleanup_call(Body body, const char *name = __builtin_FUNCTION())
{
    return call_end(driver_call(body, OnFailure::proceed, name));
}

/* The living objects of one kind. No handle is given twice, so a stale one is always noticed. */
template <typename Handle, typename Object, emulator_object kind>
struct Handles {
    std::unordered_map<Handle, std::shared_ptr<Object>> objects;
    uintptr_t last = 0x1000; /* above the handles that CUDA gives a meaning */

    Handle add(std::shared_ptr<Object> object)
    {
        const auto handle = (Handle)++last; // NOLINT(performance-no-int-to-ptr): never followed
        objects.emplace(handle, std::move(object));
        counters.alive[kind]++;
        return handle;
    }

    std::shared_ptr<Object> operator[](Handle handle) const
    {
        const auto found = objects.find(handle);
        if (found == objects.end())
            misuse("a handle was used that was destroyed or never made");
        return found->second;
    }

    cudaError_t remove(Handle handle)
    {
        if (!handle || !(*this)[handle])
            return cudaErrorInvalidResourceHandle;
        objects.erase(handle);
        counters.alive[kind]--;
        return cudaSuccess;
    }
};

/* Each part's share of emulator_reset. */
void reset_streams();
void reset_events();
void reset_graphs();
void reset_blocks();
void reset_pools();
void reset_virtual();
void reset_managed();
void reset_space();

} // namespace emulator
