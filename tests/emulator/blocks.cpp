#include "tests/emulator/blocks.h"

#include "tests/emulator/pools.h"
#include "tests/emulator/streams.h"

#include <algorithm>

namespace emulator
{

constexpr size_t largest_small_block = MIB;
constexpr size_t host_room_bytes = 16 * GIB;

Heap device_heap(Zone::device), pinned_heap(Zone::pinned), managed_heap(Zone::managed);
size_t other_device_bytes;

static std::map<const char *, Block> blocks;

char *Heap::take_region(size_t bytes, size_t room)
{
    char *start = bytes <= room ? region_take(zone, bytes) : nullptr;
    reserved += start ? bytes : 0;
    return start;
}

char *Heap::top(char *page)
{
    const std::set<char *> &ends = pages[page];
    return ends.empty() ? page : *ends.rbegin();
}

char *Heap::take(size_t bytes, size_t room)
{
    if (bytes > largest_small_block)
        return take_region(size_round_up(bytes, large_page_bytes), room);

    bytes = size_round_up(bytes, block_alignment);
    const auto fits = [&](char *page) { return top(page) + bytes <= page + large_page_bytes; };
    if (!current || !fits(current)) {
        const auto roomy = std::find_if(pages.begin(), pages.end(),
                                        [&](const auto &page) { return fits(page.first); });
        current = roomy != pages.end() ? roomy->first : take_region(large_page_bytes, room);
    }
    if (!current)
        return nullptr;
    char *start = top(current);
    pages[current].insert(start + bytes);
    return start;
}

void Heap::give_back(char *start, size_t bytes)
{
    if (bytes <= largest_small_block) {
        char *page = start - (uintptr_t)start % large_page_bytes;
        pages[page].erase(start + size_round_up(bytes, block_alignment));
        if (!pages[page].empty())
            return;
        pages.erase(page);
        current = current == page ? nullptr : current;
        start = page;
    }
    bytes = size_round_up(bytes, large_page_bytes);
    region_give_back(start, bytes);
    reserved -= bytes;
}

size_t device_free_bytes()
{
    const size_t used = device_heap.reserved_bytes() + other_device_bytes;
    return settings.free_bytes - size_min(used, settings.free_bytes);
}

static size_t pinned_bytes(const Block &block)
{
    const bool pinned = block.kind == EMULATOR_PINNED_BLOCK || block.kind == EMULATOR_REGISTRATION;
    return pinned ? block.bytes : 0;
}

void block_add(const Block &block)
{
    blocks.emplace(block.start, block);
    counters.alive[block.kind]++;
    counters.pinned_bytes += pinned_bytes(block);
    counters.peak_pinned_bytes = size_max(counters.peak_pinned_bytes, counters.pinned_bytes);
}

static const Block *last_block_before(const char *end)
{
    const auto after = blocks.lower_bound(end);
    return after == blocks.begin() ? nullptr : &std::prev(after)->second;
}

const Block *block_at(const void *address)
{
    const Block *block = address ? last_block_before((const char *)address + 1) : nullptr;
    return block && block_holds(*block, address, 1) ? block : nullptr;
}

const Block *block_starting(const void *start, emulator_object kind)
{
    const Block *block = block_at(start);
    return block && block->start == start && block->kind == kind ? block : nullptr;
}

bool blocks_overlap(const char *start, size_t bytes)
{
    const Block *block = last_block_before(start + bytes);
    return block && block->start + block->bytes > start;
}

Block block_remove(const Block &block)
{
    counters.alive[block.kind]--;
    counters.pinned_bytes -= pinned_bytes(block);
    if (block.pool)
        pool_forget(block);
    return std::move(blocks.extract(block.start).mapped());
}

void block_release(const Block &block)
{
    if (block.pool)
        pool_take_back(block);
    bytes_close(block.start, size_round_up(block.bytes, block_alignment));
    block.heap->give_back(block.start, block.bytes);
}

cudaError_t block_allocate(void **start, size_t bytes, emulator_object kind, Heap &heap)
{
    const auto take = [&] {
        return heap.take(bytes, &heap == &device_heap ? device_free_bytes()
                                                      : host_room_bytes - heap.reserved_bytes());
    };
    if (!start)
        return cudaErrorInvalidValue;
    if (capture_mode_forbids())
        return cudaErrorStreamCaptureUnsupported;
    char *taken = bytes ? take() : nullptr;
    if (bytes && !taken) {
        run_all(); /* freed blocks may be waiting for it */
        taken = take();
        if (!taken)
            return cudaErrorMemoryAllocation;
    }
    if (taken) {
        bytes_open(taken, bytes);
        block_add({taken, bytes, kind, &heap});
    }
    *start = taken;
    return cudaSuccess;
}

void reset_blocks()
{
    blocks.clear();
    device_heap = Heap(Zone::device);
    pinned_heap = Heap(Zone::pinned);
    managed_heap = Heap(Zone::managed);
    other_device_bytes = 0;
}

} // namespace emulator
