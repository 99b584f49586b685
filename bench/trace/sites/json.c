#include "trace/sites/show.h"

#include "base/memory.h"
#include "result/emit.h"

#include <stdlib.h>

static void emit_place(cJSON *object, const struct place *place)
{
    emit_text(object, "site", place->name);
    emit_text(object, "function", place->function);
    emit_text(object, "operator", place->operator_name);
    emit_text(object, "within", place->within);
    emit_text(object, "file", place->file);
    emit_number(object, "line", place->line ? (double)place->line : NAN, 0);
}

static void emit_site(cJSON *object, const struct sites *sites, const struct site *site)
{
    const struct tally *tally = &site->whole;
    emit_place(object, &site->place);
    emit_text(object, "call", site->call);
    emit_text(object, "kind", call_kind_names[site->kind]);
    emit_text(object, "memory", site_host_memory(site));
    emit_number(object, "calls", (double)tally->calls, 0);
    emit_number(object, "bytes", tally->bytes, 0);
    emit_number(object, "host_us", tally->host_us, PLACES_US);
    emit_number(object, "idle_us", tally->idle_us, PLACES_US);
    emit_number(object, "gpu_us", tally->gpu_us, PLACES_US);
    emit_number(object, "exposed_us", tally->exposed_us, PLACES_US);
    emit_number(object, "bursts", site->from_allocator ? NAN : (double)site->bursts, 0);
    cJSON_AddBoolToObject(object, "repeats", site->repeats);
    emit_number(object, "peak_bytes", site->peak_bytes, 0);
    cJSON *callers = cJSON_AddArrayToObject(object, "callers");
    FOR_EACH (caller, site->callers, site->caller_count) {
        char *name = place_name_of(stacks_frame(&sites->trace->stacks, caller->frame));
        cJSON *item = emit_item(callers);
        emit_text(item, "site", name);
        emit_number(item, "calls", (double)caller->calls, 0);
        free(name);
    }
}

static cJSON *failure_of(const struct sites *sites)
{
    const struct out_of_memory *failure = &sites->trace->out_of_memory;
    if (!sites->ran_out)
        return cJSON_CreateNull();
    cJSON *object = emit_object();
    emit_place(object, &sites->failure);
    emit_number(object, "device", failure->device, 0);
    emit_number(object, "asked_bytes", failure->asked_bytes, 0);
    emit_number(object, "free_bytes", failure->device_free_bytes, 0);
    emit_number(object, "reserved_bytes", failure->reserved_bytes, 0);
    emit_number(object, "unused_bytes", failure->reserved_bytes - failure->allocated_bytes, 0);
    return object;
}

void sites_write_json(FILE *stream, const struct sites *sites)
{
    const struct peaks *peaks = &sites->peaks;
    cJSON *root = emit_object();
    emit_text(root, "format", sites->trace->format);
    emit_number(root, "length_us", sites->length_us, PLACES_US);
    emit_number(root, "steps", sites->step_count ? (double)sites->step_count : NAN, 0);
    emit_number(root, "step_us", sites->step_us, PLACES_US);
    cJSON_AddItemToObject(root, "out_of_memory", failure_of(sites));
    cJSON *object = cJSON_AddObjectToObject(root, "peak_bytes");
    emit_number(object, "device", peaks->device_bytes, 0);
    emit_number(object, "pinned", peaks->pinned_bytes, 0);
    emit_number(object, "allocator", peaks->allocator_bytes, 0);
    emit_number(object, "from_before", isnan(peaks->allocator_bytes) ? NAN : peaks->earlier_bytes,
                0);

    cJSON *list = cJSON_AddArrayToObject(root, "sites");
    FOR_EACH (site, sites->items, sites->count)
        emit_site(emit_item(list), sites, site);
    struct sentences notes = sites_notes(sites);
    list = cJSON_AddArrayToObject(root, "notes");
    FOR_EACH (note, notes.items, notes.count)
        cJSON_AddItemToArray(list, cJSON_CreateString(note->text));
    sentences_free(&notes);
    emit_document(stream, root);
}
