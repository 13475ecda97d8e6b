/* Which properties of the images predict their solution times. */
#ifndef SK_ANALYSIS_NEURAL_STRENGTH_H
#define SK_ANALYSIS_NEURAL_STRENGTH_H

#include "analysis/neural/images.h"
#include "stats/tests.h"

#define SK_ALL_PROPERTIES "all properties"
#define SK_I1_GAP "primate I1 less network I1"

typedef struct {
    char *name;
    double *values;   /* for each image; NaN where unknown */
    bool by_presence; /* compared with and without it, and not by its extremes */
    sk_summary low, high;
    sk_test anova, spearman;
    double f_sd, corrected_p;
} sk_predictor;

/* A list of sk_predictor. */
GPtrArray *sk_predictors_new(void);
/* Takes `values`. */
void sk_predictors_add(GPtrArray *predictors, const char *name, double *values);
/* Adds each column of numbers that varies, unless the list has one of its name. A set stands for its stimuli.csv. */
SK_MUST_USE bool sk_predictors_read(GPtrArray *predictors, const sk_images *images, const char *path, GPtrArray *notes,
                                    sk_error *error);
/* Adds the solution times that a linear regression on two or more predictors gives for held-out images. */
SK_MUST_USE bool sk_predictors_combine(GPtrArray *predictors, const sk_images *images, const double *ost_ms,
                                       sk_error *error);
void sk_predictors_test(const GPtrArray *predictors, const double *ost_ms, size_t count, uint64_t seed);

#endif
