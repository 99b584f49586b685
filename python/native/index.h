/* One side of gpucopy.copy_rows: a pool, and which of its rows take part. */
#pragma once

#include "call.h"

struct side {
    struct reader reader, index_reader;
    PyObject *pool_object, *index_object;
    struct array pool;
    struct array given; /* the index, if it is an array; else it has no `data` */
    struct gpucopy_index index;
    int64_t *checked; /* a host list's own copy, which no other thread can change */
    int64_t count;
};

/* Reads all but the values of an index array on the host. The pool has been read. */
bool index_read(struct call *call, struct side *side);

/* Reads those, once the call's stream is known. */
bool index_read_values(struct call *call, struct side *side);
