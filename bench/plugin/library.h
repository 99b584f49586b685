/* One plug-in's file, and the rows of its tables. Code once loaded is never unloaded: a
 * CUDA runtime inside it has work to do when the process ends. */
#pragma once

#include "plugin/object.h"
#include "suites/common/plugged.h"

#include <cJSON.h>

struct library {
    const char *given; /* on the command line */
    char *path;        /* absolute, with no link in it */
    bool is_base;      /* given with --against */
    struct object object;
    struct plugged *rows;
    size_t row_count;
    cJSON *survey; /* holds the rows' texts, if they come from survey.h */
};

/* Finds the file, or a shipped plug-in of that name, and reads it. None of its code runs yet. The
 * library is the caller's to free even on failure. */
bool library_find(struct library *library, const char *given, bool is_base, struct error *error);

/* Null on failure, with the cause in dlerror. */
void *library_map(const struct library *library);

/* Maps it and reads its tables. */
bool library_load(struct library *library, struct error *error);

/* The same after a survey, whose rows get their functions and stay where they are. */
bool library_bind(const struct library *library, struct error *error);

struct plugged *library_add_row(struct library *library, enum plugged_kind kind);

void library_free(struct library *library);
