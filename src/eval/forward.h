/* Running a network over a set. */
#ifndef SK_EVAL_FORWARD_H
#define SK_EVAL_FORWARD_H

#include "backends/backend.h"
#include "stimkiln/set.h"

typedef struct {
    const sk_network *network;
    const sk_backend *backend;
    int threads;
} sk_engine;

typedef enum { SK_LOGITS, SK_FEATURES } sk_output_kind;

/* A row of finite values for each stimulus, which the network sees whole. Free with g_free. */
SK_MUST_USE float *sk_forward(const sk_engine *engine, const sk_set *set, sk_output_kind kind, const char *label,
                              sk_error *error);

/* Checks `width` values for each stimulus of the set. `maker` is what the message blames. */
SK_MUST_USE bool sk_check_finite(const float *values, size_t width, const sk_set *set, const char *maker,
                                 sk_error *error);

#endif
