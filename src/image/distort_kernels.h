#ifndef SK_IMAGE_DISTORT_KERNELS_H
#define SK_IMAGE_DISTORT_KERNELS_H

#include "base/isa.h"
#include "base/random.h"
#include "image/image.h"

typedef struct {
    float own, other, offset;
} sk_mix;

/* In these, a row's bytes lie `step` apart, which is 1 or 3. */
typedef struct {
    /* bytes = own x bytes + other x row + offset, rounded. Counts the values clipped. */
    size_t (*mix)(uint8_t *bytes, int step, const float *row, int width, sk_mix mix);
    /* The sum of bytes - row. */
    double (*excess)(const uint8_t *bytes, int step, const float *row, int width);
    /* Whole numbers from -32768 to 32767. Both arrays have room for a multiple of 4. */
    void (*draw)(sk_random *random, int width, int16_t *scratch, float *row);
} sk_distort_kernels;

SK_ISA_DECLARE(sk_distort_kernels, sk_distorting);

#endif
