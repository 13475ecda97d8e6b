/* Significance tests, all two-sided. NaN in the input is a missing value; what is undefined in the result is NaN. */
#ifndef SK_STATS_TESTS_H
#define SK_STATS_TESTS_H

#include "stats/describe.h"

typedef struct {
    double estimate, standard_error;
    double statistic;    /* t, F or q */
    double df, error_df; /* the second only for F and q */
    double p;
    size_t count; /* of the values or pairs that were used */
} sk_test;

/* Of any estimate against 0. */
sk_test sk_t_test(double estimate, double standard_error, double df, size_t count);
/* Both estimate the mean of `a` less that of `b`. The second pools the variances. */
sk_test sk_paired_t(const double *a, const double *b, size_t count);
sk_test sk_two_sample_t(sk_summary a, sk_summary b);

/* One way. Empty groups are passed over. The estimate is eta squared, and the standard error the SD within groups. */
sk_test sk_anova(const sk_summary *groups, size_t count);
/* Tukey's honest significant difference between two groups of that ANOVA, in Kramer's form for unequal sizes. */
sk_test sk_tukey(sk_test anova, sk_summary a, sk_summary b);

double sk_bonferroni(double p, size_t tests);

/* Least squares of `y` on a constant and `count` predictors of `rows` values each, over the complete rows. Fills a
   test for the constant and then one for each predictor; all are NaN if the predictors are collinear. */
void sk_regression(const double *y, const double *const *predictors, size_t count, size_t rows, sk_test *terms);

#endif
