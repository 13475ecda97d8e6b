/* The studentized range of `groups` means with `df` degrees of freedom, which GSL lacks. */
#ifndef SK_STATS_STUDENTIZED_RANGE_H
#define SK_STATS_STUDENTIZED_RANGE_H

/* The probability of exceeding q, to within 1e-9. Below 1e-12 it is Bonferroni's bound. */
double sk_studentized_range_tail(double q, double groups, double df);
/* The q that is exceeded with that probability. */
double sk_studentized_range_critical(double tail, double groups, double df);

#endif
