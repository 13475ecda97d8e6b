/* Reading every table into the blocks of its observers. */
#ifndef SK_ANALYSIS_READ_H
#define SK_ANALYSIS_READ_H

#include "analysis/results.h"

SK_MUST_USE bool sk_read_inputs(sk_results *results, sk_error *error);

#endif
