/* The main results and their tests. */
#include <gsl/gsl_cdf.h>
#include <math.h>

#include "analysis/neural/findings.h"
#include "stats/correlation.h"

#define LESS_CONTROL "challenge less control"

static void add_tested(sk_findings *self, const char *measure, const char *subject, sk_median estimate,
                       const char *test_name, sk_test test)
{
    sk_neural_finding finding = {g_strdup(measure), g_strdup(subject), estimate, test_name, test};
    g_array_append_val(self->results, finding);
}

static void add(sk_findings *self, const char *measure, const char *subject, sk_median estimate)
{
    add_tested(self, measure, subject, estimate, NULL, (sk_test){NAN, NAN, NAN, NAN, NAN, NAN});
}

static void add_count(sk_findings *self, const char *measure, const char *subject, size_t count, size_t among)
{
    add(self, measure, subject, (sk_median){(double)count, {NAN, NAN}, among});
}

static void add_correlation(sk_findings *self, const char *measure, const char *subject, sk_test test)
{
    add_tested(self, measure, subject, (sk_median){test.estimate, {NAN, NAN}, test.count}, "t of the correlation",
               test);
}

static void add_paired(sk_findings *self, const char *measure, const char *subject, const double *a, const double *b,
                       size_t count)
{
    const sk_test test = sk_paired_t(a, b, count);
    const double margin = test.df > 0 ? gsl_cdf_tdist_Qinv(0.025, test.df) * test.standard_error : NAN;
    add_tested(self, measure, subject,
               (sk_median){test.estimate, {test.estimate - margin, test.estimate + margin}, test.count}, "paired t",
               test);
}

/* For ratios, whose mean follows the few that divide by almost nothing. */
static void add_median_difference(sk_findings *self, const char *measure, const char *subject, const double *a,
                                  const double *b, size_t count)
{
    g_autofree double *differences = g_new(double, count);
    unsigned above = 0, below = 0;
    for (size_t i = 0; i < count; i++) {
        differences[i] = a[i] - b[i];
        above += a[i] > b[i];
        below += a[i] < b[i];
    }
    const double p = above + below ? fmin(1, 2 * gsl_cdf_binomial_P(MIN(above, below), 0.5, above + below)) : NAN;
    add_tested(self, measure, subject, sk_median_of(differences, count), "sign test",
               (sk_test){.statistic = above, .df = NAN, .p = p});
}

static void correct_from(sk_findings *self, guint first, const char *test_name)
{
    for (guint i = first; i < self->results->len; i++) {
        sk_neural_finding *finding = &g_array_index(self->results, sk_neural_finding, i);
        finding->test.p = sk_bonferroni(finding->test.p, self->results->len - first);
        finding->test_name = test_name;
    }
}

static void describe_i1(sk_findings *self)
{
    const size_t count = self->images->count;
    const sk_performance *primates = self->behaviour ? self->behaviour->main : NULL;
    if (primates)
        add(self, "median I1", "primates", sk_median_of(primates->i1, count));
    if (primates && self->behaviour->trials)
        add(self, "split-half reliability of I1", "primates", primates->reliability);
    for (const sk_layer_findings *layer = self->layers; layer < self->layers + self->layer_count; layer++)
        for (size_t step = 0; step < layer->saved->steps->len; step++) {
            g_autofree char *label = sk_step_label(layer, step);
            const double *i1 = sk_matrix_at(&layer->decoding.i1, step);
            add(self, "median I1", label, sk_median_of(i1, count));
            if (primates)
                add_correlation(self, "r of I1 with the primates'", label, sk_pearson_test(i1, primates->i1, count));
        }
    for (sk_image_group group = 0; self->by_threshold && group < SK_GROUPS; group++)
        add_count(self, "images within the thresholds", sk_group_name(group),
                  sk_group_size(self->by_threshold, count, group), count);
    for (const sk_cohort *cohort = self->cohorts; self->cohort_count > 1 && cohort < self->cohorts + SK_GROUPS;
         cohort++) {
        g_autofree double *i1 = primates ? sk_cohort_values(self, cohort, primates->i1) : NULL;
        add_count(self, "images compared", cohort->name, cohort->size, count);
        if (i1)
            add(self, "median I1 of primates", cohort->name, sk_median_of(i1, count));
    }
}

static void compare_solution_times(sk_findings *self)
{
    const size_t count = self->images->count;
    for (const sk_cohort *cohort = self->cohorts; cohort < self->cohorts + self->cohort_count; cohort++) {
        g_autofree double *times = sk_cohort_values(self, cohort, self->ost_ms);
        const sk_median median = sk_median_of(times, count);
        add_count(self, "images with no solution time", cohort->name, cohort->size - median.count, cohort->size);
        add(self, "median solution time (ms)", cohort->name, median);
        if (5 * median.count < 4 * cohort->size)
            sk_add_note(self->notes,
                        "Only %zu of %zu images (%s) have a solution time, and the medians are of those "
                        "alone. A lower --level takes in more.",
                        median.count, cohort->size, cohort->name);
    }
    if (self->cohort_count < SK_GROUPS)
        return;
    g_autofree double *control = sk_cohort_values(self, &self->cohorts[SK_CONTROL], self->ost_ms);
    g_autofree double *challenge = sk_cohort_values(self, &self->cohorts[SK_CHALLENGE], self->ost_ms);
    const sk_random random = sk_random_child((sk_random){(uint64_t)self->options.seed}, "lag");
    add_tested(self, "lag of the median solution time (ms)", LESS_CONTROL,
               sk_median_difference(challenge, control, count, random), "two-sample t",
               sk_two_sample_t(sk_summarise(challenge, count), sk_summarise(control, count)));
}

static void compare_latencies(sk_findings *self)
{
    const size_t sites = self->responses->used_count;
    const sk_cohort *control = &self->cohorts[SK_CONTROL], *challenge = &self->cohorts[SK_CHALLENGE];
    for (const sk_cohort *cohort = self->cohorts; cohort < self->cohorts + self->cohort_count; cohort++) {
        add(self, "median onset latency of sites (ms)", cohort->name, sk_median_of(cohort->onsets_ms, sites));
        add(self, "median peak latency of sites (ms)", cohort->name, sk_median_of(cohort->peaks_ms, sites));
    }
    if (self->cohort_count == SK_GROUPS) {
        add_paired(self, "mean onset latency of sites (ms)", LESS_CONTROL, challenge->onsets_ms, control->onsets_ms,
                   sites);
        add_paired(self, "mean peak latency of sites (ms)", LESS_CONTROL, challenge->peaks_ms, control->peaks_ms,
                   sites);
    }
    add_correlation(self, "r of onset latency with solution time", "all",
                    sk_pearson_test(self->onsets_ms, self->ost_ms, self->images->count));
    add_correlation(self, "r of the mean rate's onset with solution time", "all",
                    sk_pearson_test(self->population_onsets_ms, self->ost_ms, self->images->count));
}

static void compare_networks_in_time(sk_findings *self)
{
    const sk_layer_findings *end = self->layers + self->layer_count;
    for (const sk_layer_findings *layer = self->layers; layer < end; layer++)
        if (layer->solution_steps)
            add_correlation(self, "Spearman's rho of solution steps with solution times", layer->label,
                            sk_spearman_test(layer->solution_steps, self->ost_ms, self->images->count));
    if (!self->responses || !self->reference || !self->reference->predictivity->late.count)
        return;
    for (const sk_layer_findings *layer = self->layers; layer < end; layer++)
        for (size_t step = 0; step < layer->saved->steps->len; step++) {
            g_autofree char *label = sk_step_label(layer, step);
            add(self, "median predictivity on late images", label, layer->predictivity[step].late);
        }
    const guint first = self->results->len;
    const sk_predictivity *reference = &self->reference->predictivity[self->reference_step];
    g_autofree char *reference_label = sk_step_label(self->reference, self->reference_step);
    for (const sk_layer_findings *layer = self->layers; layer < end; layer++)
        for (size_t step = 0; step < layer->saved->steps->len; step++) {
            g_autofree char *label = sk_step_label(layer, step);
            g_autofree char *subject = g_strdup_printf("%s less %s", label, reference_label);
            if (&layer->predictivity[step] != reference)
                add_median_difference(self, "median difference in predictivity on late images", subject,
                                      layer->predictivity[step].late_sites, reference->late_sites,
                                      self->responses->used_count);
        }
    correct_from(self, first, "sign test, Bonferroni");
}

static double *category_means(const sk_findings *self, const sk_cohort *cohort, const double *i1)
{
    const size_t categories = self->images->categories->texts->len;
    double *means = g_new0(double, categories);
    g_autofree double *counts = g_new0(double, categories);
    for (size_t i = 0; i < self->images->count; i++)
        if (cohort->members[i] && !isnan(i1[i])) {
            means[self->images->all[i].category] += i1[i];
            counts[self->images->all[i].category]++;
        }
    for (size_t c = 0; c < categories; c++)
        means[c] /= counts[c];
    return means;
}

static void compare_maskings(sk_findings *self)
{
    const size_t categories = self->images->categories->texts->len;
    const guint first = self->results->len;
    for (guint m = 0; m < self->behaviour->maskings->len; m++) {
        const sk_performance *performance = self->behaviour->maskings->pdata[m];
        if (!performance->masked && performance != self->behaviour->main)
            continue;
        double *control = category_means(self, &self->cohorts[SK_CONTROL], performance->i1);
        g_autofree double *challenge = category_means(self, &self->cohorts[SK_CHALLENGE], performance->i1);
        if (performance->masked)
            add_paired(self, "mean I1 under a mask, control less challenge", performance->masking, control, challenge,
                       categories);
        for (size_t c = 0; c < categories; c++)
            control[c] -= challenge[c];
        sk_masked_gap effect = {performance, control, sk_median_of(control, categories)};
        g_array_append_val(self->masking_effects, effect);
    }
    correct_from(self, first, "paired t, Bonferroni");
}

void sk_findings_compare(sk_findings *self)
{
    const GPtrArray *maskings = self->behaviour ? self->behaviour->maskings : NULL;
    describe_i1(self);
    if (self->responses)
        add_count(self, "sites that meet the criteria", "all", self->responses->included_count,
                  self->responses->site_count);
    if (self->ost_ms)
        compare_solution_times(self);
    if (self->responses)
        compare_latencies(self);
    if (self->ost_ms)
        compare_networks_in_time(self);
    if (maskings && self->cohort_count == SK_GROUPS && ((sk_performance *)maskings->pdata[maskings->len - 1])->masked)
        compare_maskings(self);
}
