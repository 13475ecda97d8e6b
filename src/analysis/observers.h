/* Which trials are one observer's, and what to call observers that share a name. */
#ifndef SK_ANALYSIS_OBSERVERS_H
#define SK_ANALYSIS_OBSERVERS_H

#include "analysis/results.h"

/* Each adds what is new. People without a name are the section's totals. */
sk_observer *sk_find_observer(sk_results *results, sk_section *section, const sk_input *input, const char *name,
                              bool two_choice);
sk_seed *sk_find_seed(sk_observer *observer, const char *name);
void sk_observer_free(void *item);

/* Once all are read: gives each its label and title. */
void sk_tell_observers_apart(sk_results *results);

#endif
