/* Means, quantiles and ranks. NaN stands for a missing value and is passed over; what is undefined is NaN. */
#ifndef SK_STATS_DESCRIBE_H
#define SK_STATS_DESCRIBE_H

#include <stddef.h>

typedef struct {
    size_t count;
    double mean, sd, sem; /* the SD divides by count - 1, and is exactly 0 for equal values */
    double least, most;
} sk_summary;

sk_summary sk_summarise(const double *values, size_t count);

/* Interpolates linearly, as NumPy does by default. */
double sk_quantile(const double *values, size_t count, double share);

/* From 1 for the least. Ties share their mean rank, and NaN keeps its place. */
void sk_ranks(const double *values, size_t count, double *ranks);

#endif
