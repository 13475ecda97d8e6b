#include "analysis/neural/predictivity.h"

#include <math.h>

#include "analysis/neural/decoder.h"
#include "base/parallel.h"
#include "stats/correlation.h"
#include "stats/pls.h"

/* Rows are the used sites, each with its three parts of the trials. Both are about the training images' mean. */
typedef struct {
    sk_matrix measured, predicted;
} outcome;

static void outcome_clear(outcome *self)
{
    sk_matrix_clear(&self->measured);
    sk_matrix_clear(&self->predicted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(outcome, outcome_clear)

typedef struct {
    const sk_responses *responses;
    const sk_points *layer;
    const double *ost_ms;
    const sk_neural_options *options;
    sk_predictivity *result;
    sk_split splits[SK_HALVES];
    outcome late[SK_HALVES];
    size_t *late_bins;     /* for each image; SIZE_MAX unless it is late */
    sk_site_fit *unsolved; /* laid out like the fits */
} job;

static void job_clear(job *self)
{
    for (int half = 0; half < SK_HALVES; half++) {
        sk_split_clear(&self->splits[half]);
        outcome_clear(&self->late[half]);
    }
    g_free(self->late_bins);
    g_free(self->unsolved);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(job, job_clear)

static bool find_components(void *context, size_t half, int worker G_GNUC_UNUSED, sk_error *error)
{
    job *self = context;
    const sk_split *split = &self->splits[half];
    const size_t rows = self->responses->used_count * SK_TRIAL_PARTS;
    return sk_matrix_zeros(&self->late[half].measured, rows, split->test_count, error) &&
           sk_matrix_zeros(&self->late[half].predicted, rows, split->test_count, error) &&
           sk_pca_fit(self->layer, split, (size_t)self->options->principal_components, &self->result->components[half],
                      error);
}

/* A training image with no trial takes the mean, and so has no pull on the fit. */
static void centre_row(const float *means, const sk_split *split, double *train, double *test)
{
    for (size_t i = 0; i < split->train_count; i++)
        train[i] = means[split->train[i]];
    const double mean = sk_summarise(train, split->train_count).mean;
    for (size_t i = 0; i < split->train_count; i++)
        train[i] = isnan(train[i]) ? 0 : train[i] - mean;
    for (size_t i = 0; i < split->test_count; i++)
        test[i] = means[split->test[i]] - mean;
}

static sk_site_fit score_site(const outcome *from, size_t site)
{
    const size_t first = site * SK_TRIAL_PARTS, count = from->measured.columns;
    const sk_matrix measured = sk_matrix_rows(&from->measured, first, SK_TRIAL_PARTS);
    const sk_matrix predicted = sk_matrix_rows(&from->predicted, first, SK_TRIAL_PARTS);
    sk_site_fit fit = {
        sk_pearson(sk_matrix_at(&measured, SK_ALL_TRIALS), sk_matrix_at(&predicted, SK_ALL_TRIALS), count),
        sk_spearman_brown(
            sk_pearson(sk_matrix_at(&measured, SK_ODD_TRIALS), sk_matrix_at(&measured, SK_EVEN_TRIALS), count)),
        sk_spearman_brown(
            sk_pearson(sk_matrix_at(&predicted, SK_ODD_TRIALS), sk_matrix_at(&predicted, SK_EVEN_TRIALS), count)),
        NAN};
    if (fit.site_reliability > 0 && fit.model_reliability > 0)
        fit.predictivity = fit.r * fit.r / (fit.site_reliability * fit.model_reliability);
    return fit;
}

static void keep_columns(sk_matrix *matrix, const bool *kept)
{
    double *to = matrix->values;
    size_t count = 0;
    for (size_t j = 0; j < matrix->columns; j++)
        count += kept[j];
    for (size_t i = 0; i < matrix->rows; i++)
        for (size_t j = 0; j < matrix->columns; j++)
            if (kept[j])
                *to++ = sk_matrix_at(matrix, i)[j];
    matrix->columns = count;
}

/* Drops the other images from the outcome. */
static void score_subset(outcome *from, const bool *kept, sk_site_fit *fits)
{
    keep_columns(&from->measured, kept);
    keep_columns(&from->predicted, kept);
    for (size_t site = 0; site < from->measured.rows / SK_TRIAL_PARTS; site++)
        fits[site] = from->measured.columns < SK_LEAST_SCORED_IMAGES ? (sk_site_fit){NAN, NAN, NAN, NAN}
                                                                     : score_site(from, site);
}

static void copy_column(const sk_matrix *from, const sk_matrix *to, size_t column)
{
    for (size_t i = 0; i < from->rows; i++)
        sk_matrix_at(to, i)[column] = sk_matrix_at(from, i)[column];
}

static bool fit_bin(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const job *self = context;
    const sk_responses *responses = self->responses;
    const size_t bin = responses->evoked.first + index / SK_HALVES, half = index % SK_HALVES;
    const size_t sites = responses->used_count, rows = sites * SK_TRIAL_PARTS;
    const sk_split *split = &self->splits[half];
    g_auto(sk_matrix) targets = {0};
    g_auto(outcome) own = {0};
    if (!sk_matrix_zeros(&targets, rows, split->train_count, error) ||
        !sk_matrix_zeros(&own.measured, rows, split->test_count, error))
        return false;
    for (size_t row = 0; row < rows; row++)
        centre_row(sk_site_means(responses, responses->used[row / SK_TRIAL_PARTS], row % SK_TRIAL_PARTS, bin), split,
                   sk_matrix_at(&targets, row), sk_matrix_at(&own.measured, row));
    if (!sk_pls_predict(&self->result->components[half], &targets, (size_t)self->options->pls_components,
                        &own.predicted, error))
        return false;
    for (size_t site = 0; site < sites; site++)
        self->result->fits[index * sites + site] = score_site(&own, site);
    g_autofree bool *unsolved = g_new0(bool, split->test_count);
    for (size_t i = 0; i < split->test_count; i++) {
        unsolved[i] = self->ost_ms[split->test[i]] >= responses->times_ms[bin];
        if (self->late_bins[split->test[i]] == bin) {
            copy_column(&own.measured, &self->late[half].measured, i);
            copy_column(&own.predicted, &self->late[half].predicted, i);
        }
    }
    score_subset(&own, unsolved, self->unsolved + index * sites);
    return true;
}

static size_t *find_late_bins(const sk_responses *responses, const double *ost_ms, size_t *late_images)
{
    size_t *bins = g_new(size_t, responses->image_count);
    for (size_t image = 0; image < responses->image_count; image++) {
        size_t bin = responses->evoked.first;
        while (bin + 1 < responses->bin_count &&
               ost_ms[image] > (responses->times_ms[bin] + responses->times_ms[bin + 1]) / 2)
            bin++;
        bins[image] = ost_ms[image] > SK_LATE_MS ? bin : SIZE_MAX;
        *late_images += ost_ms[image] > SK_LATE_MS;
    }
    return bins;
}

/* Leaves each site's value of one field in `values`. */
static sk_median median_over_sites(const sk_site_fit *fits, size_t sites, size_t field, double *values)
{
    for (size_t site = 0; site < sites; site++) {
        const double halves[SK_HALVES] = {G_STRUCT_MEMBER(double, &fits[site], field),
                                          G_STRUCT_MEMBER(double, &fits[sites + site], field)};
        values[site] = sk_summarise(halves, SK_HALVES).mean;
    }
    return sk_median_of(values, sites);
}

static void summarise(job *self)
{
    const size_t sites = self->responses->used_count, score = offsetof(sk_site_fit, predictivity);
    sk_predictivity *result = self->result;
    g_autofree double *values = g_new(double, sites);
    for (size_t bin = 0; bin < self->responses->evoked.count; bin++) {
        const sk_site_fit *fits = result->fits + bin * SK_HALVES * sites;
        result->bins[bin].all = median_over_sites(fits, sites, score, values);
        result->bins[bin].unsolved = median_over_sites(self->unsolved + bin * SK_HALVES * sites, sites, score, values);
        result->bins[bin].r = median_over_sites(fits, sites, offsetof(sk_site_fit, r), values).value;
        result->bins[bin].site_reliability =
            median_over_sites(fits, sites, offsetof(sk_site_fit, site_reliability), values).value;
    }
    g_autofree sk_site_fit *late = g_new0(sk_site_fit, SK_HALVES * sites);
    for (size_t half = 0; half < SK_HALVES; half++) {
        const sk_split *split = &self->splits[half];
        g_autofree bool *is_late = g_new0(bool, split->test_count);
        for (size_t i = 0; i < split->test_count; i++)
            is_late[i] = self->late_bins[split->test[i]] != SIZE_MAX;
        score_subset(&self->late[half], is_late, late + half * sites);
        sk_matrix_clear(&result->components[half].train);
        sk_matrix_clear(&result->components[half].test);
    }
    result->late = median_over_sites(late, sites, score, result->late_sites);
}

bool sk_predictivity_measure(const sk_responses *responses, const sk_points *layer, const double *ost_ms,
                             const sk_neural_options *options, sk_predictivity *result, sk_error *error)
{
    const size_t tasks = responses->evoked.count * SK_HALVES, sites = responses->used_count;
    const double images = (double)responses->image_count;
    *result = (sk_predictivity){g_new(sk_site_fit, tasks * sites), g_new(sk_bin_predictivity, responses->evoked.count),
                                g_new(double, sites)};
    g_auto(job) self = {responses,
                        layer,
                        ost_ms,
                        options,
                        result,
                        .late_bins = find_late_bins(responses, ost_ms, &result->late_images),
                        .unsolved = g_new(sk_site_fit, tasks * sites)};
    for (size_t half = 0; half < SK_HALVES; half++)
        self.splits[half] = sk_images_split(responses->recordings->images, SK_HALVES, half);
    const int threads = sk_threads_that_fit(options->threads, 48 * images * (double)sites + 12 * images * images);
    if (!sk_parallel_for(NULL, SK_HALVES, threads, find_components, &self, error) ||
        !sk_parallel_for("Predicting sites", tasks, threads, fit_bin, &self, error))
        return false;
    summarise(&self);
    return true;
}

void sk_predictivity_clear(sk_predictivity *result)
{
    g_free(result->fits);
    g_free(result->bins);
    g_free(result->late_sites);
    for (int half = 0; half < SK_HALVES; half++)
        sk_pca_clear(&result->components[half]);
}
