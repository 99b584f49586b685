#include "plugin/survey.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/units.h"
#include "result/emit.h"

#include <stdlib.h>
#include <unistd.h>

/* What a plan needs to know of a row. */
static void write_row(cJSON *json, const struct plugged *row)
{
    emit_number(json, "kind", row->kind, 0);
    emit_text(json, "name", row->name);
    emit_text(json, "summary", row->summary);
    if (row->kind == PLUGGED_KERNEL) {
        emit_number(json, "element_bytes", (double)row->kernel.element_bytes, 0);
        emit_number(json, "inputs", (double)row->kernel.inputs, 0);
        emit_number(json, "outputs", (double)row->kernel.outputs, 0);
    } else if (row->kind == PLUGGED_TASK) {
        size_t count = 0;
        while (count < GPUBENCH_MOST_PHASES && row->task.phases[count])
            count++;
        emit_texts(json, "phases", (char *const *)row->task.phases, count);
    }
}

static size_t number_at(const cJSON *json, const char *key)
{
    return (size_t)cJSON_GetNumberValue(json_member(json, key));
}

static void read_row(struct library *library, const cJSON *json)
{
    struct plugged *row = library_add_row(library, (enum plugged_kind)number_at(json, "kind"));
    row->name = cJSON_GetStringValue(json_member(json, "name"));
    row->summary = cJSON_GetStringValue(json_member(json, "summary"));
    if (row->kind == PLUGGED_KERNEL) {
        row->kernel.element_bytes = number_at(json, "element_bytes");
        row->kernel.inputs = number_at(json, "inputs");
        row->kernel.outputs = number_at(json, "outputs");
    }
    const cJSON *phases = json_member(json, "phases"), *phase;
    size_t count = 0;
    cJSON_ArrayForEach (phase, phases)
        row->task.phases[count++] = phase->valuestring;
}

/* A list of the rows, or the error as a text. */
static _Noreturn void send_rows(struct library *library, const struct child *child)
{
    struct error error;
    const bool loaded = library_load(library, &error);
    cJSON *json = loaded ? emit_list() : cJSON_CreateString(error.text);
    for (size_t i = 0; loaded && i < library->row_count; i++)
        write_row(emit_item(json), &library->rows[i]);
    child_send(child, emit_line(json));
    _exit(EXIT_SUCCESS);
}

/* CHILD_SILENT only once the time is up. */
static enum child_event await(struct child *child, double limit_us)
{
    enum child_event event = CHILD_SILENT;
    for (const double until_us = clock_us() + limit_us;
         event == CHILD_SILENT && clock_us() < until_us;)
        event = child_wait(child);
    return event;
}

bool survey_library(struct library *library, double limit_us, bool *crashed, struct error *error)
{
    struct child child;
    if (!child_start(&child, error))
        return false;
    if (child.pid == 0)
        send_rows(library, &child);

    const enum child_event event = await(&child, limit_us);
    if (event == CHILD_SENT)
        library->survey = json_parse(child.received, strlen(child.received), error);
    struct error how;
    child_end(&child, &how);

    *crashed = !library->survey;
    if (event == CHILD_SILENT)
        return error_set(error, "the plug-in %s was still loading after %s", library->given,
                         units_time(limit_us).text);
    if (*crashed)
        return error_set(error, "the plug-in %s %s as it was loaded", library->given, how.text);
    if (cJSON_IsString(library->survey))
        return error_set(error, "%s", library->survey->valuestring);
    const cJSON *item;
    cJSON_ArrayForEach (item, library->survey)
        read_row(library, item);
    return true;
}

/* For each case, its two sizes as a text; or else "!" and an error. */
static _Noreturn void send_footprints(const struct plugins *plugins, const struct plan *plan,
                                      const struct child *child)
{
    struct error error;
    char text[sizeof error.text + 1];
    if (!plugins_bind(plugins, &error)) {
        snprintf(text, sizeof text, "!%s", error.text);
        child_send(child, text);
        _exit(EXIT_SUCCESS);
    }
    FOR_EACH (c, plan->cases, plan->case_count) {
        const struct footprint footprint = c->benchmark->suite->footprint(c->values);
        snprintf(text, sizeof text, "%zu %zu", footprint.device, footprint.host);
        child_send(child, text);
    }
    _exit(EXIT_SUCCESS);
}

bool survey_footprints(const struct plugins *plugins, const struct plan *plan, double limit_us,
                       struct footprint *footprints, struct error *error)
{
    struct child child;
    if (!child_start(&child, error))
        return false;
    if (child.pid == 0)
        send_footprints(plugins, plan, &child);

    size_t count = 0;
    enum child_event event = CHILD_SENT;
    for (; count < plan->case_count && (event = await(&child, limit_us)) == CHILD_SENT; count++) {
        if (*child.received == '!') {
            error_set(error, "%s", child.received + 1);
            break;
        }
        char *rest;
        footprints[count].device = strtoull(child.received, &rest, 10);
        footprints[count].host = strtoull(rest, NULL, 10);
        child_resume(&child);
    }
    struct error how;
    child_end(&child, &how);
    if (event == CHILD_SILENT)
        error_set(&how, "had not returned after %s", units_time(limit_us).text);
    if (event != CHILD_SENT)
        error_set(error, "%s: the kernel's `shape` %s", plan->cases[count].id, how.text);
    return count == plan->case_count;
}
