/* Both integrands are smooth and vanish at their ends, so plain sums over even steps converge very fast. */
#include "stats/studentized_range.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

enum { POINTS = 100, BISECTIONS = 30 };
static const double Z_STEP = 0.16, LOWEST_Z = -7, LEAST_LOG_DENSITY = -30, NEGLIGIBLE = 1e-12;

static double normal_below(double z)
{
    return erfc(-z * M_SQRT1_2) / 2;
}

/* The largest of the groups' standard normal values. */
typedef struct {
    double groups, below[POINTS], density[POINTS];
} maximum;

/* Given the maximum, the range exceeds `width` unless all other values lie within that of it. */
static double range_tail(const maximum *top, double width)
{
    double sum = 0;
    for (int i = 0; i < POINTS; i++) {
        if (top->density[i] < NEGLIGIBLE * NEGLIGIBLE)
            continue;
        double outside = fmin(normal_below(LOWEST_Z + i * Z_STEP - width) / top->below[i], 1);
        sum -= top->density[i] * expm1((top->groups - 1) * log1p(-outside));
    }
    return sum * Z_STEP;
}

double sk_studentized_range_tail(double q, double groups, double df)
{
    if (!(q >= 0 && groups >= 2 && df >= 1))
        return NAN;
    double bound = isinf(q) ? 0 : groups * (groups - 1) * gsl_cdf_tdist_Q(q * M_SQRT1_2, df);
    if (bound < NEGLIGIBLE)
        return bound;
    maximum top = {groups};
    for (int i = 0; i < POINTS; i++) {
        double z = LOWEST_Z + i * Z_STEP;
        top.below[i] = normal_below(z);
        top.density[i] = groups * exp(-z * z / 2) / sqrt(2 * M_PI) * pow(top.below[i], groups - 1);
    }
    /* Over the logarithm of the estimated SD, outwards from its mode. */
    double step = fmin(0.5 / sqrt(df), 0.08), sum = 0, weight = 0;
    for (int side = -1; side <= 1; side += 2)
        for (int i = side < 0;; i++) {
            double log_sd = side * i * step, log_density = df * (log_sd - expm1(2 * log_sd) / 2);
            if (log_density < LEAST_LOG_DENSITY)
                break;
            weight += exp(log_density);
            sum += exp(log_density) * range_tail(&top, q * exp(log_sd));
        }
    return fmin(sum / weight, 1);
}

double sk_studentized_range_critical(double tail, double groups, double df)
{
    if (!(groups >= 2 && df >= 1))
        return NAN;
    double low = M_SQRT2 * gsl_cdf_tdist_Qinv(tail / 2, df);
    double high = M_SQRT2 * gsl_cdf_tdist_Qinv(tail / (groups * (groups - 1)), df);
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(sk_studentized_range_tail(middle, groups, df) > tail ? &low : &high) = middle;
    }
    return (low + high) / 2;
}
