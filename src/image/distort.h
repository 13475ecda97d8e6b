/* The distortions of Geirhos et al. (2018), on grey or RGB images. A result is the share of values that were clipped.
 */
#ifndef SK_IMAGE_DISTORT_H
#define SK_IMAGE_DISTORT_H

#include "base/random.h"
#include "image/blur.h"

/* gain x value + offset. */
double sk_rescale_values(const sk_image *image, double gain, double offset);
/* Adds noise within plus and minus `reach` grey levels, the same to each channel. */
double sk_add_uniform_noise(const sk_image *image, double reach, sk_random random);
/* In both, all that lies beyond the image is the grey `outside`. */
void sk_low_pass(sk_blurrer *blurrer, const sk_image *image, double sd_px, double outside);
double sk_high_pass(sk_blurrer *blurrer, const sk_image *image, double sd_px, double outside, double mean);
/* Anticlockwise, for a square. `scratch` is as large as the image. */
void sk_turn_by_quarters(const sk_image *image, int quarters, uint8_t *scratch);

#endif
