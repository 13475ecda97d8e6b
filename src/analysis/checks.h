/* What may be wrong with an observer's responses. */
#ifndef SK_ANALYSIS_CHECKS_H
#define SK_ANALYSIS_CHECKS_H

#include "analysis/confusions.h"

/* Finds where its summary of confusions disagrees with its summary of accuracies. */
void sk_check_summaries(sk_observer *observer, sk_confusion_counter *counter);
/* For scored observers of one section. */
void sk_note_observers(sk_results *results, const GPtrArray *observers);
/* Refuses steps that do not each have all the trials, since the last stands for the network. */
SK_MUST_USE bool sk_check_steps(sk_results *results, const sk_observer *observer, sk_error *error);
/* Refuses to pool these observers' trials with accuracies that have no count, which would weigh as one trial. */
SK_MUST_USE bool sk_check_counts(sk_observer *const *pooled, guint count, sk_error *error);
/* Refuses a person's summary with no duration beside summaries with one, since it may be their total. */
SK_MUST_USE bool sk_check_durations(const sk_observer *person, sk_error *error);

#endif
