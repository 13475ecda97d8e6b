#ifndef SK_MODELS_WEIGHTS_KERNELS_H
#define SK_MODELS_WEIGHTS_KERNELS_H

#include "base/isa.h"
#include "base/random.h"

typedef struct {
    void (*draw_uniform)(sk_random stream, double centre, double radius, float *values, size_t count);
    void (*from_f16)(const uint16_t *halves, float *values, size_t count);
    void (*from_bf16)(const uint16_t *halves, float *values, size_t count);
    /* Whether all are finite and at least `least`. */
    bool (*all_from)(float least, const float *values, size_t count);
} sk_weights_kernels;

SK_ISA_DECLARE(sk_weights_kernels, sk_weights_loops);

#endif
