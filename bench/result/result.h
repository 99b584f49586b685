/* A run's result, in memory and as a file. A result owns all that it points to, and every array in
 * it grows with memory_extend. A figure that is not known is NaN here and null in the file. */
#pragma once

#include "base/error.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>

#define RESULT_FORMAT "gpubench-result"
enum { RESULT_VERSION = 1 };

/* Names within a case are looked up one by one, which is fast only while they are few. */
enum { RESULT_MOST_NAMES = 1024 };

/* A median, and bounds that hold it with 95% confidence. */
struct estimate {
    double median, low, high;
};
#define ESTIMATE_UNKNOWN ((struct estimate){NAN, NAN, NAN})

/* One metric or phase of one row, in microseconds. */
struct series {
    char *name; /* time, event, submit, first, setup, teardown, stall, cpu, or a phase */
    struct estimate us;
    double
        *rounds; /* one median per round; an index means the same round in every row of the case */
    size_t round_count;
};

/* Whether the series is a difference of times, which may be negative. */
bool series_is_signed(const char *name);

struct count {
    char *name;
    double value;
};

/* The counter that a case can be ranked by, and that the gates judge beside time. */
#define COUNTER_RESERVED "reserved_bytes"

/* What one iteration of a row moves, where that may differ from its case's `bytes`. */
#define COUNTER_BYTES "bytes"

enum row_status { ROW_OK, ROW_SKIPPED, ROW_FAILED };
extern const char *const row_status_names[]; /* as in the file; ends with null */

/* One strategy in one case. Its id is the case's, a slash, and its name. */
struct row {
    char *name;
    enum row_status status;
    char *reason; /* why it was skipped or failed; such a row has no series */
    bool verified;
    bool outpaced; /* so far behind that it stopped early */
    char *summary; /* what a plug-in says of it, or null */
    struct series *series;
    size_t series_count;
    struct count *counters;
    size_t counter_count;
};

enum setting_unit { UNIT_TEXT, UNIT_COUNT, UNIT_BYTES, UNIT_US, UNIT_PERCENT };
extern const char *const setting_unit_names[]; /* as in the file; ends with null */

/* One parameter of one case. */
struct setting {
    char *name;
    enum setting_unit unit;
    double number; /* unless the unit is UNIT_TEXT */
    char *text;    /* only if it is: a word, or a list's length and hash */
};

/* Fastest first; several are a tie. None are named where the run cannot support a verdict. */
struct winners {
    char **names;
    size_t count;
};

struct verdict {
    char *baseline;          /* null if no strategy ran */
    struct winners repeated; /* on rank_by, or on memory */
    struct estimate speedup; /* of the first of those over the baseline */
    struct winners once;     /* on setup + first + teardown */
    struct winners gentle;   /* on stall, of those that are nearly the fastest */
    bool precise;            /* the rows that could still win reached the precision asked for */
    char *note;              /* what a reader of the verdict must know, or null */
};

struct result_case {
    char *id, *benchmark, *suite, *rank_by;
    bool by_memory; /* it is ranked by COUNTER_RESERVED, and `rank_by` is "time" */

    /* If `rank_by` times kernels alone, the phase that puts their input on the device, and else
     * null. In a row without that phase, the kernels read their input across PCIe. */
    char *input_phase;

    struct setting *params;
    size_t param_count;
    double bytes;        /* what one iteration moves; for `alloc`, what it asks for */
    struct row *ceiling; /* or null */
    struct row *rows;
    size_t row_count;
    struct verdict verdict;
};

struct result {
    bool complete;

    /* Any member may be missing or null, but for the first three.
     *   text:    gpu, date (UTC, ISO 8601), gpubench, compute_capability, driver, cuda_driver,
     *            cuda_runtime, pcie ("5 x16"), cpu, os, command (repeats the run),
     *            pageable_access, memory_policy, cpus
     *   boolean: emulated, smoke, no_managed, concurrent_managed, integrated, mig
     *   number:  device, seed, gpu_memory_bytes, cpu_threads, numa_node, other_processes,
     *            sm_mhz_min, sm_mhz_max, memory_mhz, elapsed_s
     *   list:    throttling (causes seen, as text)
     *            plugins (objects: path, sha256, base)
     *   object:  labels, variables (text by name) */
    cJSON *environment;
    cJSON *config;
    cJSON *findings; /* what analysis found along the sweeps, for other programs; may be null */
    struct result_case *cases;
    size_t case_count;
};

/* Null, or NaN, where there is none of that name. `row` may be null. */
const struct row *case_row(const struct result_case *c, const char *name);
const struct setting *case_param(const struct result_case *c, const char *name);
const struct series *row_series(const struct row *row, const char *name);
double row_median(const struct row *row, const char *name);
double row_counter(const struct row *row, const char *name);
const char *result_text(const struct result *result, const char *environment_key);
double result_number(const struct result *result, const char *environment_key);
bool result_flag(const struct result *result, const char *environment_key);
const char *result_label(const struct result *result, const char *name);

/* What the case is ranked by, as configs and files say it. */
const char *case_ranking(const struct result_case *c);
void case_set_ranking(struct result_case *c, const char *rank_by);

/* "an emulated run" or "a smoke run" if its times are no measure of a GPU, and otherwise null. */
const char *result_unreal_kind(const struct result *result);

/* The run's date in seconds since 1970; NaN if it is no date. */
double result_seconds(const struct result *result);

/* For the caller to free. */
char *row_id(const struct result_case *c, const struct row *row);

/* Adds a round to the series of that name, which is made if need be. Its estimate is left alone. */
void row_add_round(struct row *row, const char *name, double us);
void row_set_counter(struct row *row, const char *name, double value);

/* Marks the row skipped or failed, and drops its figures. */
void row_reject(struct row *row, enum row_status status, const char *reason);

/* Adds to the verdict's note. */
PRINTF_LIKE(2) void case_add_note(struct result_case *c, const char *format, ...);

void winners_add(struct winners *winners, const char *name);

void winners_free(struct winners *winners);
void row_free(struct row *row);
void case_free(struct result_case *c);
void result_free(struct result *result);

/* Refuses a truncated, foreign or newer file, naming it and the cause. Then nothing is left to
 * free. In what is read, ids and names differ, members have the types given above, a row that ran
 * has a `time`, every series has a median and a round, only a stall is negative, and a verdict
 * names only rows that ran. Any other series may be absent, `rank_by` too, and a time may be 0. */
bool result_read(struct result *result, const char *path, struct error *error);

/* The same for the bytes of that file, with a NUL after them. It frees them. */
#define RESULT_MOST_BYTES ((size_t)2 << 30)
bool result_parse(struct result *result, char *text, size_t length, const char *path,
                  struct error *error);

/* Replaces the file whole or not at all. */
bool result_write(const struct result *result, const char *path, struct error *error);

/* One case as it stands in the file. The first text is the caller's to free, and the second is
 * overwritten. On failure nothing is left to free. */
char *case_to_text(const struct result_case *c);
bool case_from_text(struct result_case *c, char *text, struct error *error);
