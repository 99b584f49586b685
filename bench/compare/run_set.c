#include "compare/run_set.h"

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <search.h>
#include <stdlib.h>

static int by_id(const void *a, const void *b)
{
    return strcmp(((const struct track *)a)->id, ((const struct track *)b)->id);
}

static struct track *track_of(struct run_set *run_set, const struct result_case *c,
                              const struct row *row)
{
    struct track *track = memory_new(1, sizeof *track);
    track->id = row_id(c, row);
    struct track **found = memory_require(tsearch(track, &run_set->tracks_by_id, by_id));
    if (*found == track) {
        run_set->tracks =
            memory_extend(run_set->tracks, run_set->track_count, sizeof *run_set->tracks);
        run_set->tracks[run_set->track_count++] = track;
    } else {
        free(track->id);
        free(track);
    }
    return *found;
}

static cJSON *definition_of(const struct result_case *c)
{
    cJSON *definition = memory_require(cJSON_CreateObject());
    cJSON_AddStringToObject(definition, "suite", c->suite);
    cJSON_AddStringToObject(definition, "rank_by", c->rank_by);
    for (size_t i = 0; i < c->param_count; i++) {
        const struct setting *param = &c->params[i];
        char *value = param->text ? text_copy(param->text) : text_format("%.17g", param->number);
        if (!json_member(definition, param->name))
            cJSON_AddStringToObject(definition, param->name, value);
        free(value);
    }
    return definition;
}

/* A case is nearly always defined as in the run before, and then the two share one definition. */
static const cJSON *define(struct run_set *run_set, const struct result_case *c,
                           const struct track *track)
{
    cJSON *definition = definition_of(c);
    const cJSON *last = track->entries ? track->entries[track->entry_count - 1].definition : NULL;
    if (cJSON_Compare(definition, last, true)) {
        cJSON_Delete(definition);
        return last;
    }
    if (!run_set->definitions)
        run_set->definitions = memory_require(cJSON_CreateArray());
    cJSON_AddItemToArray(run_set->definitions, definition);
    return definition;
}

const struct track *run_set_track(const struct run_set *run_set, const char *id)
{
    struct track *const *found = tfind(&(struct track){(char *)id}, &run_set->tracks_by_id, by_id);
    return found ? *found : NULL;
}

const struct track_entry *run_set_last_entry(const struct run_set *run_set,
                                             const struct track *track)
{
    const struct track_entry *entry = track ? &track->entries[track->entry_count - 1] : NULL;
    return entry && entry->run + 1 == run_set->run_count ? entry : NULL;
}

static uint64_t mix(uint64_t fingerprint, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return random_at(fingerprint, bits);
}

void run_set_add(struct run_set *run_set, const struct result *result, const char *name)
{
    uint64_t fingerprint = mix(0, result_seconds(result));
    for (size_t i = 0; i < result->case_count; i++) {
        const struct result_case *c = &result->cases[i];
        const cJSON *definition = NULL;
        for (size_t r = 0; r < c->row_count; r++) {
            struct track *track = track_of(run_set, c, &c->rows[r]);
            definition = definition ? definition : define(run_set, c, track);
            track->entries =
                memory_extend(track->entries, track->entry_count, sizeof *track->entries);
            const struct row_summary summary = row_summary_of(c, &c->rows[r]);
            track->entries[track->entry_count++] =
                (struct track_entry){run_set->run_count, i, definition, summary};
            fingerprint = mix(mix(fingerprint, summary.us), summary.mean_us);
        }
    }
    run_set->runs = memory_extend(run_set->runs, run_set->run_count, sizeof *run_set->runs);
    const size_t position = run_set->run_count++;
    run_set->runs[position] = (struct stored_run){
        text_copy(name),
        {result->complete, memory_require(cJSON_Duplicate(result->environment, true))},
        position,
        fingerprint};
}

/* Parsing is nearly all of the work, so a few threads share it. Each holds one file at a time. */
bool run_set_read(struct run_set *run_set, const char *const *paths, size_t count,
                  struct error *error)
{
    bool all_read = true;
#pragma omp parallel for ordered schedule(dynamic) num_threads(4) if (count > 16)
    for (size_t i = 0; i < count; i++) {
        struct result result;
        struct error cause;
        const bool read = result_read(&result, paths[i], &cause);
#pragma omp ordered
        {
            if (read)
                run_set_add(run_set, &result, file_name(paths[i]));
            else if (all_read)
                *error = cause;
            all_read = all_read && read;
        }
        result_free(&result);
    }
    return all_read;
}

struct dated_run {
    double seconds;
    size_t index;
    struct stored_run run;
};

static int by_date(const void *a, const void *b)
{
    const struct dated_run *x = a, *y = b;
    if (x->seconds != y->seconds)
        return x->seconds < y->seconds ? -1 : 1;
    return (x->run.position > y->run.position) - (x->run.position < y->run.position);
}

static int by_run(const void *a, const void *b)
{
    const struct track_entry *x = a, *y = b;
    return (x->run > y->run) - (x->run < y->run);
}

void run_set_sort(struct run_set *run_set, bool keep_last)
{
    struct dated_run *dated = memory_new(run_set->run_count, sizeof *dated);
    size_t *new_index = memory_new(run_set->run_count, sizeof *new_index);
    for (size_t i = 0; i < run_set->run_count; i++) {
        const struct stored_run *run = &run_set->runs[i];
        const bool stays_last = keep_last && run->position + 1 == run_set->run_count;
        dated[i] =
            (struct dated_run){stays_last ? INFINITY : result_seconds(&run->result), i, *run};
    }
    qsort(dated, run_set->run_count, sizeof *dated, by_date);
    for (size_t i = 0; i < run_set->run_count; i++) {
        run_set->runs[i] = dated[i].run;
        new_index[dated[i].index] = i;
    }
    for (size_t t = 0; t < run_set->track_count; t++) {
        struct track *track = run_set->tracks[t];
        for (size_t i = 0; i < track->entry_count; i++)
            track->entries[i].run = new_index[track->entries[i].run];
        qsort(track->entries, track->entry_count, sizeof *track->entries, by_run);
    }
    free(dated);
    free(new_index);
}

static bool is_among(const struct stored_run *run, const struct stored_run *runs, size_t count)
{
    FOR_EACH (other, runs, count)
        if (other->fingerprint == run->fingerprint &&
            cJSON_Compare(other->result.environment, run->result.environment, true))
            return true;
    return false;
}

size_t run_set_drop_copies(struct run_set *run_set)
{
    const size_t count = run_set->run_count;
    size_t *new_index = memory_new(count, sizeof *new_index);
    run_set->run_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct stored_run run = run_set->runs[i];
        if (is_among(&run, run_set->runs, run_set->run_count)) {
            new_index[i] = SIZE_MAX;
            free(run.name);
            result_free(&run.result);
        } else {
            run.position = new_index[i] = run_set->run_count++;
            run_set->runs[run.position] = run;
        }
    }
    for (size_t t = 0; t < run_set->track_count; t++) {
        struct track *track = run_set->tracks[t];
        size_t kept = 0;
        for (size_t i = 0; i < track->entry_count; i++) {
            struct track_entry entry = track->entries[i];
            entry.run = new_index[entry.run];
            if (entry.run == SIZE_MAX)
                free(entry.summary.reason);
            else
                track->entries[kept++] = entry;
        }
        track->entry_count = kept;
    }
    free(new_index);
    return count - run_set->run_count;
}

static void track_free(void *pointer)
{
    struct track *track = pointer;
    for (size_t i = 0; i < track->entry_count; i++)
        free(track->entries[i].summary.reason);
    free(track->entries);
    free(track->id);
    free(track);
}

void run_set_free(struct run_set *run_set)
{
    for (size_t i = 0; i < run_set->run_count; i++) {
        free(run_set->runs[i].name);
        result_free(&run_set->runs[i].result);
    }
    tdestroy(run_set->tracks_by_id, track_free);
    cJSON_Delete(run_set->definitions);
    free(run_set->tracks);
    free(run_set->runs);
    *run_set = (struct run_set){0};
}

char *entry_difference(const struct track_entry *before, const struct track_entry *after)
{
    if (before->definition == after->definition)
        return NULL;
    char *difference = NULL;
    const cJSON *old;
    cJSON_ArrayForEach (old, before->definition) {
        const char *now = cJSON_GetStringValue(json_member(after->definition, old->string));
        if (now && !text_equal(now, old->valuestring))
            text_append(&difference, "%s%s was %s and is %s", difference ? ", " : "", old->string,
                        old->valuestring, now);
    }
    return difference;
}
