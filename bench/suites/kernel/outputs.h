/* Judging a kernel's outputs. An `index` counts among all the arrays, the inputs first. Each
 * function that takes a trial fails it with the reason. */
#pragma once

#include "base/units.h"
#include "suites/kernel/operands.h"

/* As the kernel's source has it: "out[0]". */
struct label outputs_name(const struct operands *operands, size_t index);

/* Whether any tolerance has numbers to apply to. */
bool outputs_can_be_compared(struct trial *t, const struct operands *operands);

/* Whether the authority writes as much of the output as it must. `again` is what it gave with the
 * poison's bits inverted, and gets the usual poison where it is unwritten. Sets `leaves_bytes`. */
bool outputs_are_written(struct trial *t, struct operands *operands, size_t index,
                         unsigned char *again);

/* After that: whether the authority gave the same output both times. */
bool outputs_are_repeated(struct trial *t, const struct operands *operands, size_t index,
                          const char *again);

/* Whether a strategy's flat output, on the host, is right. */
bool outputs_are_right(struct trial *t, const struct operands *operands, size_t index,
                       const char *found);
