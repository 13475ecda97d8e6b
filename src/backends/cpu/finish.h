/* A node's tail on one vector of channels. Only *_isa.c files include this. */
#ifndef SK_BACKENDS_CPU_FINISH_H
#define SK_BACKENDS_CPU_FINISH_H

#include "backends/cpu/kernels.h"
#include "base/simd.h"

#define SK_UNROLL _Pragma("GCC unroll 16")
/* Clang takes minutes to instrument the unrolled kernels for a fuzzer. */
#ifdef __has_feature
#if defined(__clang__) && __has_feature(address_sanitizer)
#undef SK_UNROLL
#define SK_UNROLL _Pragma("GCC unroll 1")
#endif
#endif

typedef struct {
    sk_vec scale, shift, floor_before_add, floor;
} sk_vector_finish;

SK_INLINE sk_vector_finish sk_finish_at(const sk_finish *finish, size_t channel)
{
    return (sk_vector_finish){sk_load(finish->scale + channel), sk_load(finish->shift + channel),
                              sk_splat(finish->relu_before_add ? 0 : -INFINITY),
                              sk_splat(finish->relu ? 0 : -INFINITY)};
}

/* The value is sk_max's second operand, so a NaN passes through. `addend` is a pixel, or NULL. */
SK_INLINE sk_vec sk_finished(sk_vec value, sk_vector_finish finish, const float *addend, size_t channel)
{
    value = sk_fma(value, finish.scale, finish.shift);
    if (addend)
        value = sk_max(finish.floor_before_add, value) + sk_load(addend + channel);
    return sk_max(finish.floor, value);
}

#endif
