#include "stats/median.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "stats/resample.h"

enum { RESAMPLES = 2000 };

static size_t copy_present(const double *values, size_t count, double *to)
{
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            to[present++] = values[i];
    return present;
}

/* Reorders the values. */
static double select_median(double *values, size_t count)
{
    return count ? gsl_stats_median(values, 1, count) : NAN;
}

sk_median sk_median_of(const double *values, size_t count)
{
    g_autofree double *present = g_new(double, count + 1);
    sk_median median = {.interval = {NAN, NAN}, .count = copy_present(values, count, present)};
    median.value = select_median(present, median.count);
    size_t rank = median.count / 2;
    while (rank && gsl_cdf_binomial_P((unsigned)rank - 1, 0.5, (unsigned)median.count) > 0.025)
        rank--;
    if (rank)
        median.interval = (sk_interval){gsl_stats_select(present, 1, median.count, rank - 1),
                                        gsl_stats_select(present, 1, median.count, median.count - rank)};
    return median;
}

size_t sk_resample(const double *values, size_t count, sk_random *random, double *drawn)
{
    g_autofree double *present = g_new(double, count + 1), *times = g_new(double, count + 1);
    const size_t size = copy_present(values, count, present);
    sk_draw_with_replacement(random, size, times);
    for (size_t i = 0; i < size; i++)
        for (size_t copies = (size_t)times[i]; copies; copies--)
            *drawn++ = present[i];
    return size;
}

sk_median sk_median_difference(const double *a, const double *b, size_t count, sk_random random)
{
    const sk_median first = sk_median_of(a, count), second = sk_median_of(b, count);
    sk_median difference = {first.value - second.value, {NAN, NAN}, first.count + second.count};
    if (first.count < 2 || second.count < 2)
        return difference;
    g_autofree double *drawn = g_new(double, count), *resampled = g_new(double, RESAMPLES);
    for (size_t i = 0; i < RESAMPLES; i++) {
        resampled[i] = select_median(drawn, sk_resample(a, count, &random, drawn));
        resampled[i] -= select_median(drawn, sk_resample(b, count, &random, drawn));
    }
    difference.interval = sk_percentile_interval(resampled, RESAMPLES);
    return difference;
}
