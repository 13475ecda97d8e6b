/* `eval` refuses weights that were trained on its set's photographs. A study finds that out before it trains them. */
#ifndef SK_STUDY_LEAKS_H
#define SK_STUDY_LEAKS_H

#include "study/study.h"

/* Passes over test sets that are not finished yet. */
SK_MUST_USE bool sk_check_no_leak(const sk_study *study, const sk_product *weights, sk_error *error);

#endif
