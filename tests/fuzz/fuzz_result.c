/* Any result is read or refused, and one that is read can be shown, reported, exported and
 * compared. */
#include "analysis/findings.h"
#include "base/memory.h"
#include "report/export/export.h"
#include "report/runs/comparison.h"
#include "report/site/report.h"
#include "report/tables/terminal.h"
#include "tests/fuzz/fuzz.h"

static void show(FILE *stream, const struct result *result)
{
    terminal_heading(stream, result);
    for (size_t first = 0, count; first < result->case_count; first += count) {
        count = sweep_length(result, first);
        terminal_benchmark(stream, result, first, count);
        terminal_benchmark_in_full(stream, result, first, count);
    }
    terminal_ending(stream, result);
    cJSON_Delete(findings_to_json(result));
}

static void compare_with_itself(FILE *stream, const struct result *result)
{
    struct run_set run_set = {0};
    run_set_add(&run_set, result, "base");
    run_set_add(&run_set, result, "new");
    struct comparison comparison = compare_runs(&run_set, &(struct compare_options){.force = true});
    fuzz_require(comparison.counts[CHANGE_SLOWER] == 0, "slower than itself");
    comparison_text(stream, &comparison);
    comparison_junit(stream, &comparison);
    comparison_free(&comparison);
    run_set_free(&run_set);
}

/* All but drawing the figures. */
static void lay_out_report(FILE *stream, const char *path, bool narrow)
{
    struct report report = {.gallery.style = {narrow ? 230 : STYLE_USUAL_PIXELS, narrow}};
    fuzz_require(report_read(&report, path, &(struct error){0}), "read only once");
    report_prepare(&report, false);
    report_write(&report, (struct page){stream, MARKUP_HTML});
    report_free(&report);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    static exporter *const exporters[] = {export_csv, export_gbench, export_github, export_bencher,
                                          export_bencher_v1};
    struct result result;
    struct error error;
    if (!result_read(&result, fuzz_file(bytes, length), &error))
        return 0;

    FILE *nowhere = memory_require(fopen("/dev/null", "w"));
    show(nowhere, &result);
    lay_out_report(nowhere, fuzz_file(bytes, length), length % 2);
    compare_with_itself(nowhere, &result);
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        exporters[i](nowhere, &(struct export_file){"fuzz", result}, 1, &error);
    fclose(nowhere);
    result_free(&result);
    return 0;
}
