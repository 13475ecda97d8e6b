/* Gaussian blur with mirrored edges, in a time that does not grow with its width. */
#ifndef SK_IMAGE_BLUR_H
#define SK_IMAGE_BLUR_H

#include "image/sweep.h"

/* Scratch memory for images of one size, to be used by one thread at a time. */
typedef struct sk_blurrer sk_blurrer;

SK_MUST_USE sk_blurrer *sk_blurrer_new(int width, int height, sk_error *error);
void sk_blurrer_free(sk_blurrer *blurrer);

/* Lends one channel's blurred values until the next call. `sd_px` is above 0. Unless `outside` is NaN, that grey
   takes the place of the mirrored edges, and is taken away from the values. */
sk_floats sk_blur_channel(sk_blurrer *blurrer, const sk_image *image, int channel, double sd_px, double outside);
/* The image is grey or RGB. */
void sk_blur(sk_blurrer *blurrer, const sk_image *image, double sd_px);

#endif
