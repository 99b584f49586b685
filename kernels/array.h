/* Kernels over 1D, 2D and 3D arrays. Each is written once; layouts differ only in how a row is
 * found. */
#pragma once

#include "kernels/api.h"

enum element_type { ELEMENT_F32, ELEMENT_F64, ELEMENT_U8 };
enum array_code { CODE_PLAIN, CODE_COLUMNS, CODE_TUNED };

enum row_finder {
    ROWS_BY_PITCH, /* base + row * pitch */
    ROWS_BY_TABLE, /* table[row] */
    ROWS_BY_CHUNK, /* table[row / chunk_rows] + row % chunk_rows * pitch */
};

/* A 3D array's slices follow each other as further rows. */
struct array_view {
    char *base;
    char *const *table;
    size_t pitch, chunk_rows;
};

struct array_call {
    enum element_type type;
    enum array_code code;
    enum row_finder finder;
    size_t width, height, depth; /* of `a`, in elements */
    bool aligned;                /* every row of every array starts on 16 bytes */
    bool packed; /* rows follow each other without padding, within a chunk at least */
    struct array_view a, b, out;
};

/* out = a + b */
LAUNCHER launch_add(const struct array_call *call, cudaStream_t stream);

/* out = a b, where b and out are one row each */
LAUNCHER launch_matvec(const struct array_call *call, cudaStream_t stream);

/* out = each element of a plus its four neighbours, or six in 3D; at an edge it stands in for them
 */
LAUNCHER launch_stencil(const struct array_call *call, cudaStream_t stream);

/* out = each slice of a, transposed */
LAUNCHER launch_transpose(const struct array_call *call, cudaStream_t stream);

/* Copies rows of `bytes` between two pitches. */
LAUNCHER launch_repitch(struct array_view to, struct array_view from, size_t bytes, size_t rows,
                        cudaStream_t stream);

/* Sets `*disturbed` if any byte after the first `bytes` of a row is not `filler`. */
LAUNCHER launch_check_padding(struct array_view array, size_t bytes, size_t rows,
                              unsigned char filler, int *disturbed, cudaStream_t stream);
