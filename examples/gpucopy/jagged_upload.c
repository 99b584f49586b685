/* Uploads rows of different lengths, each from its own malloc, into one array on the device. */
#include "check.h"

#include <string.h>

enum { ROWS = 2000, LONGEST = 300 };

int main(void)
{
    static int *rows[ROWS], copied[ROWS * LONGEST];
    static size_t starts[ROWS + 1];
    for (size_t row = 0; row < ROWS; row++) {
        const size_t length = 1 + row * 37 % LONGEST;
        CHECK((rows[row] = malloc(length * sizeof(int))) ? cudaSuccess : cudaErrorMemoryAllocation);
        for (size_t i = 0; i < length; i++)
            rows[row][i] = (int)(row + i);
        starts[row + 1] = starts[row] + length;
    }

    struct gpucopy *copier;
    int *values;
    CHECK(gpucopy_create(&copier, NULL));
    CHECK(cudaMalloc((void **)&values, starts[ROWS] * sizeof(int)));

    /* Instead of a loop over cudaMemcpyAsync. */
    static struct gpucopy_piece pieces[ROWS];
    for (size_t row = 0; row < ROWS; row++)
        pieces[row] =
            (struct gpucopy_piece){.to = values + starts[row],
                                   .from = rows[row],
                                   .bytes = (starts[row + 1] - starts[row]) * sizeof(int)};
    const struct gpucopy_route route = {.to = GPUCOPY_DEVICE, .from = GPUCOPY_PAGEABLE};
    if (gpucopy_pieces(copier, route, pieces, ROWS, NULL) != cudaSuccess) {
        fprintf(stderr, "gpucopy: %s\n", gpucopy_explain(copier));
        return 1;
    }

    CHECK(cudaMemcpy(copied, values, starts[ROWS] * sizeof(int), cudaMemcpyDeviceToHost));
    size_t right = 0;
    for (size_t row = 0; row < ROWS; row++) {
        right += memcmp(copied + starts[row], rows[row], pieces[row].bytes) == 0;
        free(rows[row]);
    }
    printf("%zu of %d rows arrived\n", right, ROWS);
    CHECK(gpucopy_destroy(copier));
    CHECK(cudaFree(values));
    return right != ROWS;
}
