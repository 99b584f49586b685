#include "report/prose/provenance.h"

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/prose/phrase.h"

#include <stdlib.h>

char *provenance_line(const struct result *result)
{
    static const struct {
        const char *key, *before;
    } parts[] = {{"driver", "driver "}, {"cuda_runtime", "CUDA "}, {"pcie", "PCIe "}, {"date", ""}};

    char *text = text_copy(phrase_gpu(result));
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *value = result_text(result, parts[i].key);
        if (value)
            text_append(&text, ", %s%s", parts[i].before, value);
    }
    const char *policy = result_text(result, "memory_policy");
    if (policy && !text_equal(policy, "default"))
        text_append(&text, ", memory policy %s", policy);
    return text;
}

static void add_fact(struct table *table, const char *prefix, const cJSON *fact)
{
    if (cJSON_IsNull(fact) || (cJSON_IsArray(fact) && !fact->child))
        return;
    table_cell(table, TONE_PLAIN, "%s%s", prefix, fact->string);
    if (cJSON_IsString(fact)) {
        table_cell(table, TONE_PLAIN, "%s", fact->valuestring);
    } else if (cJSON_IsNumber(fact) && strstr(fact->string, "_bytes")) {
        table_cell(table, TONE_PLAIN, "%s", units_bytes(fact->valuedouble).text);
    } else {
        char *json = memory_require(cJSON_PrintUnformatted(fact));
        table_cell(table, TONE_PLAIN, "%s", json);
        cJSON_free(json);
    }
}

void provenance_write(struct page page, const struct result *result)
{
    struct table table = {0};
    table_column(&table, "recorded", ALIGN_LEFT, 0);
    table_column(&table, "value", ALIGN_LEFT, 0);
    const cJSON *fact, *labels = json_member(result->environment, "labels");
    const cJSON *variables = json_member(result->environment, "variables");
    cJSON_ArrayForEach (fact, result->environment)
        if (fact != labels && fact != variables && !text_equal(fact->string, "command"))
            add_fact(&table, "", fact);
    cJSON_ArrayForEach (fact, variables)
        add_fact(&table, "", fact);
    cJSON_ArrayForEach (fact, labels)
        add_fact(&table, "label ", fact);
    page_table(page, &table);

    const char *command = result_text(result, "command");
    if (command) {
        page_paragraph(page, TONE_PLAIN, "To repeat the run:");
        page_command(page, command);
    }
}
