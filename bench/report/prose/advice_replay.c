#include "report/prose/advice_replay.h"

#include "analysis/memory.h"
#include "analysis/sweep.h"
#include "base/text.h"
#include "base/units.h"
#include "report/prose/glossary.h"

/* A smaller saving of memory is not worth a setting. */
static const double least_share = 0.02;

static const char plain_name[] = "torch", expandable_name[] = "torch-expandable";

static bool fits(const struct row *row)
{
    return row->status == ROW_OK || memory_fit_once(row->reason);
}

static bool has_answer(const struct row *row)
{
    return row && (fits(row) || memory_ran_out(row->reason));
}

static const char *setting(void)
{
    return glossary_strategy("alloc", expandable_name)->change.text;
}

static char *say_unmeasured(const struct result *result, const struct row *row)
{
    if (row && row->summary) /* which only a plug-in gives */
        return text_format("no advice, since `%s` did not run.", row->name);
    const char *command = result_text(result, "command");
    return text_format(
        "PyTorch's allocator was not measured. To see what expandable segments would "
        "change, run `gpubench-build-plugin torch` once, and then `%s --plugin torch`.",
        command ? command : "gpubench -c CONFIG");
}

static char *say_ran_out(const struct result_case *c, const struct row *plain,
                         const struct row *expandable)
{
    const struct setting *limit = case_param(c, "limit");
    const struct label needed = units_bytes(c->bytes),
                       room = units_bytes(limit ? limit->number : 0);
    const char *within = limit ? room.text : "this GPU's memory";
    if (fits(expandable))
        return text_format(
            "expandable segments avoid running out of memory in these calls. %s. "
            "Measured within %s, for %s of tensors: `%s` runs out, and `%s` does not.",
            setting(), within, needed.text, plain_name, expandable_name);
    if (fits(plain))
        return text_format(
            "do not use expandable segments: within %s, `%s` runs out of memory, and "
            "`%s` does not.",
            within, expandable_name, plain_name);
    return text_format(
        "expandable segments would not help: within %s, for %s of tensors, both `%s` "
        "and `%s` run out of memory.",
        within, needed.text, plain_name, expandable_name);
}

static char *say_reserved(const struct result_case *c, const struct row *plain,
                          const struct row *expandable)
{
    const double without = memory_reserved(plain), with = memory_reserved(expandable);
    if (isnan(without + with))
        return text_copy("no advice, since memory use could not be measured.");
    char *text = memory_grew(with, without, least_share)
                     ? text_format("expandable segments reserve %s less. %s.",
                                   units_bytes(without - with).text, setting())
                     : text_copy("expandable segments would save little or no memory.");
    text_append(&text,
                " Measured: `%s` reserves %s for %s of tensors, against %s for `%s`. The calls "
                "take %s against %s the first time, and %s against %s once the cache is filled.",
                expandable_name, units_bytes(with).text, units_bytes(c->bytes).text,
                units_bytes(without).text, plain_name,
                units_time(row_median(expandable, "first")).text,
                units_time(row_median(plain, "first")).text,
                units_time(row_median(expandable, "time")).text,
                units_time(row_median(plain, "time")).text);
    return text;
}

static char *say_measured(const struct traced *traced, const struct result_case *c,
                          const struct row *plain, const struct row *expandable)
{
    if (!fits(plain) || !fits(expandable))
        return say_ran_out(c, plain, expandable);
    if (traced->figures[TRACED_PATTERN] == PATTERN_OUT_OF_MEMORY)
        return text_copy("no advice, since the replay does not run out of memory as the program "
                         "did. Record the snapshot from the program's start.");
    return say_reserved(c, plain, expandable);
}

void advise_replay(struct advice_item *item, const struct result *result,
                   const struct result_case *c, size_t count)
{
    const struct row *plain = case_row(c, plain_name), *expandable = case_row(c, expandable_name);
    const struct setting *limit = case_param(c, "limit");
    const int64_t earlier_bytes = item->traced.figures[TRACED_EARLIER_BYTES];
    item->tone = TONE_PLAIN;
    if (count > 1)
        return; /* a sweep of limits has its answer in its verdict */
    if (limit && c->bytes > limit->number)
        item->text = text_format("no allocator can help: the tensors alone need %s, and there was "
                                 "room for %s.",
                                 units_bytes(c->bytes).text, units_bytes(limit->number).text);
    else if (!has_answer(plain) || !has_answer(expandable))
        item->text = say_unmeasured(result, has_answer(plain) ? expandable : plain);
    else if (!result_is_judged(result))
        item->text = text_copy("no advice, since an emulated or smoke run has no verdicts.");
    else
        item->text = say_measured(&item->traced, c, plain, expandable);
    if (earlier_bytes)
        text_append(&item->text, " The replay leaves out %s of tensors from before the recording.",
                    units_bytes((double)earlier_bytes).text);
}
