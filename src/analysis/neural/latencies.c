/* The population's time course and latencies, for each image and each cohort. */
#include <math.h>

#include "analysis/neural/findings.h"

static void time_images(sk_findings *self)
{
    const sk_responses *responses = self->responses;
    const size_t count = responses->image_count;
    g_autofree double *rates = g_new(double, responses->bin_count), *responding = g_new0(double, count);
    self->onsets_ms = g_new0(double, count);
    self->peaks_ms = g_new0(double, count);
    for (size_t s = 0; s < responses->used_count; s++)
        for (size_t image = 0; image < count; image++) {
            const sk_site *site = responses->used[s];
            for (size_t bin = 0; bin < responses->bin_count; bin++)
                rates[bin] = sk_site_means(responses, site, SK_ALL_TRIALS, bin)[image] - site->baseline;
            const sk_latency latency = sk_latency_of(responses, rates);
            if (isnan(latency.onset_ms))
                continue;
            self->onsets_ms[image] += latency.onset_ms;
            self->peaks_ms[image] += latency.peak_ms;
            responding[image]++;
        }
    for (size_t image = 0; image < count; image++) {
        self->onsets_ms[image] /= responding[image];
        self->peaks_ms[image] /= responding[image];
    }
}

/* One site's trials of one image are so few that noise often passes a tenth of the peak before the response does. */
static void time_population(sk_findings *self)
{
    const sk_responses *responses = self->responses;
    g_autofree double *rates = g_new(double, responses->bin_count), *by_site = g_new(double, responses->used_count);
    self->population_onsets_ms = g_new(double, responses->image_count);
    for (size_t image = 0; image < responses->image_count; image++) {
        for (size_t bin = 0; bin < responses->bin_count; bin++) {
            for (size_t s = 0; s < responses->used_count; s++)
                by_site[s] = sk_site_means(responses, responses->used[s], SK_ALL_TRIALS, bin)[image] -
                             responses->used[s]->baseline;
            rates[bin] = sk_summarise(by_site, responses->used_count).mean;
        }
        self->population_onsets_ms[image] = sk_latency_of(responses, rates).onset_ms;
    }
}

static void time_cohort(const sk_responses *responses, sk_cohort *cohort)
{
    const size_t sites = responses->used_count, bins = responses->bin_count;
    g_autofree double *rates = g_new(double, bins), *by_bin = g_new(double, bins *sites);
    cohort->onsets_ms = g_new(double, sites);
    cohort->peaks_ms = g_new(double, sites);
    cohort->rates = g_new(sk_summary, bins);
    for (size_t s = 0; s < sites; s++) {
        sk_site_time_course(responses, responses->used[s], cohort->members, rates);
        const sk_latency latency = sk_latency_of(responses, rates);
        cohort->onsets_ms[s] = latency.onset_ms;
        cohort->peaks_ms[s] = latency.peak_ms;
        for (size_t bin = 0; bin < bins; bin++)
            by_bin[bin * sites + s] = rates[bin];
    }
    for (size_t bin = 0; bin < bins; bin++)
        cohort->rates[bin] = sk_summarise(by_bin + bin * sites, sites);
}

void sk_findings_time_cohorts(sk_findings *findings)
{
    time_images(findings);
    time_population(findings);
    for (size_t i = 0; i < findings->cohort_count; i++)
        time_cohort(findings->responses, &findings->cohorts[i]);
}
