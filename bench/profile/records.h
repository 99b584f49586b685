/* The file that the recorder wrote for one process, with its records sorted out. */
#pragma once

#include "base/error.h"
#include "recorder/format.h"

#include <stddef.h>

/* A text, a module or a stack. */
struct definition {
    uint64_t id;
    const struct record_head *record;
};

struct recorded_call {
    const struct call_record *record;
    uint32_t thread;
    uint32_t first_pieces; /* a batch's first record in `pieces`, which ends with null */
};

struct recorded_range {
    const char *name;
    uint64_t start_ns, end_ns;
    uint32_t thread;
};

struct records {
    void *file;
    size_t file_bytes;
    uint32_t process;
    struct definition *definitions;
    struct recorded_call *calls; /* in an order in which memory is allocated before it is used */
    const struct pieces_record **pieces;
    const struct work_record **work; /* by correlation id */
    struct recorded_range *ranges;   /* those that ended */
    size_t definition_count, call_count, pieces_count, work_count, range_count;
};

/* On failure nothing is left to close. */
bool records_open(struct records *records, const char *path, struct error *error);
void records_close(struct records *records);

/* Null if there is none of that type. */
const struct definition *records_find(const struct records *records, enum record_type type,
                                      uint64_t id);

/* Empty if it is not defined. */
const char *records_text(const struct records *records, uint64_t id);

/* The first of the GPU's records with that correlation id, or null. */
const struct work_record *records_work_of(const struct records *records, uint32_t correlation);
