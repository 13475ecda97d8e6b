/* I1, the d' of each image against all other categories, and the time at which it reaches a level. */
#ifndef SK_ANALYSIS_NEURAL_I1_H
#define SK_ANALYSIS_NEURAL_I1_H

#include "analysis/neural/images.h"

#define SK_I1_LIMIT 5.0

/* The probability of choosing the true category over a distractor, if the scores pass through a softmax. */
double sk_two_choice(double true_score, double distractor_score);

/* Fills each image's z(hit rate) - z(false alarms), within the limit. False alarms are 1 less the mean hit rate of all
   other categories' images. A hit rate that is NaN is left out. */
void sk_i1(const sk_images *images, const double *hit_rates, double *i1);

/* The first time at which a curve, whose values are `stride` apart, is at or above the level, interpolated from the
   point before. NaN if it never is. */
double sk_solution_time(const double *times, const double *curve, size_t stride, size_t count, double level);

#endif
