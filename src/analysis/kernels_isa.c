#include "analysis/kernels.h"

static void add_rows(float *restrict sums, const uint8_t *const *rows, size_t count, const uint8_t *restrict weights,
                     float factor)
{
    enum { STRETCH = 256 }; /* that stays in registers */
    for (int first = 0; first < SK_DRAW_COLUMNS; first += STRETCH) {
        uint8_t total[STRETCH] = {0};
        for (size_t row = 0; row < count; row++)
            for (int i = 0; i < STRETCH; i++)
                total[i] += rows[row][first + i];
        for (int i = 0; i < STRETCH; i++)
            sums[first + i] += factor * (float)(uint16_t)(total[i] * weights[first + i]);
    }
}

static sk_overlap overlap(const uint64_t *a, const uint64_t *b, size_t words)
{
    sk_overlap counts = {0};
    for (size_t i = 0; i < words; i++) {
        counts.shared += (uint64_t)__builtin_popcountll(a[i] & b[i]);
        counts.a_right += (uint64_t)__builtin_popcountll(a[words + i] & b[i]);
        counts.b_right += (uint64_t)__builtin_popcountll(a[i] & b[words + i]);
        counts.both_right += (uint64_t)__builtin_popcountll(a[words + i] & b[words + i]);
    }
    return counts;
}

const sk_analysis_kernels SK_ISA_NAME(sk_analysis) = {add_rows, overlap};
