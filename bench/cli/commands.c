#include "cli/command.h"

extern const struct command command_run, command_profile, command_list, command_show,
    command_report, command_compare, command_history, command_export, command_sites, command_import,
    command_tune, command_schema;

const struct command *const commands[] = {
    &command_run,
    &command_profile,
    &command_list,
    &command_show,
    &command_report,
    &command_compare,
    &command_history,
    &command_export,
    &command_sites,
    &command_import,
    &command_tune,
    &command_schema,
    NULL,
};
