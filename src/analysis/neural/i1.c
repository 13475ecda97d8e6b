#include "analysis/neural/i1.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

double sk_two_choice(double true_score, double distractor_score)
{
    return 1 / (1 + exp(distractor_score - true_score));
}

void sk_i1(const sk_images *images, const double *hit_rates, double *i1)
{
    const size_t categories = images->categories->texts->len;
    g_autofree double *misses = g_new0(double, categories), *counts = g_new0(double, categories);
    g_autofree double *z_false_alarms = g_new(double, categories);
    for (size_t i = 0; i < images->count; i++)
        if (!isnan(hit_rates[i])) {
            misses[images->all[i].category] += 1 - hit_rates[i];
            counts[images->all[i].category]++;
        }
    double all_misses = 0, all = 0;
    for (size_t c = 0; c < categories; c++) {
        all_misses += misses[c];
        all += counts[c];
    }
    for (size_t c = 0; c < categories; c++) {
        const double false_alarms = (all_misses - misses[c]) / (all - counts[c]);
        z_false_alarms[c] = all > counts[c] ? gsl_cdf_ugaussian_Pinv(MIN(false_alarms, 1)) : NAN;
    }
    for (size_t i = 0; i < images->count; i++) {
        const double z_hits = isnan(hit_rates[i]) ? NAN : gsl_cdf_ugaussian_Pinv(hit_rates[i]);
        i1[i] = CLAMP(z_hits - z_false_alarms[images->all[i].category], -SK_I1_LIMIT, SK_I1_LIMIT);
    }
}

double sk_solution_time(const double *times, const double *curve, size_t stride, size_t count, double level)
{
    for (size_t t = 0; t < count; t++) {
        const double now = curve[t * stride], before = t ? curve[(t - 1) * stride] : NAN;
        if (now >= level)
            return isnan(before) ? times[t]
                                 : times[t - 1] + (times[t] - times[t - 1]) * (level - before) / (now - before);
    }
    return NAN;
}
