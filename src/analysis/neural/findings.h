/* Every analysis that the inputs allow. A part that they do not allow is NULL. Arrays follow the images. */
#ifndef SK_ANALYSIS_NEURAL_FINDINGS_H
#define SK_ANALYSIS_NEURAL_FINDINGS_H

#include "analysis/neural/behaviour.h"
#include "analysis/neural/decoder.h"
#include "analysis/neural/groups.h"
#include "analysis/neural/layers.h"
#include "analysis/neural/predictivity.h"
#include "analysis/neural/strength.h"

/* The paper's level for populations that are too small to reach the primates' I1. */
#define SK_USUAL_LEVEL 1.0

typedef struct {
    const sk_saved_layer *saved;
    char *label;                   /* the network and the layer */
    sk_decoding decoding;          /* for each step */
    sk_predictivity *predictivity; /* for each step */
    double *solution_steps;        /* if it has several */
    sk_image_group *by_threshold;  /* at its last step */
} sk_layer_findings;

/* The control images, the challenge images, or if there are no groups all of them. */
typedef struct {
    const char *name;
    bool *members;
    size_t size;
    sk_summary *rates;            /* over the used sites, for each bin, less their baselines */
    double *onsets_ms, *peaks_ms; /* for each used site, of its mean over the members */
} sk_cohort;

/* Control less challenge I1, under one masking. */
typedef struct {
    const sk_performance *of;
    double *by_category;
    sk_median median;
} sk_masked_gap;

/* One line of the main results. */
typedef struct {
    char *measure, *subject;
    sk_median estimate;
    const char *test_name; /* NULL without a test */
    sk_test test;
} sk_neural_finding;

typedef struct {
    sk_neural_options options; /* with the defaults filled in */
    GPtrArray *notes;
    sk_images *images;
    sk_set *set;
    sk_behaviour *behaviour;

    GPtrArray *saved_layers;
    sk_layer_findings *layers;
    size_t layer_count;
    /* What the primates are compared with. */
    const sk_layer_findings *reference;
    size_t reference_step;
    const double *reference_i1;
    sk_image_group *by_threshold, *groups;

    sk_recordings *recordings;
    sk_responses *responses;
    sk_decoding decoding; /* for each evoked bin */
    double *levels, *ost_ms;
    double *onsets_ms, *peaks_ms; /* of each image, as the mean over the used sites */
    double *population_onsets_ms; /* of each image, from the used sites' mean rate */

    sk_cohort cohorts[SK_GROUPS];
    size_t cohort_count;
    GArray *masking_effects; /* of sk_masked_gap */
    GPtrArray *predictors;   /* of sk_predictor */
    GArray *results;         /* of sk_neural_finding */
} sk_findings;

/* With `groups_only`, decodes just the reference and compares nothing. Borrows the options' texts. */
SK_MUST_USE sk_findings *sk_findings_make(const sk_neural_options *options, bool groups_only, sk_error *error);
void sk_findings_free(sk_findings *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_findings, sk_findings_free)

/* The steps of sk_findings_make, in order. */
SK_MUST_USE bool sk_findings_read(sk_findings *self, bool groups_only, sk_error *error);
void sk_findings_time_cohorts(sk_findings *findings);
void sk_findings_compare(sk_findings *self);

static inline int sk_step_number(const sk_layer_findings *layer, size_t step)
{
    return g_array_index(layer->saved->steps, sk_layer_step, step).number;
}

/* The layer's label, with the step if it has several. Free with g_free. */
char *sk_step_label(const sk_layer_findings *layer, size_t step);
/* A copy in which other images' values are NaN. Free with g_free. */
double *sk_cohort_values(const sk_findings *findings, const sk_cohort *cohort, const double *values);

#endif
