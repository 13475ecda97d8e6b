/* Whole Fourier spectra of grey images of any size. */
#ifndef SK_IMAGE_SPECTRUM_H
#define SK_IMAGE_SPECTRUM_H

#include "image/image.h"
#include "image/transform.h"

/* Plans for one size. Any thread may use them, on memory of its own from sk_alloc.

   A spectrum is `columns` runs of `height` complex values, for the horizontal frequencies from 0 up. The inverse leaves
   the image's values in its place, row by row and multiplied by width x height. */
typedef struct {
    int width, height, columns;
    size_t floats, scratch_floats; /* the first is a multiple of 16 */
    sk_transform across, down;
} sk_spectra;

SK_MUST_USE sk_spectra *sk_spectra_new(int width, int height, sk_error *error);
void sk_spectra_free(sk_spectra *spectra);

void sk_spectrum_of(const sk_spectra *spectra, const uint8_t *grey, float *scratch, float *spectrum);
void sk_spectrum_invert(const sk_spectra *spectra, float *scratch, float *spectrum);

#endif
