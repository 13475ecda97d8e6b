/* What may be wrong with an observer's responses. */
#ifndef SK_ANALYSIS_CHECKS_H
#define SK_ANALYSIS_CHECKS_H

#include "analysis/confusions.h"

/* Finds where its summary of confusions disagrees with its summary of accuracies. */
void sk_check_summaries(sk_observer *observer, sk_confusion_counter *counter);
/* For scored observers of one section. */
void sk_note_observers(sk_results *results, const GPtrArray *observers);

#endif
