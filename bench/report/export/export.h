/* Results in the formats of other tools. */
#pragma once

#include "result/result.h"

struct export_file {
    const char *name;
    struct result result;
};

/* Fails, before it writes anything, if the format cannot hold the results. `count` is at least 1.
 */
typedef bool exporter(FILE *stream, const struct export_file *files, size_t count,
                      struct error *error);

/* A line for every row of every file, with a column for each parameter, metric, counter and
 * label. */
exporter export_csv;

/* Google Benchmark, github-action-benchmark and Bencher get rank_by of each row that ran. They know
 * a row by its name alone, so no two files may have the same one. Names from an emulated or a smoke
 * run begin with "emulated/" or "smoke/", to keep such times apart from real ones. */
exporter export_gbench, export_github, export_bencher, export_bencher_v1;
