/* Error consistency (Geirhos, Meding and Wichmann 2020): Cohen's kappa of who is right on the same stimuli. */
#ifndef SK_ANALYSIS_AGREEMENT_H
#define SK_ANALYSIS_AGREEMENT_H

#include "analysis/comparison.h"

/* Error consistency in one condition, as the mean over pairs of seeds. */
typedef struct {
    const sk_observer *a, *b;
    guint condition, seed_pairs;
    double stimuli, observed, expected, kappa;
    double a_right, b_right; /* counts, for a single pair of seeds */
} sk_agreement;

/* From its counts, and that of the stimuli on which just one was right. */
static inline void sk_find_kappa(sk_agreement *pair, double differ)
{
    double n = pair->stimuli,
           by_chance = (pair->a_right * (n - pair->b_right) + pair->b_right * (n - pair->a_right)) / n;
    pair->observed = 1 - differ / n;
    pair->expected = 1 - by_chance / n;
    pair->kappa = 1 - differ / by_chance;
}

SK_MUST_USE bool sk_find_agreements(sk_results *results, sk_section *section, sk_error *error);

#endif
