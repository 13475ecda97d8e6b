/* The points of a convolver's bundle. Only *_isa.c files include this. */
#ifndef SK_IMAGE_BUNDLE_H
#define SK_IMAGE_BUNDLE_H

#include "base/simd.h"
#include "image/convolver.h"

typedef struct {
    sk_vec re, im;
} sk_point;

SK_INLINE sk_point sk_point_times(sk_point z, sk_complex by)
{
    const sk_vec re = sk_splat(by.re), im = sk_splat(by.im);
    return (sk_point){sk_fma(z.re, re, -(z.im * im)), sk_fma(z.re, im, z.im * re)};
}

/* Swapping the parts before and after a forward transform makes it a backward one. */
SK_INLINE sk_point sk_point_swapped(sk_point z, bool swaps)
{
    return swaps ? (sk_point){z.im, z.re} : z;
}

#endif
