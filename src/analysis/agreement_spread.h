/* How far a network's error consistency with people depends on the choice of objects and seeds. */
#ifndef SK_ANALYSIS_AGREEMENT_SPREAD_H
#define SK_ANALYSIS_AGREEMENT_SPREAD_H

#include "analysis/section.h"

/* A standard error. `blocks` is as for sk_summarise_agreements. */
double sk_kappa_spread(const sk_observer *observer, GPtrArray *const *blocks);

#endif
