#ifndef SK_ANALYSIS_KERNELS_H
#define SK_ANALYSIS_KERNELS_H

#include <stdint.h>

#include "base/isa.h"

/* A row has a weight for each of the draws; it is padded for the widest vectors. */
enum { SK_DRAW_COLUMNS = 1024 };
/* So that a sum of rows fits in a byte. A bootstrap gives a greater weight once in 10^13. */
enum { SK_MAX_WEIGHT = 15, SK_ROWS_AT_ONCE = 16 };

/* Counts over the stimuli that two observers both saw. */
typedef struct {
    uint64_t shared, a_right, b_right, both_right;
} sk_overlap;

/* A share in each draw. Where it is undefined, both are 0. */
typedef struct {
    double values[SK_DRAW_COLUMNS];
    float defined[SK_DRAW_COLUMNS];
} sk_shares;

/* The sums that give Pearson's r in each draw. */
typedef struct {
    double n[SK_DRAW_COLUMNS], x[SK_DRAW_COLUMNS], y[SK_DRAW_COLUMNS];
    double xx[SK_DRAW_COLUMNS], yy[SK_DRAW_COLUMNS], xy[SK_DRAW_COLUMNS];
} sk_pair_sums;

typedef struct {
    /* sums += factor * weights * (the sum of the rows), for each draw. */
    void (*add_rows)(float *sums, const uint8_t *const *rows, size_t count, const uint8_t *weights, float factor);
    void (*divide)(const float *parts, const float *wholes, sk_shares *shares);
    /* In the draws where both are defined. */
    void (*add_pair)(sk_pair_sums *moments, const sk_shares *x, const sk_shares *y);
    void (*add_values)(double *sums, double *squares, const float *values);
    void (*add_products)(double *sums, const float *a, const float *b);
    /* Each observer has `words` of bits for the stimuli that it saw, then as many for those that it got right. */
    sk_overlap (*overlap)(const uint64_t *a, const uint64_t *b, size_t words);
} sk_analysis_kernels;

SK_ISA_DECLARE(sk_analysis_kernels, sk_analysis);

#endif
