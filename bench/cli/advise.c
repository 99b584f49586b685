#include "cli/advise.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/destination.h"
#include "measure/interrupt.h"
#include "profile/temporary.h"
#include "report/prose/advice.h"

#include <errno.h>
#include <stdlib.h>

#define CHANGE_NOTHING "The program's copies and allocations need no change: "

extern const struct command command_run;

static bool write_config(const struct import *import, const char *path, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    output.derived = true;
    import_write_config(import, output.stream);
    return output_commit(&output, error);
}

/* The run prints its own errors. Returns whether it left a result to advise from. */
static bool measure(char *config, size_t device_number, const char *result)
{
    char device[24], *pattern = text_copy("");
    snprintf(device, sizeof device, "%zu", device_number);
    for (const char *at = result; *at; at++)
        text_append(&pattern, *at == '%' ? "%%%c" : "%c", *at);
    char *words[] = {"run", "--quiet", "-c", config, "--device", device, "-o", pattern, NULL};
    const int code = command_execute(&command_run, COUNT_OF(words) - 1, words);
    free(pattern);
    return code == EXIT_DONE || code == EXIT_STRATEGY_FAILED;
}

static void write_advice(const char *path, bool is_kept)
{
    struct result result;
    struct error error;
    if (!result_read(&result, path, &error)) {
        command_say("%s", error.text);
        return;
    }
    struct advice advice = advice_of(&result);
    const struct page page = {stderr, MARKUP_TERMINAL};
    advice_write(page, "What to change", &advice);
    bool is_right = true; /* which a site that got no advice leaves open */
    FOR_EACH (item, advice.items, advice.count)
        is_right &= text_after(item->text, "change nothing") != NULL;
    fputc('\n', stderr);
    if (is_right)
        page_paragraph(page, TONE_GOOD, CHANGE_NOTHING "no alternative saves enough time.");
    advice_free(&advice);
    result_free(&result);
    if (is_kept)
        command_say(
            "saved the measurements in %s; open them with `gpubench show` or `gpubench report`",
            path);
}

/* Where results/ cannot be written, the result lasts only as long as the advice takes. */
static void measure_and_advise(const struct import *import, const char *folder, const char *name,
                               size_t device)
{
    char *config = text_format("%s/%s.json", folder, name);
    char *spare = text_format("%s/%s.result.json", folder, name);
    struct destination kept;
    struct error error;
    const bool is_kept = destination_open(&kept, NULL, config, (int)device, &error);
    const char *result = is_kept ? kept.path : spare;
    if (!write_config(import, config, &error))
        command_say("no advice: %s", error.text);
    else if (measure(config, device, result))
        write_advice(result, is_kept);
    destination_close(&kept);
    free(spare);
    free(config);
}

bool advise_import(struct import *import, const struct trace *trace, const char *title)
{
    const struct import_request request = {SCOPE_WHOLE, .only_advisable = true};
    struct error error;
    if (!import_make(import, trace, title, &request, &error)) {
        command_say("no advice, since there is %s", error.text);
        return false;
    }
    if (import->count)
        return true;
    page_paragraph((struct page){stderr, MARKUP_TERMINAL}, TONE_GOOD,
                   CHANGE_NOTHING "none of them repeats or takes long enough to matter.");
    import_free(import);
    return false;
}

void advise(const struct import *import, const char *name, const char *uuid)
{
    const size_t device = import->sites.scope.device;
    if (*uuid)
        setenv("CUDA_VISIBLE_DEVICES", uuid, 1);
    interrupt_listen(); /* so that no request to stop leaves the folder behind */
    char *folder = temporary_make();
    if (folder) {
        command_say("measuring the alternatives on GPU %zu%s%s", device, *uuid ? ", " : "", uuid);
        measure_and_advise(import, folder, name, *uuid ? 0 : device);
    } else {
        command_say("no advice: %s: cannot write: %s", temporary_root(), strerror(errno));
    }
    temporary_remove(folder);
}
