/* Correlations. A pair with a NaN is passed over. Without variance, or with fewer than 3 pairs, the result is NaN. */
#ifndef SK_STATS_CORRELATION_H
#define SK_STATS_CORRELATION_H

#include "stats/tests.h"

double sk_pearson(const double *x, const double *y, size_t count);
double sk_spearman(const double *x, const double *y, size_t count);

/* The estimate is r or rho, and the statistic Student's t with n - 2 degrees of freedom. */
sk_test sk_pearson_test(const double *x, const double *y, size_t count);
sk_test sk_spearman_test(const double *x, const double *y, size_t count);

/* The reliability of the whole, from the correlation between its halves. */
double sk_spearman_brown(double r);

#endif
