/* What the events, blocks, segments and frames of PyTorch's memory snapshot mean for a trace. */
#pragma once

#include "trace/trace.h"

/* A pickled value is kept only as what it means in a snapshot. */
enum meaning {
    /* Texts, in the order of snapshot.c's `words`. First the keys whose value is a number, */
    ADDR_KEY,
    ADDRESS_KEY,
    SIZE_KEY,
    REQUESTED_KEY,
    TOTAL_KEY,
    DEVICE_KEY,
    DEVICE_FREE_KEY,
    STREAM_KEY,
    TIME_KEY,
    LINE_KEY,
    NUMBER_KEYS,
    /* then those with a text or a stack, */
    ACTION_KEY = NUMBER_KEYS,
    STATE_KEY,
    FILE_KEY,
    NAME_KEY,
    FRAMES_KEY,
    KEYS,
    /* and the rest. */
    TRACES_KEY = KEYS,
    SEGMENTS_KEY,
    BLOCKS_KEY,
    ALLOC,
    FREE,
    SEGMENT_ALLOC,
    SEGMENT_MAP,
    SEGMENT_FREE,
    SEGMENT_UNMAP,
    OUT_OF_MEMORY,
    ALIVE,
    WORDS,

    NOTHING = WORDS,
    TEXT,
    NUMBER,
    DICT,
    RECALLED_DICT,
    LIST, /* of frames, if it holds any */
    SEGMENTS,
    BLOCKS,
    TRACES,
    EVENTS, /* the list of one GPU */
};

/* What the memo keeps of a value. `id` is a text, the frame of a dict, or the stack of a list. */
struct memo {
    uint32_t meaning, id;
};

struct value {
    struct memo is;
    size_t memo_index; /* plus one: a dict or list is remembered before it is filled */
    double number; /* also how many lists TRACES holds so far, and the GPU whose EVENTS these are */
    double numbers[NUMBER_KEYS];            /* of a dict */
    struct memo others[KEYS - NUMBER_KEYS]; /* of a dict */
};

/* What a GPU's allocator holds. */
struct usage {
    double reserved_bytes, allocated_bytes;
};

/* Start from {trace}. */
struct snapshot_content {
    struct trace *trace;
    double latest_us;    /* to be zeroed where a GPU's list of events starts */
    double block_offset; /* likewise, for a segment's list of blocks */
    struct usage at_end[TRACE_MAX_DEVICES];
    struct usage since_failure; /* the change, on the GPU that ran out of memory */
};

bool snapshot_take_event(struct snapshot_content *content, const struct value *event, double device,
                         struct error *error);
bool snapshot_take_block(struct snapshot_content *content, const struct value *block,
                         double segment_address, double device, struct error *error);
void snapshot_take_segment(struct snapshot_content *content, const struct value *segment);

/* The frame that a dict describes, or 0. */
uint32_t snapshot_frame(struct stacks *stacks, const struct value *dict);

/* Once all are taken. */
void snapshot_finish(struct snapshot_content *content);
