/* The runs that one call asks for. */
#ifndef SK_EVAL_LINEUP_H
#define SK_EVAL_LINEUP_H

#include "base/error.h"
#include "stimkiln/eval.h"

typedef struct {
    const char *model;
    char *weights, *folder;
} sk_entrant;

/* An array of sk_entrant: every model with all the weights, but an ONNX file as its own weights. It borrows the models'
 * names. */
SK_MUST_USE GPtrArray *sk_lineup(const sk_eval_options *options, sk_error *error);

#endif
