/* Each network's size and recurrence: from the zoo for a run, and from the user's table for any. */
#ifndef SK_ANALYSIS_MODELS_H
#define SK_ANALYSIS_MODELS_H

#include "analysis/results.h"

SK_MUST_USE bool sk_describe_models(sk_results *results, sk_error *error);

#endif
