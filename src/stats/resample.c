#include "stats/resample.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "stats/describe.h"

static size_t draw_below(sk_random *random, size_t limit)
{
    return sk_random_scale((uint32_t)(sk_random_next(random) >> 32), (uint32_t)limit);
}

void sk_random_order(sk_random *random, size_t count, size_t *order)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = draw_below(random, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

void sk_draw_half(sk_random *random, size_t count, double *weights)
{
    for (size_t i = 0, wanted = count / 2; i < count; i++) {
        weights[i] = draw_below(random, count - i) < wanted;
        wanted -= (size_t)weights[i];
    }
}

void sk_draw_with_replacement(sk_random *random, size_t count, double *weights)
{
    memset(weights, 0, count * sizeof *weights);
    for (size_t i = 0; i < count; i++)
        weights[draw_below(random, count)]++;
}

sk_interval sk_bootstrap(sk_random random, size_t count, size_t resamples, sk_weighted_statistic *statistic,
                         void *context)
{
    if (count < 2)
        return (sk_interval){NAN, NAN};
    g_autofree double *weights = g_new(double, count), *values = g_new0(double, resamples);
    for (size_t i = 0; i < resamples; i++) {
        sk_draw_with_replacement(&random, count, weights);
        values[i] = statistic(weights, count, context);
    }
    return sk_percentile_interval(values, resamples);
}

sk_interval sk_percentile_interval(const double *resampled, size_t count)
{
    if (2 * sk_summarise(resampled, count).count <= count)
        return (sk_interval){NAN, NAN};
    return (sk_interval){sk_quantile(resampled, count, 0.025), sk_quantile(resampled, count, 0.975)};
}

static double fisher_z(double r)
{
    const double nearly_one = 0.9999;
    return atanh(CLAMP(r, -nearly_one, nearly_one));
}

sk_interval sk_correlation_interval(double r, const double *resampled, size_t count)
{
    g_autofree double *z = g_new0(double, count + 1);
    for (size_t i = 0; i < count; i++)
        z[i] = fisher_z(resampled[i]);
    sk_summary spread = sk_summarise(z, count);
    if (2 * spread.count <= count || !(spread.sd > 0) || isnan(r))
        return (sk_interval){NAN, NAN};
    double margin = SK_NORMAL_95 * spread.sd;
    return (sk_interval){fmin(r, tanh(fisher_z(r) - margin)), fmax(r, tanh(fisher_z(r) + margin))};
}
