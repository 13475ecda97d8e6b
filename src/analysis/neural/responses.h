/* What the analyses need of the trials: their means, and each site's quality and latency. */
#ifndef SK_ANALYSIS_NEURAL_RESPONSES_H
#define SK_ANALYSIS_NEURAL_RESPONSES_H

#include "analysis/neural/recordings.h"
#include "stimkiln/neural.h"

/* The paper's criteria for a site. The first is a p value. */
#define SK_DRIVE_ALPHA 0.05
#define SK_LEAST_RELIABILITY 0.6
#define SK_LEAST_SELECTIVITY 1.0

/* The halves take the trials that a site has of an image in turn. */
typedef enum { SK_ALL_TRIALS, SK_ODD_TRIALS, SK_EVEN_TRIALS, SK_TRIAL_PARTS } sk_trial_part;

typedef struct {
    double onset_ms, peak_ms;
} sk_latency;

typedef struct {
    const char *name;
    size_t trials, images; /* of those that it has trials of */
    double baseline;       /* its mean rate in that window; 0 if there is none */
    double drive, drive_p, split_spearman, reliability, selectivity;
    sk_latency latency;
    bool included;
    float *means; /* [parts, bins, images]; NaN with no trial */
} sk_site;

typedef struct {
    size_t first, count;
} sk_bins;

typedef struct {
    const sk_recordings *recordings;
    const double *times_ms;
    size_t image_count, bin_count;
    sk_bins evoked, response, baseline; /* the first is all from the onset on; the last may be empty */
    sk_site *sites;
    const sk_site **used;
    size_t site_count, used_count, included_count;
} sk_responses;

/* `options` has its defaults filled in. The result borrows from `recordings`. */
SK_MUST_USE sk_responses *sk_responses_read(const sk_recordings *recordings, const sk_neural_options *options,
                                            GPtrArray *notes, sk_error *error);
void sk_responses_free(sk_responses *responses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_responses, sk_responses_free)

/* A value for each image. */
static inline float *sk_site_means(const sk_responses *responses, const sk_site *site, sk_trial_part part, size_t bin)
{
    return site->means + (part * responses->bin_count + bin) * responses->image_count;
}

/* Fills the site's mean rate at each bin, less its baseline, over the images that are `chosen`; NULL for all. */
void sk_site_time_course(const sk_responses *responses, const sk_site *site, const bool *chosen, double *rates);
/* Of such a time course. NaN if it never rises above 0. */
sk_latency sk_latency_of(const sk_responses *responses, const double *rates);

/* Fills in the site from its trials, whose `means` must have room. */
SK_MUST_USE bool sk_site_measure(const sk_responses *responses, const sk_site_trials *trials,
                                 const sk_neural_options *options, sk_site *site, sk_error *error);

/* An sk_decoder_input for the evoked bins: each used site as a z-score, and 0 where it has no trial. */
SK_MUST_USE bool sk_population_input(const void *responses, size_t moment, const sk_split *split, sk_matrix *train,
                                     sk_matrix *test, sk_error *error);

#endif
