#include "tests/emulator/core.h"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sanitizer/asan_interface.h>
#include <string>
#include <unistd.h>

namespace emulator
{

emulator_device settings;
emulator_counts counters;
std::mutex runtime_lock;
thread_local int current_device;

static size_t failing_call;
static emulator_failure failure_kind;
static const char *failed_call;
static cudaError_t sticky_error;
static thread_local cudaError_t last_error;

void misuse(const char *what)
{
    fprintf(stderr, "emulated device: %s\n", what);
    __sanitizer_print_stack_trace();
    _exit(EMULATOR_EXIT_MISUSE);
}

static size_t variable(const char *name, size_t otherwise)
{
    const std::string full_name = std::string("GPUBENCH_EMULATOR_") + name;
    const char *text = getenv(full_name.c_str());
    if (!text)
        return otherwise;
    char *end;
    const size_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end)
        misuse((full_name + " is not a whole number").c_str());
    return value;
}

static void start_afresh()
{
    settings.driver_version = variable("DRIVER_VERSION", CUDART_VERSION);
    settings.device_count = variable("DEVICE_COUNT", 1);
    settings.free_bytes = variable("FREE_BYTES", 8 * GIB);
    settings.max_pitch = variable("MAX_PITCH", INT32_MAX);
    settings.memory_pools = variable("MEMORY_POOLS", 1);
    settings.virtual_memory = variable("VIRTUAL_MEMORY", 1);
    settings.host_register = variable("HOST_REGISTER", 1);
    settings.registered_in_place = variable("REGISTERED_IN_PLACE", 1);
    settings.compute_major = variable("COMPUTE_MAJOR", 9);
    settings.overlapping_launches = variable("OVERLAPPING_LAUNCHES", 1);
    settings.discard = variable("DISCARD", 1);
    settings.managed_memory = variable("MANAGED_MEMORY", 1);
    settings.concurrent_managed_access = variable("CONCURRENT_MANAGED_ACCESS", 1);
    settings.pageable_memory_access = variable("PAGEABLE_MEMORY_ACCESS", 0);
    settings.host_page_tables = variable("HOST_PAGE_TABLES", 0);
    settings.integrated = variable("INTEGRATED", 0);
    counters = {};
    current_device = 0;
    sticky_error = last_error = cudaSuccess;
    emulator_fail_call(variable("FAIL_CALL", 0),
                       variable("FAIL_STICKY", 0) ? EMULATOR_STICKY : EMULATOR_PLAIN);
}

static void check_for_leaks()
{
    static const char *const names[EMULATOR_OBJECT_KINDS] = {
        "device blocks",  "pinned blocks",   "managed blocks", "registrations",
        "address ranges", "physical blocks", "mappings",       "pools",
        "streams",        "events",          "graphs",         "executable graphs"};
    if (sticky_error || !emulator_alive())
        return;
    fflush(stdout);
    for (size_t kind = 0; kind < EMULATOR_OBJECT_KINDS; kind++)
        if (counters.alive[kind])
            fprintf(stderr, "emulated device: %s alive at exit: %zu\n", names[kind],
                    counters.alive[kind]);
    _exit(EMULATOR_EXIT_MISUSE);
}

__attribute__((constructor)) static void power_on()
{
    start_afresh();
    atexit(check_for_leaks);
}

void lose_context(cudaError_t error)
{
    sticky_error = error;
}

cudaError_t context_error()
{
    return sticky_error;
}

cudaError_t call_begin(const char *name)
{
    counters.calls++;
    if (settings.driver_version / 1000 < CUDART_VERSION / 1000)
        return cudaErrorInsufficientDriver;
    if (settings.device_count == 0)
        return cudaErrorNoDevice;
    if (counters.calls != failing_call || sticky_error)
        return sticky_error;
    failed_call = name;
    if (failure_kind == EMULATOR_PLAIN)
        return cudaErrorOperatingSystem;
    return sticky_error = cudaErrorLaunchFailure;
}

cudaError_t call_end(cudaError_t error)
{
    if (error && error != cudaErrorNotReady)
        last_error = error;
    return error;
}

} // namespace emulator

using namespace emulator;

/* The sanitizers exit with 1 by default, which tests would take for the program's own answer. */
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizers choose these names
extern "C" const char *__asan_default_options()
{
    static_assert(EMULATOR_EXIT_MISUSE == 70);
    return "exitcode=70";
}

extern "C" const char *__ubsan_default_options()
{
    return "exitcode=70:print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier)

cudaError_t cudaGetLastError()
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    const cudaError_t error = sticky_error ? sticky_error : last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError()
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    return sticky_error ? sticky_error : last_error;
}

emulator_device *emulator_settings()
{
    return &settings;
}

void emulator_fail_call(size_t n, emulator_failure failure)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    failing_call = n ? counters.calls + n : 0;
    failure_kind = failure;
    failed_call = nullptr;
}

const char *emulator_failed_call()
{
    return failed_call;
}

emulator_counts emulator_counters()
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    return counters;
}

size_t emulator_alive()
{
    const emulator_counts now = emulator_counters();
    return std::accumulate(std::begin(now.alive), std::end(now.alive), size_t{0});
}

void emulator_reset()
{
    for (const auto reset : {reset_streams, reset_events, reset_graphs, reset_blocks, reset_pools,
                             reset_virtual, reset_managed, reset_space})
        reset();
    start_afresh();
}
