#ifndef SK_IMAGE_WARP_KERNELS_H
#define SK_IMAGE_WARP_KERNELS_H

#include "base/isa.h"
#include "image/warp.h"

typedef struct {
    const sk_cutout *from, *to;
    const sk_warp *warp;
    sk_box box;
    int samples;   /* along each axis */
    float spacing; /* between them, in source pixels */
    /* For the opacity and each colour: (width + 2) x (height + 2) cells, each with the four pixels at its corners. */
    uint32_t *cells;
    float *sums; /* rows 16 longer than the box is wide: for the opacity, each colour, and both coordinates */
} sk_warping;

typedef struct {
    void (*move)(const sk_wave *waves, int wave_count, float *x, float *y, int count);
    void (*warp)(const sk_warping *job);
} sk_warp_kernels;

SK_ISA_DECLARE(sk_warp_kernels, sk_warps);

#endif
