/* Correlations with people, their intervals, and their ceilings. */
#ifndef SK_ANALYSIS_FIT_H
#define SK_ANALYSIS_FIT_H

#include "analysis/comparison.h"

/* Fills the standings' fits, and gives the people their ceilings and intervals. */
SK_MUST_USE bool sk_fit_people(sk_results *results, sk_section *section, sk_error *error);

#endif
