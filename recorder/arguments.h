/* What a recorded call's arguments say: its addresses, sizes, kinds of memory and stream. */
#pragma once

#include "recorder/cupti.h"
#include "recorder/functions.h"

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
