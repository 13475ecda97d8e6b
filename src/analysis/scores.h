/* Each observer's accuracies and confusions. */
#ifndef SK_ANALYSIS_SCORES_H
#define SK_ANALYSIS_SCORES_H

#include "analysis/results.h"

SK_MUST_USE bool sk_score_section(sk_results *results, sk_section *section, sk_error *error);

/* With no trials for SK_NONE, as for any treatment that the observer lacks. */
const sk_accuracy *sk_score_of(const sk_observer *observer, guint treatment);

void sk_tally_add(sk_tally *sum, const sk_tally *more);
/* With Wilson's interval. */
sk_accuracy sk_accuracy_of(sk_tally tally);

#endif
