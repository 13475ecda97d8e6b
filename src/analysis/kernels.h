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

typedef struct {
    /* sums += factor * weights * (the sum of the rows), for each draw. */
    void (*add_rows)(float *sums, const uint8_t *const *rows, size_t count, const uint8_t *weights, float factor);
    /* Each observer has `words` of bits for the stimuli that it saw, then as many for those that it got right. */
    sk_overlap (*overlap)(const uint64_t *a, const uint64_t *b, size_t words);
} sk_analysis_kernels;

SK_ISA_DECLARE(sk_analysis_kernels, sk_analysis);

#endif
