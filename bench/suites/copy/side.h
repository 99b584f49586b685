/* The memory on one side of a copy, and the bytes that it must hold. */
#pragma once

#include "base/memory.h"
#include "suites/common/own.h"
#include "suites/common/pattern.h"

enum copy_layout { COPY_SHUFFLED, COPY_CONTIGUOUS, COPY_STRIDED, COPY_SEPARATE };

/* Pageable memory comes from the heap, from a file, or from pages that are new for every
 * iteration. */
enum side_backing { SIDE_HEAP, SIDE_FILE, SIDE_FRESH };

/* Before the first piece and after the last, where a side is one allocation. */
#define SIDE_GUARD_BYTES (4 * KIB)

/* One allocation. */
struct block {
    char *base;
    size_t bytes;
};

struct copy_side {
    enum memory_kind kind;
    enum side_backing backing;
    enum copy_layout layout;
    bool is_source;
    bool duplex;
    struct block *blocks; /* one, or one for each piece */
    size_t block_count;

    /* Strategies see a file read-only. The workload has its own mapping, so that writing and
     * checking the file does not fill in their page tables. */
    int file;
    struct block writable;

    size_t *order; /* of the runs, if they are shuffled */
    char *ceiling_buffer;
    struct pattern pattern;
    uint64_t guard_position;
};

/* Makes room for so many blocks, once `kind`, `backing` and `is_source` are set. */
void side_open(struct trial *t, struct copy_side *side, size_t block_count);
bool side_allocate(struct trial *t, struct copy_side *side, size_t block, size_t bytes);

/* Maps a file or fresh pages anew, at the same addresses: the next access to each page faults. */
bool side_remap(struct trial *t, const struct copy_side *side);

/* Where the workload can write the byte that strategies see at `at`. */
char *side_writable(const struct copy_side *side, char *at);

/* The expected contents of the side are declared range by range: the seeded bytes from `position`
 * on, or guards that no copy may touch. Both return the range's end. */
void side_forget(struct copy_side *side);
char *side_holds(struct copy_side *side, char *at, uint64_t position, size_t bytes);
char *side_guards(struct copy_side *side, char *at, size_t bytes);

/* Drops a side in host memory from the CPU's caches, by the next cpu_fence. */
void side_evict(const struct copy_side *side);

/* Adds a side of so many bytes, declared in so many ranges, to a footprint. */
void side_footprint(struct footprint *footprint, const struct copy_side *side, size_t bytes,
                    size_t stretches, size_t payload);
