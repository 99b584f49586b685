#include "suites/copy/side.h"

#include "base/units.h"
#include "measure/host.h"
#include "suites/common/cpu.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

void side_open(struct trial *t, struct copy_side *side, size_t block_count)
{
    side->block_count = block_count;
    side->blocks = trial_memory(t, block_count, sizeof *side->blocks);
    side->pattern =
        (struct pattern){.on_device = side->kind == MEMORY_DEVICE, .threads = host_threads("")};
    trial_defer(t, pattern_release, &side->pattern);
    side_forget(side);
}

static cudaError_t unmap(void *resource)
{
    const struct block *block = resource;
    munmap(block->base, size_max(block->bytes, 1));
    return cudaSuccess;
}

/* Maps the file, or else new pages. A block that is mapped already keeps its address. Whether new
 * pages are huge is left to the host's setting, as for malloc. */
static bool map(struct trial *t, struct block *block, int protection, int file)
{
    const int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    char *base = mmap(block->base, size_max(block->bytes, 1), protection,
                      flags | (block->base ? MAP_FIXED : 0), file, 0);
    if (base == MAP_FAILED)
        return trial_fail(t, "mmap of %s: %s", units_bytes((double)block->bytes).text,
                          strerror(errno));
    if (!block->base)
        trial_defer(t, unmap, block);
    block->base = base;
    return true;
}

static bool map_block(struct trial *t, const struct copy_side *side, struct block *block)
{
    return side->backing == SIDE_FILE ? map(t, block, PROT_READ, side->file)
                                      : map(t, block, PROT_READ | PROT_WRITE, -1);
}

static cudaError_t close_file(void *file)
{
    close(*(int *)file);
    return cudaSuccess;
}

/* No disk stands behind it, so it stays in the page cache and nothing writes it back meanwhile. A
 * real file may take fewer page faults, on a file system that maps larger folios. */
static bool make_file(struct trial *t, struct copy_side *side, size_t bytes)
{
    side->file = memfd_create("gpubench", MFD_CLOEXEC);
    if (side->file < 0)
        return trial_skip(t, "cannot make a file in memory: %s", strerror(errno));
    trial_defer(t, close_file, &side->file);
    if (ftruncate(side->file, (off_t)bytes) != 0)
        return trial_skip(t, "cannot make a file of %s: %s", units_bytes((double)bytes).text,
                          strerror(errno));
    side->writable.bytes = bytes;
    return map(t, &side->writable, PROT_READ | PROT_WRITE, side->file);
}

bool side_allocate(struct trial *t, struct copy_side *side, size_t block, size_t bytes)
{
    side->blocks[block].bytes = bytes;
    /* Each direction may pin its side, and no page can be pinned twice. */
    const bool own_pages = side->duplex && side->kind == MEMORY_PAGEABLE && side->block_count == 1;
    if (side->backing == SIDE_HEAP && !own_pages)
        return own_memory(t, side->kind, &side->blocks[block].base, bytes);
    return (side->backing != SIDE_FILE || make_file(t, side, bytes)) &&
           map_block(t, side, &side->blocks[block]);
}

bool side_remap(struct trial *t, const struct copy_side *side)
{
    for (size_t i = 0; side->backing != SIDE_HEAP && i < side->block_count; i++)
        if (!map_block(t, side, &side->blocks[i]))
            return false;
    return true;
}

char *side_writable(const struct copy_side *side, char *at)
{
    return side->backing == SIDE_FILE ? side->writable.base + (at - side->blocks->base) : at;
}

void side_forget(struct copy_side *side)
{
    pattern_clear(&side->pattern);
    /* The sides' guards differ, or a copy that ran on into a gap would go unseen. */
    side->guard_position = side->is_source ? SPAN_GUARDS : 2 * SPAN_GUARDS;
    if (side->backing == SIDE_FRESH)
        side->guard_position = SPAN_ZEROS;
}

char *side_holds(struct copy_side *side, char *at, uint64_t position, size_t bytes)
{
    pattern_add(&side->pattern, side_writable(side, at), position, bytes);
    return at + bytes;
}

char *side_guards(struct copy_side *side, char *at, size_t bytes)
{
    side->guard_position += bytes;
    return side_holds(side, at, side->guard_position - bytes, bytes);
}

void side_evict(const struct copy_side *side)
{
    FOR_EACH (block, side->blocks, side->block_count)
        cpu_evict(side_writable(side, block->base), block->bytes);
}

void side_footprint(struct footprint *footprint, const struct copy_side *side, size_t bytes,
                    size_t stretches, size_t payload)
{
    bytes = size_add(bytes, 2 * SIDE_GUARD_BYTES);
    if (side->layout == COPY_SEPARATE) { /* the driver's rounding can double a block */
        const size_t least_bytes = side->backing == SIDE_FRESH ? host_page_bytes() : KIB / 2;
        bytes = size_add(size_multiply(bytes, 2), size_multiply(stretches, least_bytes));
    }
    if (side->layout == COPY_SEPARATE || side->kind == MEMORY_PAGEABLE) /* for the ceiling */
        bytes = size_add(bytes, payload);

    const size_t table_bytes = pattern_table_bytes(stretches, bytes);
    size_t *home = side->kind == MEMORY_DEVICE ? &footprint->device : &footprint->host;
    *home = size_add(*home, size_add(bytes, table_bytes));
    footprint->host = size_add(footprint->host, table_bytes);
}
