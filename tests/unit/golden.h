/* A back end against outputs computed in float64 by other code: see tests/golden/README.md. Both fail the test. */
#ifndef SK_TESTS_GOLDEN_H
#define SK_TESTS_GOLDEN_H

#include "backends/backend.h"

/* `also_in_a_batch` asks for the same bytes when the images are run among others. */
void check_golden_logits(const sk_backend *backend, const char *model, bool also_in_a_batch);
/* Passes at once if the model's file has no values by step. */
void check_golden_steps(const sk_backend *backend, const char *model);

#endif
