/* Mean and standard deviation of an image's luma. */
#ifndef SK_IMAGE_MOMENTS_H
#define SK_IMAGE_MOMENTS_H

#include "base/isa.h"
#include "image/image.h"

typedef struct {
    double mean, sd; /* in grey levels; the SD divides by n */
} sk_moments;

typedef struct {
    sk_moments (*measure)(const sk_image *image);
} sk_moment_kernels;

SK_ISA_DECLARE(sk_moment_kernels, sk_measuring);

/* The image is grey or RGB. */
static inline sk_moments sk_image_moments(const sk_image *image)
{
    return SK_ISA_PICK(sk_measuring)->measure(image);
}

#endif
