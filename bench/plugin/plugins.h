/* The plug-ins of a run, and the suites with their strategies added. */
#pragma once

#include "plan/suite.h"
#include "plugin/library.h"

#include <cJSON.h>

struct plugins {
    struct library *libraries;
    size_t count;
    const struct suite **suites; /* every one, ending with null */
    char *note;                  /* for the user, or null */
    struct extended_suite *storage;
};

/* Both lists end with null, and must outlast the plug-ins. A strategy of `against` becomes
 * NAME@base. The plug-ins are the caller's to free even on failure. */
bool plugins_load(struct plugins *plugins, const char *const *given, const char *const *against,
                  struct error *error);
void plugins_free(struct plugins *plugins);

/* Adds the list "plugins", if there are any. */
void plugins_describe(const struct plugins *plugins, cJSON *environment);
