/* Vectors as wide as the instruction set being compiled. Only *_isa.c files include this. */
#ifndef SK_BASE_SIMD_H
#define SK_BASE_SIMD_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
#include <immintrin.h>
#define SK_LANES 16
#define SK_REGISTERS 32
#define SK_INTRINSIC(name) _mm512_##name
#elif defined(__AVX2__)
#include <immintrin.h>
#define SK_LANES 8
#define SK_REGISTERS 16
#define SK_INTRINSIC(name) _mm256_##name
#else
#define SK_LANES 4
#define SK_REGISTERS 16
#endif

#define SK_INLINE static inline __attribute__((always_inline))

typedef float sk_vec __attribute__((vector_size(4 * SK_LANES)));
typedef int32_t sk_ivec __attribute__((vector_size(4 * SK_LANES)));

/* Loads and stores need no alignment. */
SK_INLINE sk_vec sk_load(const float *from)
{
    sk_vec value;
    memcpy(&value, from, sizeof value);
    return value;
}

SK_INLINE void sk_store(float *to, sk_vec value)
{
    memcpy(to, &value, sizeof value);
}

SK_INLINE sk_vec sk_splat(float value)
{
    return value - (sk_vec){0};
}

/* a * b + c: fused on AVX2 and AVX-512, which therefore round alike. */
SK_INLINE sk_vec sk_fma(sk_vec a, sk_vec b, sk_vec c)
{
#ifdef SK_INTRINSIC
    return SK_INTRINSIC(fmadd_ps)(a, b, c);
#else
    return a * b + c;
#endif
}

SK_INLINE sk_vec sk_select(sk_ivec mask, sk_vec chosen, sk_vec otherwise)
{
    return (sk_vec)((mask & (sk_ivec)chosen) | (~mask & (sk_ivec)otherwise));
}

/* If either is NaN, sk_max and sk_min give b. */
SK_INLINE sk_vec sk_max(sk_vec a, sk_vec b)
{
#ifdef SK_INTRINSIC
    return SK_INTRINSIC(max_ps)(a, b);
#else
    return sk_select(a > b, a, b);
#endif
}

SK_INLINE sk_vec sk_min(sk_vec a, sk_vec b)
{
#ifdef SK_INTRINSIC
    return SK_INTRINSIC(min_ps)(a, b);
#else
    return sk_select(a < b, a, b);
#endif
}

/* a0, b0, a1, b1 and so on, in two vectors. */
SK_INLINE void sk_interleave(sk_vec a, sk_vec b, sk_vec halves[2])
{
#ifdef __clang__
    for (int lane = 0; lane < 2 * SK_LANES; lane++)
        halves[lane / SK_LANES][lane % SK_LANES] = (lane % 2 ? b : a)[lane / 2];
#else
    sk_ivec picks = {0};
    for (int lane = 0; lane < SK_LANES; lane++)
        picks[lane] = lane / 2 + lane % 2 * SK_LANES;
    halves[0] = __builtin_shuffle(a, b, picks);
    halves[1] = __builtin_shuffle(a, b, picks + SK_LANES / 2);
#endif
}

SK_INLINE sk_vec sk_sqrt(sk_vec value)
{
#ifdef SK_INTRINSIC
    return SK_INTRINSIC(sqrt_ps)(value);
#else
    for (int lane = 0; lane < SK_LANES; lane++)
        value[lane] = sqrtf(value[lane]);
    return value;
#endif
}

#endif
