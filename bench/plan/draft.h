/* A plan while it is being built, and the steps that plan_make takes it through, in order. */
#pragma once

#include "plan/config.h"

struct draft_case {
    struct plan_case planned; /* a step leaves a case out by clearing its strategies */
    const struct entry *entry;
    const struct grid *grid; /* null once the values are no longer the grid's */
    size_t siblings;         /* how many cases the grid gave */
    uint32_t named;          /* bit i is set if parameter i is in the id */
    int64_t *own_list;       /* a list that --smoke has cut */
};

struct plan_storage {
    struct config config;
    struct draft_case *cases;
    size_t case_count;
};

PRINTF_LIKE(2) void draft_note(struct plan *plan, const char *format, ...);

/* A plug-in that the configs leave out of a suite altogether joins all its benchmarks. */
void draft_join_plugins(struct config *config, const struct suite *const *suites);

/* Drops "traced" from each benchmark whose parameters do not match the fingerprint in it. */
void draft_check_traced(struct plan *plan);

/* Applies every --set. */
bool draft_override(struct plan *plan, const char *const *sets, struct error *error);

/* Expands the grids into cases, without the cases that a suite excludes. */
bool draft_expand(struct plan *plan, struct error *error);

/* Refuses two cases with one id, but merges those that only the command line made equal. */
bool draft_deduplicate(struct plan *plan, struct error *error);

/* Applies --only and --skip. */
bool draft_select(struct plan *plan, const struct plan_request *request, struct error *error);

/* Keeps one small case of each benchmark. */
bool draft_smoke(struct plan *plan, struct error *error);

/* The config that gives the cases again. */
cJSON *draft_config(const struct plan_storage *storage);

/* Adds the other build of each strategy that has one, or of every strategy if the kernel has. */
void draft_add_bases(struct plan_case *planned);

/* Gives the case its id. `list_text` is the list's text if that is already known, so that it is not
 * hashed again; or null. */
void draft_name(struct draft_case *draft, const char *list_text);

/* A bit for each parameter that the case names and its kernel has no use for. Ids omit those. */
uint32_t draft_unused(const struct draft_case *draft);

/* Frees the cases that were left out, and closes the gaps. */
void draft_compact(struct plan_storage *storage);
