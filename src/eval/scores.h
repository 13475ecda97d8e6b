/* A score for each class, for every stimulus and output step, and the responses that follow from them. */
#ifndef SK_EVAL_SCORES_H
#define SK_EVAL_SCORES_H

#include "eval/forward.h"
#include "eval/readout.h"
#include "stats/ridge.h"

typedef struct {
    const sk_engine *engine;
    const sk_readout *readout;
    sk_feed *feed, *training_feed; /* the second has the images that a readout with folds learns from */
    const sk_activations *activations;
    const char *label; /* of the progress line */
} sk_scoring;

typedef struct {
    size_t steps, width;
    float *values;     /* [stimuli, steps, width] */
    sk_ridge **ridges; /* [steps, folds] */
    size_t ridge_count;
} sk_scores;

SK_MUST_USE sk_scores *sk_score(const sk_scoring *scoring, sk_error *error);
void sk_scores_free(sk_scores *scores);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_scores, sk_scores_free)

float *sk_scores_at(const sk_scores *scores, size_t stimulus, size_t step);
/* The class with the highest score; a tie goes to the lowest. */
size_t sk_response(const sk_scores *scores, size_t stimulus, size_t step);
/* The response's share of the softmax. It means something only if the scores are log-probabilities. */
double sk_confidence(const sk_scores *scores, size_t stimulus, size_t step);
/* The first step whose confidence reaches the threshold and whose output can depend on the stimulus, or -1. */
int sk_reaction_step(const sk_scores *scores, const sk_network *network, size_t stimulus, double threshold);

#endif
