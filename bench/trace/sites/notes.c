#include "trace/sites/show.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

enum lack { LACKS_CALLS, LACKS_GPU_RECORDS, LACKS_STACKS, LACKS_LINES, LACKS_SIZES, LACKS };

#define USE_PROFILE "`gpubench profile -- PROGRAM`"
#define ADD_CUDA "Add `ProfilerActivity.CUDA` to the profiler's `activities`"

/* For each thing that a trace may lack: the consequence, and how to record it. Where that is null,
 * the format cannot have it, and nothing is said. */
static const struct lack_words {
    const char *consequence;
    const char *pytorch, *snapshot, *database, *table, *profile;
} words[LACKS] = {
    [LACKS_CALLS] =
        {"The file has no CUDA calls, so it shows no `cudaMalloc`, no pinning and no "
         "synchronization.",
         .pytorch = ADD_CUDA ".",
         .snapshot = "It has no copies either. " USE_PROFILE " records them.",
         .database = "`nsys profile --trace cuda` records them.",
         .table = "Nor does it say whether a copy blocks the host. `nsys export --type sqlite` has "
                  "the calls."},
    [LACKS_GPU_RECORDS] =
        {"The file has no records from the GPU, so it shows neither the copies' sizes nor whether "
         "the GPU was idle. Call sites are sorted by host time.",
         .pytorch = ADD_CUDA ", and run no other profiler beside it.",
         .database = "Record with `nsys profile --trace cuda`, from an nsys that is as "
                     "new as the driver, and let the program exit by itself."},
    [LACKS_STACKS] = {"The file has no call stacks, so no source lines can be shown.",
                      .pytorch = "Pass `with_stack=True` to the profiler.",
                      .snapshot =
                          "Call `_record_memory_history` with its default `context` and `stacks`.",
                      .database = USE_PROFILE
                      " records them, and `nsys profile --cudabacktrace all` their functions.",
                      .table = USE_PROFILE " records them."},
    [LACKS_LINES] =
        {"Some call sites show only a function, not the exact line.",
         .pytorch = "PyTorch's profiler gives the line on which a function starts; " USE_PROFILE
                    " gives the line of the call.",
         .database = USE_PROFILE " gives their lines.",
         .profile = "Build with `-g` to get the lines."},
    [LACKS_SIZES] = {"The file gives no sizes for some allocations.",
                     .pytorch =
                         "Pass `profile_memory=True` to the profiler for those on the device.",
                     .database = "`nsys profile --cuda-memory-usage true` records them."},
};

static const char *way_to_record(const struct lack_words *lack, enum trace_source source)
{
    const char *const ways[] = {[SOURCE_PYTORCH] = lack->pytorch,
                                [SOURCE_SNAPSHOT] = lack->snapshot,
                                [SOURCE_DATABASE] = lack->database,
                                [SOURCE_TABLE] = lack->table,
                                [SOURCE_PROFILE] = lack->profile};
    return ways[source];
}

static bool has_untimed_copies(const struct sites *sites)
{
    const struct trace *trace = sites->trace;
    for (size_t i = 0; i < trace->call_count; i++)
        if (call_is_copy(trace->calls[i].kind) && !trace->calls[i].omission &&
            trace->calls[i].bytes && sites->costs[i].gpu_us == 0)
            return true;
    return false;
}

struct sentences sites_notes(const struct sites *sites)
{
    const struct trace *trace = sites->trace;
    bool lacks[LACKS] = {!trace->has_calls, !sites->has_gpu_records, sites->count > 0};
    bool has_history = false, has_managed = false;
    FOR_EACH (site, sites->items, sites->count) {
        const bool allocates = call_allocates(site->kind);
        lacks[LACKS_STACKS] &= !site->place.is_code;
        lacks[LACKS_LINES] |=
            site->place.is_code && (!site->place.line || trace->source == SOURCE_PYTORCH);
        lacks[LACKS_SIZES] |= allocates && isnan(site->whole.bytes);
        has_managed |= strstr(site->call, "Managed") != NULL;
    }
    FOR_EACH (event, trace->heap, trace->heap_count)
        has_history |= !event->at_end;

    struct sentences notes = {0};
    for (enum lack lack = 0; lack < LACKS; lack++)
        if (lacks[lack] && way_to_record(&words[lack], trace->source))
            sentences_add(&notes, TONE_PLAIN,
                          text_format("%s %s", words[lack].consequence,
                                      way_to_record(&words[lack], trace->source)));
    if (trace->source == SOURCE_SNAPSHOT && !has_history)
        sentences_add(&notes, TONE_PLAIN,
                      text_copy("The snapshot has no history. Call "
                                "`torch.cuda.memory._record_memory_history()` before the work."));
    if (trace->source == SOURCE_PROFILE && sites->has_gpu_records && !trace->incomplete &&
        has_untimed_copies(sites))
        sentences_add(&notes, TONE_PLAIN,
                      text_copy("In a long sequence of small copies, only the first ones are timed "
                                "on the GPU. The rest count as GPU idle time, not as copying."));
    if (trace->source == SOURCE_PROFILE && has_managed)
        sentences_add(
            &notes, TONE_WARNING,
            text_copy("The program uses managed memory, whose migrations are not in this "
                      "trace. `nsys profile --export sqlite` records them for `import`."));
    if (sites->count == 0)
        sentences_add(&notes, TONE_PLAIN,
                      text_copy("No allocation, copy or synchronization was found."));
    if (trace->incomplete)
        sentences_add(&notes, TONE_WARNING,
                      text_format("The end of the trace is missing: %s.", trace->incomplete));
    if (trace->startup_us > 0)
        sentences_add(&notes, TONE_PLAIN,
                      text_format("CUDA initialization took %s in the first calls; that time is "
                                  "not counted for any call site.",
                                  units_time(trace->startup_us).text));
    return notes;
}

void sites_write_notes(struct page page, struct sentences *notes)
{
    if (notes->count)
        page_heading(page, 2, NULL, "Notes");
    page_list(page, notes);
}
