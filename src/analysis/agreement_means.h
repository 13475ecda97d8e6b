/* Error consistency over all conditions. */
#ifndef SK_ANALYSIS_AGREEMENT_MEANS_H
#define SK_ANALYSIS_AGREEMENT_MEANS_H

#include "analysis/agreement.h"

/* `blocks` has, by condition, the blocks of each participant and then of each seed, with NULL after each one's. */
SK_MUST_USE bool sk_summarise_agreements(sk_section *section, GPtrArray *const *blocks, int threads, sk_error *error);

#endif
