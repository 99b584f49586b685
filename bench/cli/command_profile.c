#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/advise.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "profile/program.h"
#include "profile/recording.h"
#include "profile/saver.h"
#include "profile/temporary.h"
#include "trace/sites/show.h"

#include <ctype.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { OUTPUT, NO_ADVICE, CUPTI };

static const struct command_option options[] = {
    [OUTPUT] = {"output", 'o', "TRACE",
                "the trace file to write, gzipped if it ends in .gz; %h becomes the host name "
                "(default: a new file under results/)"},
    [NO_ADVICE] =
        {"no-advice", 0, NULL,
         "only record the program and list its call sites; do not benchmark alternatives"},
    [CUPTI] = {"cupti", 0, "FILE",
               "the libcupti.so to load, if none is found or it does not match the driver"},
    {NULL},
};

enum { SITES_SHOWN = 8 };

struct profile {
    const char *program;
    char *name; /* the program's, fit for a file */
    char *path; /* of the trace; null until it is known */
    struct program_end end;
    struct recording recording;
    struct trace trace;
    struct gpus gpus;
    struct saver saver;
};

static char *name_of(const char *program)
{
    char *name = text_format("%.64s", basename(program));
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return name;
}

/* The process id keeps apart the ranks of `mpirun gpubench profile`. */
static char *new_path(const char *folder, const char *name)
{
    char date[32], *path = NULL;
    const time_t now = time(NULL);
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", gmtime(&now));
    for (long number = getpid(); !path || access(path, F_OK) == 0; number++) {
        free(path);
        path = text_format("%s/%s-%s-%ld.trace.json.gz", folder, name, date, number);
    }
    return path;
}

/* A long run's trace is not lost because the working folder is read-only. */
static char *default_path(const char *name)
{
    struct error unused;
    const bool has_room = file_make_folder("results", &unused) && access("results", W_OK) == 0;
    char *spare = has_room ? NULL : temporary_make();
    char *path = new_path(spare ? spare : "results", name);
    free(spare);
    return path;
}

/* A path that cannot be written is better known before a long run than after it. */
static bool check_output(struct profile *profile, const char *pattern, const char *const *words,
                         struct error *error)
{
    struct destination destination;
    if (!pattern)
        return true;
    if (file_standard_stream(pattern))
        return error_set(error, "-o %s: the profiled program's own output goes there; name a file",
                         pattern);
    if (!destination_open(&destination, pattern, NULL, 0, error))
        return false;
    profile->path = text_copy(destination.path);
    destination_close(&destination);
    for (; *words; words++)
        if (file_would_replace(profile->path, *words))
            return error_set(error, "-o %s would replace %s, which is part of the command",
                             profile->path, *words);
    return true;
}

/* Prints each problem. Returns why calls may be missing from the trace, for the caller to free, or
 * null. */
static char *say_problems(const struct profile *profile)
{
    char *gap = NULL;
    for (enum problem_kind kind = 0; kind < PROBLEM_KINDS; kind++) {
        char *problem = recording_problem(&profile->recording, kind);
        if (problem)
            command_say("%s", problem);
        if (problem && !gap && kind <= PROBLEM_CANNOT_WRITE)
            gap = text_copy(kind == PROBLEM_CANNOT_WRITE ? "recording stopped early"
                                                         : "a process could not be recorded");
        free(problem);
    }
    return gap;
}

/* If the program has left a process running, says so and returns it as a reason. */
static char *say_survivors(const struct profile *profile, const struct processes *processes)
{
    FOR_EACH (records, processes->all, processes->count) {
        if (!recording_is_written_by(&profile->recording, records->process))
            continue;
        command_say("process %u is still running, and its later calls are not recorded; make %s "
                    "wait for it",
                    records->process, profile->program);
        return text_copy("a process was still running when the program ended");
    }
    return NULL;
}

static char *describe_failure(const struct program_end *end)
{
    return end->signal
               ? text_format("the program was killed by a signal: %s", strsignal(end->signal))
           : end->code    ? text_format("the program exited with status %d", end->code)
           : end->stopped ? text_copy("the program was interrupted")
                          : NULL;
}

static void say_unsaved(const struct error *error)
{
    command_say("the trace is not saved: %s", error->text);
}

/* The trace is in memory even if it cannot be saved. */
static void convert_and_save(struct profile *profile, const struct processes *processes)
{
    if (!profile->path)
        profile->path = default_path(profile->name);
    profile->saver = saver_start(processes, profile->trace.incomplete, profile->path, say_unsaved);
    char *note = processes_fill_trace(processes, &profile->trace, &profile->gpus);
    if (note)
        command_say("%s", note);
    free(note);
}

/* Returns whether there is a trace. */
static bool collect(struct profile *profile)
{
    struct processes processes;
    struct error error;
    char *gap = say_problems(profile);
    const bool read = processes_open(&processes, profile->recording.folder, &error);
    const bool has_calls = read && processes.count > 0;
    char *cause = gap ? gap : describe_failure(&profile->end);
    profile->trace.incomplete = cause ? cause : say_survivors(profile, &processes);
    if (has_calls)
        convert_and_save(profile, &processes);
    else if (!read)
        command_say("%s", error.text);
    else if (!gap)
        command_say(
            "%s made no CUDA call that allocates, copies, launches or synchronizes. If it makes "
            "them in a container, or through sudo or ssh, run `gpubench profile` there",
            profile->program);
    processes_close(&processes);
    return has_calls;
}

static void show_sites(const struct profile *profile)
{
    const struct page page = {stderr, MARKUP_TERMINAL};
    struct sites sites = sites_of(&profile->trace, scope_of(&profile->trace, &SCOPE_WHOLE));
    fputc('\n', stderr);
    sites_write_heading(page, &sites, profile->program);
    sites_write_tables(page, &sites, SITES_SHOWN);
    struct sentences notes = sites_notes(&sites);
    sites_write_notes(page, &notes);
    fputc('\n', stderr);
    sites_free(&sites);
}

/* Nothing is measured until the trace is saved, which keeps every core busy. */
static void show(struct profile *profile, bool advises)
{
    trace_settle(&profile->trace);
    show_sites(profile);
    struct import import;
    const bool imported = advises && advise_import(&import, &profile->trace, profile->program);
    if (saver_finish(&profile->saver))
        command_say("saved the trace in %s; open it with `gpubench sites` or Perfetto",
                    profile->path);
    if (imported) {
        advise(&import, profile->name, profile->gpus.uuids[import.sites.scope.device]);
        import_free(&import);
    }
}

static void record(struct profile *profile, const struct arguments *arguments)
{
    struct error error;
    const bool records = recording_open(&profile->recording, argument(arguments, CUPTI), &error);
    if (!records)
        command_say("running without recording: %s", error.text);
    const bool ran =
        program_run(arguments->operands, profile->recording.variables, &profile->end, &error);
    if (!ran)
        command_say("%s", error.text);
    const bool has_trace = records && ran && collect(profile);
    recording_close(&profile->recording);
    program_allow_signals();

    if (has_trace)
        show(profile, !argument(arguments, NO_ADVICE) && !profile->end.stopped);
    else if (ran && profile->path && access(profile->path, F_OK) == 0)
        command_say("there is no trace, and %s is left as it was", profile->path);
    else if (ran)
        command_say("there is no trace");
}

static int run(const struct arguments *arguments)
{
    struct profile profile = {basename(arguments->operands[0]), name_of(arguments->operands[0])};
    struct error error;
    if (check_output(&profile, argument(arguments, OUTPUT), arguments->operands, &error))
        record(&profile, arguments);
    else
        profile.end.code = command_refuse(&error);
    trace_free(&profile.trace);
    free(profile.name);
    free(profile.path);
    return program_end_likewise(&profile.end);
}

const struct command command_profile = {
    .name = "profile",
    .usage = "[-o TRACE] [--no-advice] -- PROGRAM [ARGUMENT...]",
    .help =
        "Run a CUDA program, find its costly allocations and copies, and name the lines to change",
    .example = "gpubench profile -- python train.py --epochs 1",
    .options = options,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .runs_program = true,
    .run = run,
};
