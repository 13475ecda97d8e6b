/* Counts of confusions are pooled over conditions, so two patterns compare only if they pool the same ones. */
#ifndef SK_ANALYSIS_COVERAGE_H
#define SK_ANALYSIS_COVERAGE_H

#include "analysis/draws.h"

/* By condition: whether it is in the people's counts of confusions. The caller frees it. */
bool *sk_people_coverage(const sk_draws *draws, sk_view view);
/* The same for a seed, whose blocks of confusions those are. */
bool *sk_seed_coverage(const sk_draws *draws, const sk_observer *observer, const sk_seed *seed,
                       const GPtrArray *blocks);
/* True too if the tables of either side do not tell. */
bool sk_covers_the_same(const sk_draws *draws, const bool *a, const bool *b);

#endif
