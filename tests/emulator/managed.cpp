#include "tests/emulator/managed.h"

#include "tests/emulator/blocks.h"
#include "tests/emulator/streams.h"

#include <cstring>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace emulator
{

enum Place : uint8_t { NOWHERE, HOST, DEVICE, BOTH };

struct Page {
    Place home, preferred;
    bool read_mostly, mapped_by_device;
    bool write_protected; /* by read-mostly advice, until it is written */
};

const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

/* Host threads fault outside any call, so pages have a lock of their own. */
static std::mutex pages_lock;
static std::unordered_map<const char *, Page> pages;
static size_t held_kernels;
static size_t protections; /* how often all pages were protected */
static thread_local Place toucher = HOST;

Pages pages_under(const void *start, size_t bytes)
{
    const size_t offset = (uintptr_t)start % page_bytes;
    return {(char *)start - offset, size_divide_up(offset + bytes, page_bytes)};
}

static void protect_all()
{
    if (!pages.empty())
        mprotect(zone_start(Zone::managed), zone_bytes, PROT_NONE);
    protections++;
}

/* Afterwards every page is protected, since what a touch does to it may have changed. */
template <typename Visit>
static void each_page(const void *start, size_t bytes, Visit visit)
{
    const std::lock_guard<std::mutex> guard(pages_lock);
    const Pages range = pages_under(start, bytes);
    for (size_t i = 0; i < range.count; i++)
        visit(pages[range.start + i * page_bytes]);
    protect_all();
}

static void bring(Page &page, Place place, bool keep_copy, size_t emulator_migrations::*cause)
{
    emulator_migrations &direction = place == DEVICE ? counters.to_device : counters.to_host;
    if (page.home != NOWHERE && !(page.home & place))
        direction.*cause += 1;
    page.home = keep_copy ? (Place)(page.home | place) : place;
}

/* The device can use a page where it lies on the host. The host, across PCIe, cannot do the like.
 */
static bool is_used_from_afar(const Page &page)
{
    return toucher == DEVICE && page.home == HOST && !page.read_mostly &&
           (page.preferred == HOST || (page.mapped_by_device && page.preferred != DEVICE));
}

void managed_fault(char *address)
{
    /* A thread that faults again on a page that it may read is writing. */
    static thread_local std::pair<char *, size_t> last_fault;

    const std::lock_guard<std::mutex> guard(pages_lock);
    if (toucher == HOST && held_kernels && !settings.concurrent_managed_access && !context_error())
        misuse("the host touched managed memory while a kernel may run, without concurrent access");
    char *start = pages_under(address, 1).start;
    const auto found = pages.find(start);
    if (found == pages.end())
        misuse("managed memory was touched outside any allocation");
    Page &page = found->second;
    const std::pair<char *, size_t> fault = {start, protections};
    const bool shared =
        page.read_mostly && settings.concurrent_managed_access && fault != last_fault;
    last_fault = fault;
    page.write_protected &= shared;

    if (!is_used_from_afar(page))
        bring(page, toucher, shared, &emulator_migrations::by_fault);
    /* If the system has no more separate mappings to give, the access faults anew. */
    const bool read_only = page.home == BOTH || page.write_protected;
    if (mprotect(start, page_bytes, read_only ? PROT_READ : PROT_READ | PROT_WRITE) != 0)
        protect_all();
}

void managed_kernel_queued()
{
    const std::lock_guard<std::mutex> guard(pages_lock);
    held_kernels++;
    protect_all();
}

void managed_kernel_starts()
{
    const std::lock_guard<std::mutex> guard(pages_lock);
    toucher = DEVICE;
    protect_all();
}

void managed_kernel_ends()
{
    const std::lock_guard<std::mutex> guard(pages_lock);
    toucher = HOST;
    held_kernels--;
    protect_all();
}

void reset_managed()
{
    protect_all();
    pages.clear();
    held_kernels = 0;
}

static bool is_managed(const void *start, size_t bytes)
{
    return zone_of(start) == Zone::managed && block_at(start) &&
           block_holds(*block_at(start), start, bytes);
}

/* Hints are also taken for pageable memory where kernels can reach it, and change nothing here. */
static cudaError_t check_hint(const void *start, size_t bytes)
{
    const bool is_system = start && zone_of(start) == Zone::pageable && !block_at(start) &&
                           settings.pageable_memory_access;
    return bytes && (is_system || is_managed(start, bytes)) ? cudaSuccess : cudaErrorInvalidValue;
}

static cudaError_t prefetch(const void *start, size_t bytes, Place place, cudaStream_t stream)
{
    if (place == NOWHERE || !settings.concurrent_managed_access)
        return cudaErrorInvalidDevice;
    if (!bytes || !is_managed(start, bytes))
        return check_hint(start, bytes);
    hold_work(stream, [=] {
        each_page(start, bytes, [&](Page &page) {
            bring(page, place, page.read_mostly, &emulator_migrations::by_prefetch);
        });
    });
    return cudaSuccess;
}

static void take_advice(Page &page, cudaMemoryAdvise advice, Place place)
{
    if (advice == cudaMemAdviseSetReadMostly || advice == cudaMemAdviseUnsetReadMostly)
        page.write_protected = page.read_mostly = advice == cudaMemAdviseSetReadMostly;
    else if (advice == cudaMemAdviseSetPreferredLocation)
        page.preferred = place;
    else if (advice == cudaMemAdviseUnsetPreferredLocation)
        page.preferred = NOWHERE;
    else if (place == DEVICE)
        page.mapped_by_device = advice == cudaMemAdviseSetAccessedBy;

    /* Without a preference either copy may be the one that is kept, so keep the awkward one. */
    if (page.home == BOTH && !page.read_mostly)
        page.home = page.preferred == HOST ? HOST : DEVICE;
}

static cudaError_t advise(const void *start, size_t bytes, cudaMemoryAdvise advice, Place place)
{
    const bool needs_place = advice == cudaMemAdviseSetPreferredLocation ||
                             advice == cudaMemAdviseSetAccessedBy ||
                             advice == cudaMemAdviseUnsetAccessedBy;
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
        return cudaErrorInvalidValue;
    if (needs_place &&
        (place == NOWHERE || (place == DEVICE && !settings.concurrent_managed_access)))
        return cudaErrorInvalidDevice;
    if (!bytes || !is_managed(start, bytes))
        return check_hint(start, bytes);
    each_page(start, bytes, [&](Page &page) { take_advice(page, advice, place); });
    return cudaSuccess;
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    return call([&] {
        counters.managed_allocations++;
        if (!settings.managed_memory)
            return cudaErrorNotSupported;
        if (!size || (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost))
            return cudaErrorInvalidValue;
        const cudaError_t error =
            block_allocate(devPtr, size, EMULATOR_MANAGED_BLOCK, managed_heap);
        if (error)
            return error;
        /* A small block may begin in a page that its neighbour already uses. */
        bool shared = (uintptr_t)*devPtr % page_bytes != 0;
        each_page(*devPtr, size,
                  [&](Page &page) { page = std::exchange(shared, false) ? page : Page{}; });
        watch_faults();
        return cudaSuccess;
    });
}

#if CUDART_VERSION >= 13000

static Place place_of(const cudaMemLocation &location)
{
    if (location.type == cudaMemLocationTypeDevice)
        return is_device(location.id) ? DEVICE : NOWHERE;
    return location.type == cudaMemLocationTypeHost ? HOST : NOWHERE;
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    return call([&] {
        return flags ? cudaErrorInvalidValue : prefetch(devPtr, count, place_of(location), stream);
    });
}

/* One range a call. Its contents become junk, and its pages move without crossing the link. */
// NOLINTBEGIN(readability-non-const-parameter): CUDA's signature
cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void **dptrs, size_t *sizes, size_t count,
                                                cudaMemLocation *prefetchLocs,
                                                size_t *prefetchLocIdxs, size_t numPrefetchLocs,
                                                unsigned long long flags, cudaStream_t stream)
{
    return call([&] {
        if (!settings.discard || !settings.concurrent_managed_access)
            return cudaErrorNotSupported;
        if (count != 1 || numPrefetchLocs != 1 || *prefetchLocIdxs || flags || !stream ||
            place_of(*prefetchLocs) == NOWHERE || !*sizes || !is_managed(*dptrs, *sizes))
            return cudaErrorInvalidValue;
        hold_work(stream, [start = *dptrs, bytes = *sizes, place = place_of(*prefetchLocs)] {
            const Pages range = pages_under(start, bytes);
            mprotect(range.start, range.count * page_bytes, PROT_READ | PROT_WRITE);
            memset(start, 0xD1, bytes);
            each_page(start, bytes, [&](Page &page) { page.home = place; });
        });
        return cudaSuccess;
    });
}
// NOLINTEND(readability-non-const-parameter)

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, cudaMemoryAdvise advice,
                          cudaMemLocation location)
{
    return call([&] { return advise(devPtr, count, advice, place_of(location)); });
}

#else

static Place place_of(int device)
{
    if (device == cudaCpuDeviceId)
        return HOST;
    return is_device(device) ? DEVICE : NOWHERE;
}

cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, int dstDevice,
                                 cudaStream_t stream)
{
    return call([&] { return prefetch(devPtr, count, place_of(dstDevice), stream); });
}

cudaError_t cudaMemAdvise(const void *devPtr, size_t count, cudaMemoryAdvise advice, int device)
{
    return call([&] { return advise(devPtr, count, advice, place_of(device)); });
}

#endif

emulator_pages emulator_residency(const void *start, size_t bytes)
{
    const std::lock_guard<std::mutex> guard(runtime_lock);
    if (!is_managed(start, bytes))
        misuse("only managed memory has a residency");
    size_t at[BOTH + 1] = {};
    size_t write_protected = 0;
    each_page(start, bytes, [&](const Page &page) {
        at[page.home]++;
        write_protected += page.write_protected;
    });
    return {at[NOWHERE], at[HOST], at[DEVICE], at[BOTH], write_protected};
}
