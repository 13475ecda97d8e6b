/* Turning a square of vectors on its side. Only *_isa.c files include this. */
#ifndef SK_IMAGE_TRANSPOSE_H
#define SK_IMAGE_TRANSPOSE_H

#include "base/simd.h"

#if SK_LANES == 8
/* AVX2 shuffles cheaply only within each half of a vector, so the halves are crossed once, at the end. */
SK_INLINE void sk_transpose(sk_vec rows[SK_LANES])
{
    sk_vec pairs[8], quads[8];
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        pairs[i] = i % 2 ? _mm256_unpackhi_ps(rows[i - 1], rows[i]) : _mm256_unpacklo_ps(rows[i], rows[i + 1]);
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        const sk_vec *own = pairs + i / 4 * 4 + i / 2 % 2;
        quads[i] = i % 2 ? _mm256_shuffle_ps(own[0], own[2], 0xEE) : _mm256_shuffle_ps(own[0], own[2], 0x44);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
        rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
}
#else
/* Interleaving the two halves of a square, as often as its side has bits, transposes it. */
SK_INLINE void sk_transpose(sk_vec rows[SK_LANES])
{
#pragma GCC unroll 4
    for (int round = 1; round < SK_LANES; round *= 2) {
        sk_vec mixed[SK_LANES];
#pragma GCC unroll 8
        for (int i = 0; i < SK_LANES / 2; i++)
            sk_interleave(rows[i], rows[i + SK_LANES / 2], mixed + 2 * i);
#pragma GCC unroll 16
        for (int i = 0; i < SK_LANES; i++)
            rows[i] = mixed[i];
    }
}
#endif

#endif
