/* How much of each site's explainable variance a layer predicts, bin by bin. */
#ifndef SK_ANALYSIS_NEURAL_PREDICTIVITY_H
#define SK_ANALYSIS_NEURAL_PREDICTIVITY_H

#include "analysis/neural/responses.h"
#include "stats/median.h"

/* Half h tests the images whose fold is h modulo 2, and trains on the others. */
enum { SK_HALVES = 2 };
/* A late image is solved after this time. A half with fewer such images, or unsolved ones, is not scored on them. */
#define SK_LATE_MS 150.0
enum { SK_LEAST_SCORED_IMAGES = 10 };

typedef struct {
    double r, site_reliability, model_reliability, predictivity;
} sk_site_fit;

/* Medians over the used sites, each taken as the mean of its halves. */
typedef struct {
    sk_median all, unsolved; /* the second is on the images whose solution time is this bin or later */
    double r, site_reliability;
} sk_bin_predictivity;

typedef struct {
    sk_site_fit *fits;         /* [evoked bins, halves, used sites] */
    sk_bin_predictivity *bins; /* for the evoked ones */
    double *late_sites;        /* each site's, on the late images, each at the bin nearest its solution time */
    sk_median late;
    size_t late_images;
    sk_pca components[SK_HALVES]; /* without their scores */
} sk_predictivity;

/* `options` has its defaults filled in. */
SK_MUST_USE bool sk_predictivity_measure(const sk_responses *responses, const sk_points *layer, const double *ost_ms,
                                         const sk_neural_options *options, sk_predictivity *result, sk_error *error);
void sk_predictivity_clear(sk_predictivity *result);

#endif
