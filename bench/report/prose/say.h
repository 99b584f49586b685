/* Every sentence about a result, for every markup. What is returned is the caller's to free. */
#pragma once

#include "analysis/sweep.h"
#include "report/markup/page.h"

/* The winner or the tie and, where set-up changes the answer, the one-shot winner. */
char *say_verdict(const struct sweep *sweep, const struct result_case *c);

/* The benchmark in brief: a single case's verdict, or who wins how much of a sweep. */
char *say_summary(const struct sweep *sweep);

/* Adds to a verdict or a summary which strategy stalls concurrent kernels least, and which winners
 * keep many cores busy: in one case, or in the whole sweep if `c` is null. */
void say_side_effects(char **text, const struct sweep *sweep, const struct result_case *c);

/* Adds the library's call for each winner that has one: in that case, or if it is null in all. */
void say_calls(char **text, const struct sweep *sweep, const struct result_case *only);

/* These add to a verdict or a summary in the same way: who reserves least memory, where that
 * differs or is what is ranked; who ran out of it; and what to use in place of a lower bound that
 * wins. `*text` may be null. */
void say_memory(char **text, const struct sweep *sweep, const struct result_case *only);
void say_out_of_memory(char **text, const struct sweep *sweep, const struct result_case *only);
void say_lower_bound(char **text, const struct sweep *sweep, const struct result_case *only);

/* At most `limit` sentences, and one that counts the rest unless `leads_only` is set. */
void say_crossovers(struct sentences *sentences, const struct sweep *sweep, bool leads_only,
                    size_t limit);

/* Over a sweep: which winners lose one-shot, and after how many iterations they break even. */
void say_break_even(struct sentences *sentences, const struct sweep *sweep);

/* The strategies that reserve far more memory than was asked for. */
void say_overhead(struct sentences *sentences, const struct sweep *sweep);

/* The verdicts' notes, and what was skipped or failed, each reason once. */
void say_notes(struct sentences *sentences, const struct sweep *sweep, size_t limit);
void say_omissions(struct sentences *sentences, const struct sweep *sweep, size_t limit);

/* What the strategies do: all of the sweep's, or with a `text` those that it names, and the ceiling
 * likewise. Those in `explained` are left out, and the rest are added to it. Null if there are
 * none. */
char *say_terms(const struct sweep *sweep, const char *text, struct names *explained);
void say_forget_terms(struct names *explained);

/* Why the run's times must not be taken for a GPU's, or null. */
const char *say_disclaimer(const struct result *result);

/* Other reasons to distrust the run. */
void say_warnings(struct sentences *sentences, const struct result *result);

/* Parts of the sentences above. Which of the sweep's cases a group holds: " in 3 of 12 cases",
 * " at count=10", or `everywhere`. And how many of `count` lay beyond `limit`. */
char *say_where(const struct sweep *sweep, const struct group *cases, const char *everywhere);
void say_rest(struct sentences *sentences, size_t count, size_t limit, const char *what);
