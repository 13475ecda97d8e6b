/* The arithmetic of SHINE's matchings (Willenbockel et al. 2010), on grey images: see docs/properties.md. */
#ifndef SK_IMAGE_SHINE_H
#define SK_IMAGE_SHINE_H

#include "base/random.h"
#include "image/moments.h"
#include "image/spectrum.h"

enum { SK_GREYS = 256 };

/* Here an SD divides by n - 1. */
sk_moments sk_sample_moments(const sk_image *grey);
/* Gives the number of pixels clipped. */
size_t sk_match_moments(const sk_image *grey, sk_moments target);

void sk_add_histogram(const sk_image *grey, uint64_t counts[SK_GREYS]);
/* Fills in the grey of each of an image's pixels by rank, from counts pooled over `images` images. */
SK_MUST_USE bool sk_greys_by_rank(const uint64_t counts[SK_GREYS], size_t images, size_t pixels, uint8_t *greys,
                                  sk_error *error);
/* Pixels of one grey are ranked at random. `scratch` is as large as the image. */
void sk_match_histogram(const sk_image *grey, const uint8_t *greys_by_rank, sk_random random, uint8_t *scratch);

/* Adds to a sum for each value of the spectrum. Up to `images` are summed exactly, so their order does not matter. */
void sk_add_amplitudes(const sk_spectra *spectra, const float *spectrum, size_t images, double *sums);

typedef struct {
    float *amplitudes;
    /* If only each ring's total is matched: */
    int32_t *rings;
    double *ring_totals;
} sk_spectrum_target;

SK_MUST_USE bool sk_spectrum_target_init(sk_spectrum_target *target, const sk_spectra *spectra, const double *sums,
                                         size_t images, bool by_rings, sk_error *error);
void sk_spectrum_target_clear(sk_spectrum_target *target);
void sk_match_spectrum(const sk_spectra *spectra, const sk_spectrum_target *target, float *spectrum);

#endif
