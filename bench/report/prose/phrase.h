/* The words for a result's parts, the same in tables, sentences and figures. What is returned as
 * `char *` is the caller's to free. */
#pragma once

#include "analysis/crossover.h"
#include "base/units.h"

/* "4 KiB", "1,000" or "pinned"; "-" for null. */
char *phrase_value(const struct setting *setting);

/* The axis by its parameters, "width x height", and the case's place on it, "33 x 1,024". */
char *phrase_axis(const struct axis *axis);
char *phrase_level(const struct axis *axis, const struct result_case *c);

/* The axis in words: "number of buffers". */
char *phrase_axis_title(const struct sweep *sweep, size_t axis);

/* The case's swept parameters but for those of two axes, which may be NO_AXIS:
 * "size=4 KiB, from=pinned". */
char *phrase_place(const struct sweep *sweep, const struct result_case *c, size_t but,
                   size_t and_but);

/* What all cases share: "size=4 KiB, to=device". Defaults are given only with `all`. */
char *phrase_settings(const struct sweep *sweep, bool all);

/* "between 4 and 8 pieces". */
char *phrase_bracket(const struct sweep *sweep, const struct crossover *crossover);

/* What the case is ranked on: "time", "kernel time". */
char *phrase_clock(const struct result_case *c);
char *phrase_metric(const char *metric);

/* The same set against another run: "time relative to before". */
char *phrase_ratio(const struct result_case *c, const char *label);

/* The GPU's name, or what stands in for one. */
const char *phrase_gpu(const struct result *result);

/* For a figure: the same with a word on a smoke run, and " (driver 580.95, CUDA 13.0)" or "". */
char *phrase_device(const struct result *result);
char *phrase_software(const struct result *result);

/* The config's title, or null. */
const char *phrase_title(const struct result *result);

/* The "title" or "description" that the config gives the benchmark, or null. */
const char *phrase_benchmark(const struct result *result, const char *benchmark, const char *key);

/* What goes in front of item `index` of `count` in "a, b and c". */
const char *phrase_joint(size_t index, size_t count);

/* "`a`, `b` and `c`": all the names, or those at the places that the group holds. */
char *phrase_names(const char *const *names, size_t count);
char *phrase_group(struct names names, const struct group *group);

/* "`a` wins" or "`a` and `b` tie". */
char *phrase_winners(struct winners winners);

/* "91.0x", "73%" for a fraction of 0.73, and "±1.7%" for an interval. Empty where unknown. */
struct label phrase_factor(double factor);

/* "1 iteration" or "1,200 iterations". */
struct label phrase_iterations(double count);
struct label phrase_share(double share);
struct label phrase_spread(struct estimate estimate);

/* Ratios are taken round by round. This says whether one is so far from the ratio of the two
 * medians that a reader must be told. Then the two labels below it carry the mark. */
bool phrase_needs_pairing(const struct result_case *c, const struct row *row,
                          const struct row *other);
#define PHRASE_PAIRED_MARK "†"
#define PHRASE_PAIRED_NOTE                                                                         \
    PHRASE_PAIRED_MARK                                                                             \
    " Compared round by round while both ran, so it differs from the ratio of the medians."

/* How `row` does against `other`: "91.0x" or "77.5x slower". */
struct label phrase_speedup(const struct result_case *c, const struct row *row,
                            const struct row *other);
struct label phrase_share_of_ceiling(const struct result_case *c, const struct row *row);
