/* Every living allocation, and the heaps that they are carved from as the driver does it. */
#pragma once

#include "tests/emulator/space.h"

#include <map>
#include <set>

namespace emulator
{

constexpr size_t block_alignment = 512;

/* Blocks of up to 1 MiB lie side by side in large pages; a larger one has pages of its own. */
class Heap
{
  public:
    explicit Heap(Zone home) : zone(home)
    {
    }

    /* The bytes come closed. Null if they would need more than `room` bytes of new pages. */
    char *take(size_t bytes, size_t room);
    void give_back(char *start, size_t bytes);

    size_t reserved_bytes() const
    {
        return reserved;
    }

  private:
    char *take_region(size_t bytes, size_t room);
    char *top(char *page);

    Zone zone;
    size_t reserved = 0;
    std::map<char *, std::set<char *>> pages; /* with the ends of the blocks in each */
    char *current = nullptr;
};

struct Pool;

struct Block {
    char *start;
    size_t bytes;
    emulator_object kind;
    Heap *heap;                 /* null for a registration or an address range */
    std::shared_ptr<Pool> pool; /* if it is from one */
    int device = current_device;
    bool read_only = false;
};

extern Heap device_heap, pinned_heap, managed_heap;

/* Device memory that pools and physical blocks hold. */
extern size_t other_device_bytes;

size_t device_free_bytes();

void block_add(const Block &block);

/* The block that holds the address, or null. */
const Block *block_at(const void *address);

/* The same, if it starts there and is of this kind. */
const Block *block_starting(const void *start, emulator_object kind);

/* The pages behind an address of a reserved range: their start and size, or zeros. */
std::pair<char *, size_t> virtual_mapping_at(const char *address);

/* Whether any block has a byte in the range. */
bool blocks_overlap(const char *start, size_t bytes);

inline bool block_holds(const Block &block, const void *start, size_t bytes)
{
    const size_t offset = (uintptr_t)start - (uintptr_t)block.start;
    return offset <= block.bytes && bytes <= block.bytes - offset;
}

/* No call can name the block from here on. Its bytes are still there. */
Block block_remove(const Block &block);

/* Gives a removed block's bytes back to its heap. */
void block_release(const Block &block);

/* Takes and adds a block, with its bytes open. */
cudaError_t block_allocate(void **start, size_t bytes, emulator_object kind, Heap &heap);

} // namespace emulator
