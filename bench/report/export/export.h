/* A result in the formats of other tools. */
#pragma once

#include "record/result.h"

/* Fails, before it writes anything, if the format cannot hold the result. */
typedef bool exporter(FILE *stream, const struct result *result, struct error *error);

/* A line for every row, with a column for each parameter, series and counter. */
exporter export_csv;

/* Google Benchmark, github-action-benchmark and Bencher get rank_by of each row that ran. Names
 * from an emulated or a smoke run begin with "emulated/" or "smoke/", since those tools have no
 * other way to keep such times apart from real ones. */
exporter export_gbench, export_github, export_bencher;
