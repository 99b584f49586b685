/* Buffers, and the order in which they come and go. Pure functions. */
#pragma once

#include "plan/suite.h"

enum { BUFFER_ALIGNMENT = 256 };

struct buffer {
    size_t bytes, stream;
    char *address; /* stays after the buffer is given back, for the check */
    void *note;    /* the allocator's own, while it is held */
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
    size_t peak_bytes, peak_step, stream_count;
};

/* From the suite's values: a `replay` list, or else `sizes`, or else `count` buffers of `size`.
 * Whatever is alive at the end is then given back in order. */
void lifetimes_make(struct lifetimes *life, const struct value *values);
void lifetimes_free(struct lifetimes *life);

/* Gives each buffer an aligned offset in one block, reusing the room of those that have gone
 * on its own stream. Returns the block's size. */
size_t lifetimes_plan(const struct lifetimes *life, size_t *offsets);

/* Orders two buffers by address. Those that overlap compare as equal. */
int lifetimes_compare_ranges(const void *a, const void *b);

/* Finds two buffers whose addresses overlap while both are alive. */
bool lifetimes_find_overlap(const struct lifetimes *life, size_t *first, size_t *second);
