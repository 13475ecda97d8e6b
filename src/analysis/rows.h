/* The rows that the page shows, and an observer's course over the steps of each. */
#ifndef SK_ANALYSIS_ROWS_H
#define SK_ANALYSIS_ROWS_H

#include "analysis/results.h"

/* Once all tables are read: the first for each section, then the second for each of its observers but the people. */
void sk_order_rows(sk_section *section);
SK_MUST_USE bool sk_place_treatments(sk_results *results, sk_observer *observer, sk_error *error);

bool sk_has_reaction_times(const sk_observer *observer);
/* Whether the observer has responses at several steps. */
bool sk_has_time_course(const sk_observer *observer);
const sk_course *sk_course_of(const sk_observer *observer, guint row);
/* The row that this treatment stands for, or NULL if it is an earlier step. */
const sk_row *sk_row_of_treatment(const sk_observer *observer, guint treatment);
/* At the last step. */
const sk_accuracy *sk_row_accuracy(const sk_observer *observer, guint row);
/* The same in its main phase. */
const sk_accuracy *sk_main_accuracy(const sk_observer *observer, guint condition);
/* "unmasked", or the like of "masking from step 2". */
const char *sk_phase_name(const sk_section *section, guint phase);
/* Over the section's rows of that phase; NaN if the observer lacks one. */
double sk_mean_accuracy(const sk_observer *observer, guint phase);
sk_reaction sk_row_reaction(const sk_observer *observer, guint row);
/* Over the rows of that phase. The caller frees it. */
GArray *sk_phase_confusions(const sk_observer *observer, guint phase);

#endif
