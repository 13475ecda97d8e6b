/* Medians with 95% intervals. NaN is a missing value. */
#ifndef SK_STATS_MEDIAN_H
#define SK_STATS_MEDIAN_H

#include "base/random.h"
#include "stats/intervals.h"

typedef struct {
    double value;
    sk_interval interval;
    size_t count;
} sk_median;

/* The interval is between two of the values, chosen by the binomial distribution. It needs 6 of them. */
sk_median sk_median_of(const double *values, size_t count);
/* The median of `a` less that of `b`, with the percentiles of a bootstrap within each. */
sk_median sk_median_difference(const double *a, const double *b, size_t count, sk_random random);

/* Fills `drawn` with as many draws from the values, with replacement, as there are values. Gives that number. */
size_t sk_resample(const double *values, size_t count, sk_random *random, double *drawn);

#endif
