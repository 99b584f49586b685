#include "compare/notes.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/stored.h"

void notes_add(struct comparison *comparison, char *note)
{
    comparison->notes =
        memory_extend(comparison->notes, comparison->note_count, sizeof *comparison->notes);
    comparison->notes[comparison->note_count++] = note;
}

static void note_doubts(struct comparison *comparison)
{
    static const char *const causes[DOUBT_COUNT] = {
        [DOUBT_DOUBLED] =
            "took at least twice as long as before, which never passes, however noisy the row. To "
            "accept the slowdown, remove the older baselines or raise the threshold.",
        [DOUBT_MACHINE] =
            "slowed together with other rows that are limited by the CPU or PCIe, so the machine "
            "may have been busy. Run it again, or pass --absolute to count this as a regression.",
        [DOUBT_ROUNDS] =
            "slowed by more than the threshold, but there are too few rounds to rule out noise. "
            "Set \"rounds\" in the config (14, for example) and measure the baselines again too.",
        [DOUBT_PAIR] =
            "ended too close to the threshold to decide. Measure again with the same --threshold "
            "as here, and raise max_time in the config (or rounds, if it is set).",
        [DOUBT_UNCOUNTED] =
            "could not be checked for memory growth. Memory use cannot be measured if another "
            "process allocates on the GPU, or if a strategy keeps memory after its teardown."};
    size_t counts[DOUBT_COUNT] = {0};
    FOR_EACH (row, comparison->rows, comparison->row_count)
        counts[row->doubt]++;
    for (size_t doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++) {
        const char *noun = doubt == DOUBT_PAIR ? "pair" : "row";
        if (counts[doubt])
            notes_add(comparison, text_format("%s %s", units_count_of(counts[doubt], noun).text,
                                              causes[doubt]));
    }
}

static void note_pairs(struct comparison *comparison)
{
    if (comparison->paired && comparison->run_set->run_count > 1)
        notes_add(comparison,
                  text_copy("A row that was measured with --against is compared with its older "
                            "build and with the baselines, and the worse outcome is shown."));
}

static void note_offsets(struct comparison *comparison)
{
    bool any = false;
    FOR_EACH (row, comparison->rows, comparison->row_count)
        any |= !isnan(row->ratio.median) &&
               row->track->entries[row->track->entry_count - 1].summary.offset_us > 0;
    if (any)
        notes_add(comparison, text_copy(ROW_SUMMARY_OFFSET_NOTE));
}

static void note_repeats(struct comparison *comparison)
{
    const struct run_set *run_set = comparison->run_set;
    for (size_t i = 0; i + 1 < run_set->run_count; i++)
        if (stored_is_repeat(run_set, i))
            notes_add(comparison, text_format("%s is the new run itself, and is left out.",
                                              run_set->runs[i].name));
}

static void note_shared_code(struct comparison *comparison)
{
    const struct run_set *run_set = comparison->run_set;
    const char *files =
        result_text(&run_set->runs[run_set->run_count - 1].result, "shared_by_plugins");
    if (comparison->paired && files && *files)
        notes_add(comparison,
                  text_format("Both builds share code that is not compared: %s.", files));
}

static void note_idle_globs(struct comparison *comparison, const struct thresholds *thresholds)
{
    const struct run_set *run_set = comparison->run_set;
    const cJSON *rule;
    cJSON_ArrayForEach (rule, thresholds->by_glob) {
        bool matches = false;
        for (size_t i = 0; !matches && i < run_set->track_count; i++)
            matches = thresholds_glob_matches(rule->string, run_set->tracks[i]->id);
        if (!matches)
            notes_add(comparison,
                      text_format("The threshold for \"%s\" matches no row.", rule->string));
    }
}

void notes_explain(struct comparison *comparison, const struct thresholds *thresholds)
{
    note_doubts(comparison);
    note_pairs(comparison);
    note_offsets(comparison);
    note_repeats(comparison);
    note_shared_code(comparison);
    note_idle_globs(comparison, thresholds);
}
