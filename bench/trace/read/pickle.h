/* A Python pickle as a stream of plain data. An opcode that would import or call anything is
 * refused, and nothing here could carry one out. */
#pragma once

#include "trace/read/source.h"

#include <stdint.h>

enum pickle_verb {
    PICKLE_STOP,
    PICKLE_MARK,
    PICKLE_NUMBER, /* pushes `number` */
    PICKLE_TEXT,   /* pushes the pickle's `text` */
    PICKLE_OTHER,  /* pushes some other value, made of `count` values from the stack */
    PICKLE_LIST,   /* pushes an empty one */
    PICKLE_DICT,
    PICKLE_APPEND,    /* moves `count` values into the list or set below them */
    PICKLE_SET_ITEMS, /* moves `count` keys and values into the dict below them */
    PICKLE_REMEMBER,  /* puts the top value in the memo at `index` */
    PICKLE_RECALL,    /* pushes what is there */
};

enum { PICKLE_TO_MARK = -1 }; /* as a count: all that is above the last mark, which goes too */
#define PICKLE_NEXT_INDEX UINT64_MAX /* as an index: the first that is free */

struct pickle_step {
    enum pickle_verb verb;
    int count;
    uint64_t index;
    double number;
};

struct pickle {
    struct source *source;
    size_t offset;   /* of the next byte */
    char text[1024]; /* as much as fits */
};

bool pickle_next(struct pickle *pickle, struct pickle_step *step, struct error *error);
