/* A trace's names and call stacks, each kept once and known by a number. 0 is none: the empty text,
 * or the empty stack. Start from {0}. */
#pragma once

#include "trace/numbering.h"

enum frame_kind {
    FRAME_PYTHON,
    FRAME_NATIVE,
    FRAME_OPERATOR, /* a framework's: "aten::item" */
    FRAME_RANGE,    /* marked by the program, with NVTX or record_function */
};

/* Any text may be null or empty, and a line that is not known is 0. */
struct stack_frame {
    enum frame_kind kind;
    const char *function; /* or the name of the operator or range */
    const char *file;
    const char *module; /* the executable or shared object */
    uint32_t line;
};

struct stacks {
    struct numbering texts, frames, nodes;
};

uint32_t stacks_add_text(struct stacks *stacks, const char *text);
const char *stacks_text(const struct stacks *stacks, uint32_t text);

uint32_t stacks_add_frame(struct stacks *stacks, struct stack_frame frame);

/* The frame of PyTorch's operator that a C++ function belongs to, named as its profiler does:
 * "at::_ops::add_Tensor::call" is "aten::add". 0 for any other function. */
uint32_t stacks_add_aten(struct stacks *stacks, const char *function);

struct stack_frame stacks_frame(const struct stacks *stacks, uint32_t frame);

/* The stack that `outer` becomes when it enters the frame. Its number is above that of `outer`. */
uint32_t stacks_push(struct stacks *stacks, uint32_t outer, uint32_t frame);

struct stack_node {
    uint32_t outer, frame;
};
struct stack_node stacks_node(const struct stacks *stacks, uint32_t stack);

void stacks_free(struct stacks *stacks);
