/* How a network is run over time, and what is read from it. Steps count from 0. */
#ifndef SK_MODELS_OPTIONS_H
#define SK_MODELS_OPTIONS_H

#include "base/error.h"

enum { SK_MAX_STEPS = 50 };

/* In a sweep each area reads the area below at the same step. Lateral and top-down input come from the step before. */
typedef enum { SK_SCHEDULE_DEFAULT, SK_SCHEDULE_SWEEP, SK_SCHEDULE_COUNT } sk_schedule;

/* All zeros give the network as its authors run it. */
typedef struct {
    int steps; /* 0 for the network's own number */
    sk_schedule schedule;
    bool every_step;           /* logits and features at every step, not only at the last */
    int mask_step;             /* the first step that sees the mask and not the stimulus; 0 for no mask */
    const char *const *layers; /* to record at every step that computes them */
    size_t layer_count;
} sk_network_options;

/* What a value depends on, as a set of bits. One with none is the same for every image. */
enum {
    SK_FROM_STIMULUS = 1,
    SK_FROM_MASK = 2,
    SK_FROM_TOP_DOWN = 4, /* a top-down signal that itself depends on the stimulus or the mask */
};

const char *sk_schedule_name(sk_schedule schedule);
SK_MUST_USE bool sk_schedule_parse(const char *name, sk_schedule *schedule, sk_error *error);

#endif
