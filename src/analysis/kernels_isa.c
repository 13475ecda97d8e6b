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
