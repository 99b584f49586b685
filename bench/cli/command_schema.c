#include "base/memory.h"
#include "cli/command.h"
#include "plan/schema.h"
#include "suites/suites.h"

#include <stdio.h>

static int run(const struct arguments *arguments)
{
    (void)arguments;
    cJSON *schema = schema_make(suites);
    char *text = memory_require(cJSON_Print(schema));
    puts(text);
    cJSON_free(text);
    cJSON_Delete(schema);
    return EXIT_DONE;
}

const struct command command_schema = {
    .name = "schema",
    .usage = "",
    .help = "Print the JSON Schema of a config, for completion and checks in an editor",
    .example = "gpubench schema > config.schema.json",
    .run = run,
};
