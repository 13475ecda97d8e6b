#ifndef SK_IMAGE_SHINE_KERNELS_H
#define SK_IMAGE_SHINE_KERNELS_H

#include "base/isa.h"
#include "image/spectrum.h"

/* The `count` of a line or a spectrum is of complex values. */
typedef struct {
    void (*unpair)(const float *line, int count, float *upper, float *lower);
    void (*amplitudes)(const float *spectrum, size_t count, float *amplitudes);
    /* Adding `rounder` and taking it away again rounds each amplitude first. */
    void (*add_amplitudes)(const float *spectrum, size_t count, double rounder, double *sums);
    /* A value whose amplitude is at most `noise` has no phase, and is given 0. */
    void (*set_amplitudes)(float *spectrum, size_t count, const float *amplitudes, float noise);
    void (*scale_rings)(float *spectrum, size_t count, const int32_t *rings, const float *gains);
    void (*find_range)(const float *values, size_t count, float range[2]);
    /* grey = gain x values + offset, rounded. Counts the values clipped. */
    size_t (*round)(const float *values, size_t count, float gain, float offset, uint8_t *grey);
} sk_shine_kernels;

SK_ISA_DECLARE(sk_shine_kernels, sk_shining);

#endif
