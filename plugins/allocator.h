/* What the shipped allocator plug-ins share. */
#pragma once

#include <gpubench/plugin.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>

/* The case's `limit`, or SIZE_MAX if it has none. */
inline size_t limit_bytes(const gpubench_case *job)
{
    const char *limit = gpubench_param(job, "limit");
    return limit ? std::strtoull(limit, nullptr, 10) : SIZE_MAX;
}

/* No exception may reach gpubench, which is C. A status has no room for the message, so that goes
 * to standard error. */
template <typename OutOfMemory, typename Call>
cudaError_t status_of(const Call &call)
{
    try {
        call();
        return cudaSuccess;
    } catch (const OutOfMemory &) {
        return cudaErrorMemoryAllocation;
    } catch (const std::exception &error) {
        std::fprintf(stderr, "%s\n", error.what());
        return cudaErrorUnknown;
    }
}
