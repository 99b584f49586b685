#include "cli/run.h"

#include "analysis/findings.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/supervisor.h"
#include "measure/interrupt.h"
#include "report/tables/terminal.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Finished cases are saved this often, unless saving would take over a tenth of the run. */
static const double checkpoint_pause_us = 2e6, checkpoint_pauses_per_save = 10;

struct run {
    const struct plan *plan;
    const struct destination *destination;
    struct result result;
    struct progress progress;
    FILE *tables; /* null for none */
    size_t printed, saved;
    double began_us, next_checkpoint_us;
    bool warned;
};

static void note_elapsed(struct run *run)
{
    cJSON_DeleteItemFromObjectCaseSensitive(run->result.environment, "elapsed_s");
    cJSON_AddNumberToObject(run->result.environment, "elapsed_s",
                            round((clock_us() - run->began_us) / 1e4) / 100);
}

static void checkpoint(struct run *run)
{
    const double began_us = clock_us();
    if (!run->destination->rewritable || run->saved == run->result.case_count ||
        began_us < run->next_checkpoint_us)
        return;

    struct error error;
    note_elapsed(run);
    if (result_write(&run->result, run->destination->path, &error)) {
        run->saved = run->result.case_count;
    } else if (!run->warned) {
        progress_clear(&run->progress);
        command_say("%s; the run goes on, and will try again", error.text);
        run->warned = true;
    }
    run->next_checkpoint_us =
        began_us + fmax(checkpoint_pause_us, (clock_us() - began_us) * checkpoint_pauses_per_save);
}

static void on_environment(void *context, const cJSON *environment)
{
    struct run *run = context;
    const bool first = !run->result.environment;
    cJSON_Delete(run->result.environment);
    run->result.environment = memory_require(cJSON_Duplicate(environment, true));
    if (first && run->tables) {
        terminal_heading(run->tables, &run->result);
        command_flush();
    }
    checkpoint(run);
}

static void on_progress(void *context, size_t rounds)
{
    struct run *run = context;
    const size_t finished = run->result.case_count;
    progress_show(&run->progress, finished, run->plan->cases[finished].id, rounds);
}

static void print_finished(struct run *run)
{
    progress_clear(&run->progress);
    if (run->tables && run->printed < run->result.case_count) {
        terminal_benchmark(run->tables, &run->result, run->printed,
                           run->result.case_count - run->printed);
        command_flush();
    }
    run->printed = run->result.case_count;
}

static void say_failures(struct run *run, const struct result_case *c)
{
    progress_clear(&run->progress);
    for (size_t i = 0; i < c->row_count; i++)
        if (c->rows[i].status == ROW_FAILED)
            command_say("%s/%s failed: %s", c->id, c->rows[i].name, c->rows[i].reason);
    if (c->verdict.note)
        command_say("%s: %s", c->id, c->verdict.note);
}

static void on_case(void *context, struct result_case *c, bool sound)
{
    struct run *run = context;
    struct result *result = &run->result;
    if (!sound)
        say_failures(run, c);
    result->cases = memory_extend(result->cases, result->case_count, sizeof *c);
    result->cases[result->case_count++] = *c;
    if (result->case_count == run->plan->case_count)
        return;
    if (!text_equal(run->plan->cases[result->case_count].benchmark->name, c->benchmark))
        print_finished(run);
    checkpoint(run);
}

/* The destination has failed, but the measurements need not be lost with it. */
static void rescue(const struct result *result)
{
    const char *folder = getenv("TMPDIR");
    char *path = text_format("%s/gpubench-XXXXXX.json", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkstemps(path, (int)strlen(".json"));
    if (descriptor >= 0) {
        close(descriptor);
        if (result_write(result, path, &(struct error){0}))
            command_say("saved %s instead", path);
        else
            unlink(path);
    }
    free(path);
}

static bool save(const struct result *result, const struct destination *destination)
{
    struct error error;
    if (result_write(result, destination->path, &error))
        return true;
    command_refuse(&error);
    rescue(result);
    return false;
}

static bool finish(struct run *run, bool quiet)
{
    print_finished(run);
    note_elapsed(run);
    run->result.complete = run->result.case_count == run->plan->case_count;
    run->result.findings = findings_to_json(&run->result);
    if (run->tables)
        terminal_ending(run->tables, &run->result);

    if (run->result.case_count == 0) {
        command_say("stopped before any case was finished; nothing is saved");
        return true;
    }
    if (!save(&run->result, run->destination))
        return false;
    if (!run->result.complete)
        command_say("stopped early; saved %zu of %zu cases in %s", run->result.case_count,
                    run->plan->case_count, run->destination->path);
    else if (!quiet && run->destination->rewritable)
        command_say("saved %s", run->destination->path);
    return true;
}

int run_plan(const struct plan *plan, const struct run_settings *settings,
             const struct destination *destination)
{
    struct run run = {.plan = plan, .destination = destination, .began_us = clock_us()};
    interrupt_listen();
    /* Neither a closed pipe nor a file size limit may kill the process and lose the
     * measurements. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    run.result.config = cJSON_Duplicate(plan->config, true);
    run.progress = progress_start(plan->case_count, settings->quiet);
    run.next_checkpoint_us = clock_us() + checkpoint_pause_us;
    if (!settings->quiet)
        run.tables = settings->to_stderr || file_standard_stream(destination->path) == stdout
                         ? stderr
                         : stdout;

    struct error error;
    const struct supervisor_listener listener = {on_environment, on_case, on_progress, &run};
    const enum exit_code code = supervisor_run(plan, settings, &listener, &error);
    progress_clear(&run.progress);
    if (*error.text)
        command_say("%s", error.text);
    const bool saved = !run.result.environment || finish(&run, settings->quiet);
    result_free(&run.result);
    if (!saved)
        return EXIT_BAD_INPUT;
    if (interrupt_signal())
        return EXIT_SIGNAL + interrupt_signal();
    return (int)code;
}
