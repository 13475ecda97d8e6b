/* Whether people and the others saw the same things. Equal names do not make equal conditions. */
#ifndef SK_ANALYSIS_MATCH_H
#define SK_ANALYSIS_MATCH_H

#include "analysis/results.h"

/* Refuses people who saw other stimuli than the networks did, and notes what does not match. */
SK_MUST_USE bool sk_match_people(sk_results *results, const sk_section *section, sk_error *error);

#endif
