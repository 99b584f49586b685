/* Buffers, and the order in which they come and go. Pure functions. */
#pragma once

#include "plan/suite.h"

enum { BUFFER_ALIGNMENT = 256 };

struct buffer {
    size_t bytes;
    char *address; /* stays after the buffer is given back, for the check */
    bool held;
};

struct step {
    size_t buffer;
    bool takes;
};

struct lifetimes {
    struct buffer *buffers;
    size_t count;
    struct step *steps; /* 2 * count: every buffer is taken once and given back once */
    size_t peak_bytes, peak_step;
};

/* From a `replay` list, or else from `sizes`, or else `count` buffers of `size`. Whatever is alive
 * at the end is then given back in order. */
void lifetimes_make(struct lifetimes *life, const struct value *count, const struct value *size,
                    const struct value *sizes, const struct value *replay);
void lifetimes_free(struct lifetimes *life);

/* Gives each buffer an aligned offset in one block, reusing the room of those that have gone.
 * Returns the block's size. */
size_t lifetimes_plan(const struct lifetimes *life, size_t *offsets);

/* Finds two buffers whose addresses overlap while both are alive. */
bool lifetimes_find_overlap(const struct lifetimes *life, size_t *first, size_t *second);
