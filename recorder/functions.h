/* The functions of CUDA that are recorded, and what their arguments say. */
#pragma once

#include "recorder/cupti.h"
#include "recorder/format.h"

/* Beside enum recorded_kind: these are followed, but not recorded. */
enum { BEGINS_CAPTURE = 100, ENDS_CAPTURE };

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows are written in reading order */
struct signature {
    const char *name;
    uint8_t kind;
    const char *arguments; /* a letter for each, as functions.c lists them */
    uint8_t to_memory, from_memory;
};

struct function {
    const struct signature *signature; /* null if it is not recorded */
    bool takes_stream;                 /* after the signature's arguments */
    bool per_thread;                   /* the null stream is the thread's own */
    bool is_flat;                      /* no pointer among its arguments has to be followed */
    bool needs_stack; /* it can be a site: a graph can hold copies, and a kernel cannot */
    char name[40];    /* without the suffixes of version and stream */
};

/* `name` is CUPTI's, such as "cudaMemcpyAsync_ptsz_v7000". */
struct function function_named(const char *name);

struct arguments {
    struct recorded_piece piece;
    struct recorded_shape shape; /* a height of 0 if it has none */
    uint8_t to_memory, from_memory;
    bool is_handle, has_stream;
    CUstream stream;

    /* A batch has either the three lists or `boxes`. */
    size_t batch_count;
    const uint64_t *to_list, *from_list, *bytes_list;
    const void *boxes;
};

/* Unless the function is flat, only for a call that has succeeded: its pointers are then good. */
void function_arguments(const struct function *function, const void *given,
                        struct arguments *arguments);

struct recorded_piece batch_piece(const struct arguments *arguments, size_t index);
