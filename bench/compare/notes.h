/* What a reader must know of a comparison, beside its rows. */
#pragma once

#include "compare/gate.h"

/* Takes the note over. */
void notes_add(struct comparison *comparison, char *note);

/* Adds those that follow from the judged rows, the runs and the thresholds. */
void notes_explain(struct comparison *comparison, const struct thresholds *thresholds);
