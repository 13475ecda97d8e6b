#ifndef SK_IMAGE_SWEEP_KERNELS_H
#define SK_IMAGE_SWEEP_KERNELS_H

#include "base/isa.h"
#include "image/sweep.h"

/* As many outputs as a vector has lanes, and the inputs that any of them needs. */
typedef struct {
    int first, count;
    size_t weights; /* where its weights start: for each input, one for each output */
} sk_sweep_block;

typedef struct {
    int lanes;
    void (*sweep)(const sk_sweep_block *blocks, const float *weights, sk_floats from, sk_floats to);
    void (*from_bytes)(const sk_image *image, int channel, float less, sk_floats to);
    /* Rounds values that lie in 0..255. */
    void (*to_bytes)(sk_floats from, const sk_image *image, int channel);
} sk_sweep_kernels;

SK_ISA_DECLARE(sk_sweep_kernels, sk_sweeping);

#endif
