/* Random splits and the bootstrap. A draw is a weight for each unit, so that no data need be copied. */
#ifndef SK_STATS_RESAMPLE_H
#define SK_STATS_RESAMPLE_H

#include "base/random.h"
#include "stats/intervals.h"

/* Fills `order` with 0..count-1 in random order. */
void sk_random_order(sk_random *random, size_t count, size_t *order);
/* 1 for count / 2 of the units, rounded down, and 0 for the rest. */
void sk_draw_half(sk_random *random, size_t count, double *weights);
/* How often each unit comes up in `count` draws with replacement. */
void sk_draw_with_replacement(sk_random *random, size_t count, double *weights);

/* The 95% interval of a statistic over `resamples` such draws. */
typedef double sk_weighted_statistic(const double *weights, size_t count, void *context);
sk_interval sk_bootstrap(sk_random random, size_t count, size_t resamples, sk_weighted_statistic *statistic,
                         void *context);

/* 95% intervals from a statistic's resampled values. NaN is passed over; if most are NaN, so is the interval. */
sk_interval sk_percentile_interval(const double *resampled, size_t count);
/* Resampling adds noise, which shrinks a correlation, so its percentiles can miss r itself. This interval is centred
   on Fisher's z of r, with the SD of the resampled z. */
sk_interval sk_correlation_interval(double r, const double *resampled, size_t count);

#endif
