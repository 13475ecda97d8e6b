#include "stats/correlation.h"

#include <glib.h>
#include <math.h>

#include "stats/describe.h"

/* Two points always lie on a line. */
enum { LEAST_PAIRS = 3 };

static size_t count_pairs(const double *x, const double *y, size_t count)
{
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        pairs += !isunordered(x[i], y[i]);
    return pairs;
}

double sk_pearson(const double *x, const double *y, size_t count)
{
    size_t first = 0;
    while (first < count && isunordered(x[first], y[first]))
        first++;
    /* Taken from the first pair, equal values sum to exactly 0, and large means cancel before they are squared. */
    double pairs = 0, sum_x = 0, sum_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = first; i < count; i++) {
        if (isunordered(x[i], y[i]))
            continue;
        double dx = x[i] - x[first], dy = y[i] - y[first];
        pairs++;
        sum_x += dx;
        sum_y += dy;
        xx += dx * dx;
        yy += dy * dy;
        xy += dx * dy;
    }
    if (pairs < LEAST_PAIRS)
        return NAN;
    double r = (xy - sum_x * sum_y / pairs) / sqrt((xx - sum_x * sum_x / pairs) * (yy - sum_y * sum_y / pairs));
    return isfinite(r) ? CLAMP(r, -1, 1) : NAN;
}

double sk_spearman(const double *x, const double *y, size_t count)
{
    g_autofree double *paired = g_new0(double, 4 * count + 1);
    double *ranks = paired + 2 * count;
    for (size_t i = 0; i < count; i++) {
        paired[i] = isnan(y[i]) ? NAN : x[i];
        paired[count + i] = isnan(x[i]) ? NAN : y[i];
    }
    sk_ranks(paired, count, ranks);
    sk_ranks(paired + count, count, ranks + count);
    return sk_pearson(ranks, ranks + count, count);
}

static sk_test test_correlation(double r, size_t pairs)
{
    double df = (double)pairs - 2;
    return sk_t_test(r, sqrt((1 - r * r) / df), df, pairs);
}

sk_test sk_pearson_test(const double *x, const double *y, size_t count)
{
    return test_correlation(sk_pearson(x, y, count), count_pairs(x, y, count));
}

sk_test sk_spearman_test(const double *x, const double *y, size_t count)
{
    return test_correlation(sk_spearman(x, y, count), count_pairs(x, y, count));
}

double sk_spearman_brown(double r)
{
    return r > -1 ? 2 * r / (1 + r) : NAN;
}
