#include "analysis/kernels.h"

#include "base/simd.h"

typedef uint8_t bytes __attribute__((vector_size(sizeof(sk_vec)), aligned(1), may_alias));

static void add_rows(float *restrict sums, const uint8_t *const *rows, size_t count, const uint8_t *restrict weights,
                     float factor)
{
    enum { AT_ONCE = 8 };
    uint8_t total[SK_DRAW_COLUMNS];
    for (size_t first = 0; first < SK_DRAW_COLUMNS; first += AT_ONCE * sizeof(bytes)) {
        bytes parts[AT_ONCE] = {0};
        for (size_t row = 0; row < count; row++)
            for (int i = 0; i < AT_ONCE; i++)
                parts[i] += ((const bytes *)(rows[row] + first))[i];
        memcpy(total + first, parts, sizeof parts);
    }
    for (int i = 0; i < SK_DRAW_COLUMNS; i++)
        sums[i] += factor * (float)(uint16_t)(total[i] * weights[i]);
}

static void divide(const float *restrict parts, const float *restrict wholes, sk_shares *restrict shares)
{
    for (int i = 0; i < SK_DRAW_COLUMNS; i++)
        shares->defined[i] = wholes[i] != 0;
    for (int i = 0; i < SK_DRAW_COLUMNS; i++)
        shares->values[i] = shares->defined[i] * parts[i] / (double)(wholes[i] + (1 - shares->defined[i]));
}

static void add_pair(sk_pair_sums *restrict moments, const sk_shares *restrict x, const sk_shares *restrict y)
{
    for (int i = 0; i < SK_DRAW_COLUMNS; i++) {
        const double both = x->defined[i] * y->defined[i], a = both * x->values[i], b = both * y->values[i];
        moments->n[i] += both;
        moments->x[i] += a;
        moments->y[i] += b;
        moments->xx[i] += a * a;
        moments->yy[i] += b * b;
        moments->xy[i] += a * b;
    }
}

static void add_values(double *restrict sums, double *restrict squares, const float *restrict values)
{
    for (int i = 0; i < SK_DRAW_COLUMNS; i++) {
        sums[i] += values[i];
        squares[i] += (double)values[i] * values[i];
    }
}

static void add_products(double *restrict sums, const float *restrict a, const float *restrict b)
{
    for (int i = 0; i < SK_DRAW_COLUMNS; i++)
        sums[i] += (double)a[i] * b[i];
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

const sk_analysis_kernels SK_ISA_NAME(sk_analysis) = {add_rows, divide, add_pair, add_values, add_products, overlap};
