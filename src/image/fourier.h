/* Phase scrambling of square images. Amplitudes and the zero frequency are kept, and colour channels turn together. */
#ifndef SK_IMAGE_FOURIER_H
#define SK_IMAGE_FOURIER_H

#include "base/random.h"
#include "image/image.h"

typedef enum { SK_KEEP_LOW, SK_KEEP_HIGH } sk_kept_band;
typedef enum { SK_BAND_CIRCLE, SK_BAND_SQUARE } sk_band_shape;

/* All zeros scrambles every phase. */
typedef struct {
    sk_kept_band keep;
    sk_band_shape shape;
    double cutoff; /* in cycles per image */
    double noise;  /* if not 0, all phases but the Nyquist ones turn by up to this share of half a circle instead */
} sk_band;

/* What to do about values outside 0..255. */
typedef enum {
    SK_RANGE_CLIP,    /* keep the mean and the contrast */
    SK_RANGE_FIT,     /* keep the mean, and lower the contrast until nothing clips */
    SK_RANGE_CENTRE,  /* put the middle of the range at 127.5, and lower the contrast until nothing clips */
    SK_RANGE_STRETCH, /* fill 0..255 */
} sk_range;

#define SK_RANGE_NAMES "clip", "fit", "centre", "stretch"

typedef struct {
    sk_range range;
    double mean, sd; /* set before the range is dealt with; NaN keeps the image's own */
} sk_levels;

/* Plans and scratch memory, to be used by one thread at a time. */
typedef struct sk_fourier sk_fourier;

SK_MUST_USE sk_fourier *sk_fourier_new(int size, int channels, sk_error *error);
void sk_fourier_free(sk_fourier *fourier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_fourier, sk_fourier_free)

/* `from` and `to` may be the same. Gives the share of values that were clipped. */
double sk_phase_scramble(sk_fourier *fourier, const uint8_t *from, sk_band band, sk_levels levels, sk_random random,
                         uint8_t *to);
/* Grey noise whose amplitudes fall as 1 / frequency. `levels` gives both a mean and an SD. */
double sk_pink_noise(sk_fourier *fourier, sk_levels levels, sk_random random, uint8_t *to);

#endif
