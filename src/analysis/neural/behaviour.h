/* I1 of people or monkeys, from their two-choice trials or from a table that gives it. */
#ifndef SK_ANALYSIS_NEURAL_BEHAVIOUR_H
#define SK_ANALYSIS_NEURAL_BEHAVIOUR_H

#include "analysis/neural/images.h"
#include "stats/median.h"
#include "stimkiln/neural.h"

enum { SK_RELIABILITY_SPLITS = 100 };

/* The trials of one masking and target duration, with all observers pooled. Arrays follow the analysis's images; NaN
   where there is none. */
typedef struct {
    char *masking; /* "" for none, unless that has several durations */
    bool masked;
    size_t trial_count;
    double *trials, *hit_rates, *i1;
    sk_median reliability; /* the interval holds 95% of the splits, and the count is of images */
} sk_performance;

typedef struct {
    const char *path;
    size_t trials, observers;   /* 0 where the table does not say */
    GPtrArray *maskings;        /* of sk_performance; the unmasked come first, and briefer ones before longer */
    const sk_performance *main; /* that decides groups and solution times */
} sk_behaviour;

/* If `images` points to NULL, the table's own are put there, and the caller frees them. */
SK_MUST_USE sk_behaviour *sk_behaviour_read(const sk_neural_options *options, sk_images **images, GPtrArray *notes,
                                            sk_error *error);
void sk_behaviour_free(sk_behaviour *behaviour);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_behaviour, sk_behaviour_free)

#endif
