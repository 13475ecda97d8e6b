/* 95% intervals for a share of correct trials. */
#ifndef SK_STATS_INTERVALS_H
#define SK_STATS_INTERVALS_H

#include "stats/describe.h"

typedef struct {
    double low, high;
} sk_interval;

/* 95% of a normal distribution lies within this many SDs of its mean. */
#define SK_NORMAL_95 1.959963984540054

/* Wilson's score interval, with no continuity correction. */
sk_interval sk_wilson_interval(double share, double trials);

/* Student's margin for the mean of `count` values; NaN for fewer than two. */
double sk_student_margin(double sd, size_t count);
/* The same around a mean of shares, within 0 to 1. */
sk_interval sk_mean_share_interval(sk_summary shares);

/* For at least two seeds that saw the same stimuli. More seeds bring no more stimuli, and seeds that agree do not make
   the stimuli representative, so each side adds in quadrature Wilson's margin for one seed's trials and Student's
   margin over the seeds. */
sk_interval sk_seeds_interval(double share, double trials_per_seed, double seed_sd, size_t seeds);

#endif
