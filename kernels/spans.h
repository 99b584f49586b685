/* Writes and checks seeded bytes, with the same code on the host and on the device. */
#pragma once

#include "base/random.h"
#include "kernels/api.h"

#include <string.h>

/* Memory that holds a stretch of the seeded sequence of bytes. */
struct span {
    unsigned char *address;
    uint64_t position; /* of its first byte in the sequence */
    size_t bytes;
};

/* Positions from here up are guards, which poison leaves as they must stay. */
#define SPAN_GUARDS (UINT64_C(1) << 62)
#define SPAN_ZEROS (3 * SPAN_GUARDS) /* and from here up they are all zeros */
#define SPAN_INTACT UINT64_MAX

/* Poison is the complement of the right byte, so that no unwritten byte can pass by chance. */
enum span_task { SPAN_WRITE, SPAN_POISON, SPAN_CHECK };

/* Does the task to every `step`-th 8-byte word of the span, from the `first`. Returns the position
 * of the first wrong byte, or SPAN_INTACT. */
HOST_AND_DEVICE static inline uint64_t span_visit(struct span span, enum span_task task,
                                                  uint64_t seed, unsigned first, unsigned step)
{
    const uint64_t end = span.position + span.bytes;
    const uint64_t flip = task == SPAN_POISON && span.position < SPAN_GUARDS ? UINT64_MAX : 0;
    for (uint64_t word = span.position / 8 + first; word * 8 < end; word += step) {
        const uint64_t bits = span.position < SPAN_ZEROS ? random_at(seed, word) ^ flip : 0;
        const uint64_t low = word * 8 > span.position ? word * 8 : span.position;
        const uint64_t high = word * 8 + 8 < end ? word * 8 + 8 : end;
        unsigned char *bytes = span.address + (low - span.position);
        if (high - low == 8) {
            uint64_t found;
            if (task != SPAN_CHECK) {
                memcpy(bytes, &bits, 8);
                continue;
            }
            memcpy(&found, bytes, 8);
            if (found == bits)
                continue;
        }
        for (uint64_t at = low; at < high; at++, bytes++) {
            const unsigned char right = (unsigned char)(bits >> at % 8 * 8);
            if (task != SPAN_CHECK)
                *bytes = right;
            else if (*bytes != right)
                return at;
        }
    }
    return SPAN_INTACT;
}

/* Lowers `*first_wrong`, in device memory like the spans, to the least wrong position. */
LAUNCHER launch_spans(const struct span *spans, size_t count, enum span_task task, uint64_t seed,
                      unsigned long long *first_wrong, cudaStream_t stream);
