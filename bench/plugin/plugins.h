/* The plug-ins of a run, and the suites with their rows added. */
#pragma once

#include "plan/plan.h"
#include "plugin/extension.h"

#include <cJSON.h>

struct plugins {
    struct library *libraries;
    size_t count;
    struct extension extension;
    char *shared; /* the files that two builds both load, as a list in words; or null */
    bool crashed; /* one could not be loaded because it crashed or hung */
};

/* Both lists end with null, and must outlast the plug-ins. A strategy of `against` becomes
 * NAME@base. Each file is loaded in a child process, for up to `limit_us`, which is enough to make
 * a plan. The plug-ins are the caller's to free even on failure. */
bool plugins_load(struct plugins *plugins, const char *const *given, const char *const *against,
                  double limit_us, struct error *error);

/* Loads them into this process, so that their functions can be called. */
bool plugins_bind(const struct plugins *plugins, struct error *error);

void plugins_free(struct plugins *plugins);

/* Whether a case of the plan runs one of the library's rows. */
bool plugins_planned(const struct library *library, const struct plan *plan);

/* Adds the list "plugins", if there are any, and what they share. */
void plugins_describe(const struct plugins *plugins, cJSON *environment);
