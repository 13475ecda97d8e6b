/* Running a network over some of a set's stimuli. */
#ifndef SK_EVAL_FORWARD_H
#define SK_EVAL_FORWARD_H

#include "eval/activations.h"
#include "eval/device.h"
#include "eval/feed.h"

typedef struct {
    const sk_network *network;
    const sk_device *device;
    int threads;
} sk_engine;

typedef enum { SK_LOGITS, SK_FEATURES } sk_output_kind;

typedef struct {
    sk_feed *feed;
    const size_t *stimuli;
    size_t count;
    sk_output_kind kind;
    bool unmasked;                     /* the stimulus stays on, even if the network has a mask */
    const sk_activations *activations; /* may be NULL */
    sk_progress *progress;             /* may be NULL */
} sk_pass;

/* The values of one stimulus at one step. */
size_t sk_output_width(const sk_network *network, sk_output_kind kind);

/* Finite values, as [stimuli of the pass, output steps, width]. Free with g_free. */
SK_MUST_USE float *sk_forward(const sk_engine *engine, const sk_pass *pass, sk_error *error);

/* Checks the values of one stimulus. `maker` is what the message blames. */
SK_MUST_USE bool sk_check_finite(const float *values, size_t count, const sk_set *set, size_t stimulus,
                                 const char *maker, sk_error *error);

#endif
