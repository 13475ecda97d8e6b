/* Whole Fourier spectra of grey images of any size. */
#ifndef SK_IMAGE_SPECTRUM_H
#define SK_IMAGE_SPECTRUM_H

#include "image/image.h"

/* Plans for one size. Any thread may use them, on memory of its own from sk_alloc.

   That memory holds `height` rows of `columns` complex values, for the horizontal frequencies from 0 up. After the
   inverse, each row starts with the image's `width` values, multiplied by width x height. */
typedef struct {
    int width, height, columns;
    size_t floats; /* in that memory; a multiple of 16 */
    struct fftwf_plan_s *forward, *inverse;
} sk_spectra;

SK_MUST_USE sk_spectra *sk_spectra_new(int width, int height, sk_error *error);
void sk_spectra_free(sk_spectra *spectra);

void sk_spectrum_of(const sk_spectra *spectra, const uint8_t *grey, float *spectrum);
void sk_spectrum_invert(const sk_spectra *spectra, float *spectrum);

#endif
