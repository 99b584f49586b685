#include "tests/emulator/space.h"

#include "tests/emulator/managed.h"

#include <csignal>
#include <cstring>
#include <deque>
#include <map>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

namespace emulator
{

constexpr size_t zone_count = 3;
constexpr size_t space_bytes = zone_count * zone_bytes;
constexpr size_t guard_bytes = 64 * KIB;

/* This many regions of a size rest before one is used again, so that use after free shows. */
constexpr size_t resting_regions = 4;

struct Regions {
    size_t end = 0;
    std::map<size_t, std::deque<char *>> resting;
};

static char *space, *mirror;
static Regions regions[zone_count];
static struct sigaction earlier_handler;

static void map_space()
{
    const size_t bytes = space_bytes + large_page_bytes;
    void *first = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    /* Remapping none of a shared mapping makes a second view of it. */
    void *second = first == MAP_FAILED ? first : mremap(first, 0, bytes, MREMAP_MAYMOVE);
    if (second == MAP_FAILED)
        misuse("this system does not give the address space that the device needs");
    const size_t to_boundary = -(uintptr_t)first % large_page_bytes;
    space = (char *)first + to_boundary;
    mirror = (char *)second + to_boundary;
    for (const Zone zone : {Zone::device, Zone::managed})
        mprotect(space + (size_t)zone * zone_bytes, zone_bytes, PROT_NONE);
}

char *zone_start(Zone zone)
{
    if (!space)
        map_space();
    return space + (size_t)zone * zone_bytes;
}

Zone zone_of(const void *address)
{
    const size_t offset = (uintptr_t)address - (uintptr_t)space;
    return space && offset < space_bytes ? (Zone)(offset / zone_bytes) : Zone::pageable;
}

char *region_take(Zone zone, size_t bytes)
{
    watch_faults();
    Regions &own = regions[(size_t)zone];
    std::deque<char *> &resting = own.resting[bytes];
    if (resting.size() > resting_regions) {
        char *start = resting.front();
        resting.pop_front();
        return start;
    }
    if (size_add(own.end + 2 * large_page_bytes, bytes) > zone_bytes)
        return nullptr;
    char *start = zone_start(zone) + own.end + large_page_bytes;
    own.end += large_page_bytes + bytes;
    bytes_close(start - guard_bytes, bytes + 2 * guard_bytes);
    return start;
}

void region_give_back(char *start, size_t bytes)
{
    madvise(unprotected(start), bytes, MADV_REMOVE);
    regions[(size_t)zone_of(start)].resting[bytes].push_back(start);
}

void bytes_open(char *start, size_t bytes)
{
    __asan_unpoison_memory_region(start, bytes);
    memset(unprotected(start), 0xD7, bytes);
}

void bytes_close(const char *start, size_t bytes)
{
    __asan_poison_memory_region(start, bytes);
}

bool bytes_are_open(const char *start, size_t bytes)
{
    return !__asan_region_is_poisoned(const_cast<char *>(start), bytes);
}

char *unprotected(const char *address)
{
    return zone_of(address) == Zone::pageable ? const_cast<char *>(address)
                                              : mirror + (address - space);
}

void device_zone_open(bool open)
{
    mprotect(zone_start(Zone::device), zone_bytes, open ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static void on_fault(int, siginfo_t *fault, void *)
{
    const Zone zone = zone_of(fault->si_addr);
    if (zone == Zone::device)
        misuse("the host touched device memory");
    if (zone == Zone::managed)
        managed_fault((char *)fault->si_addr);
    else
        sigaction(SIGSEGV, &earlier_handler, nullptr); /* the access is made again, and meets it */
}

void watch_faults()
{
    struct sigaction ours = {}, before;
    ours.sa_sigaction = on_fault;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &ours, &before);
    if (before.sa_sigaction != on_fault)
        earlier_handler = before;
}

void reset_space()
{
    for (size_t zone = 0; zone < zone_count; zone++) {
        if (regions[zone].end)
            madvise(mirror + zone * zone_bytes, regions[zone].end, MADV_REMOVE);
        regions[zone] = {};
    }
}

} // namespace emulator
