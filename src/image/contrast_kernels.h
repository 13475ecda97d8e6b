#ifndef SK_IMAGE_CONTRAST_KERNELS_H
#define SK_IMAGE_CONTRAST_KERNELS_H

#include "base/isa.h"
#include "image/image.h"

/* Even entries give SC and odd ones CE. */
#define SK_CONTRAST_SCALES                                                                                             \
    {                                                                                                                  \
        32, 24, 16, 12, 8, 6, 4, 3                                                                                     \
    }

enum {
    SK_SCALE_COUNT = 8,
    SK_FILTER_REACH = 96, /* three times the largest scale */
    SK_STRIP = 32,        /* kernels work on whole strips of this many columns */
};

/* Floats with margins on all sides: `origin` is pixel (0, 0), and is aligned to 64 bytes like every row. */
typedef struct {
    float *origin;
    ptrdiff_t pitch;
} sk_plane;

typedef struct {
    float window[SK_FILTER_REACH];
    int taps;
    float peak, threshold, unit; /* `unit` turns energy in grey levels into shares of the brightest pixel */
} sk_response;

typedef struct {
    /* Writes each scale's edge energy where it meets `wanted`, and finds its peak over the whole image.
       weights[j] holds every scale's weight at distance j. */
    void (*energy)(sk_plane image, int width, int height, const float (*weights)[SK_SCALE_COUNT], const sk_box *wanted,
                   const sk_plane *energies, float *peaks);
    /* Writes a scale's response into `map` where it passes, over the strips of `box`, whose energy is known a window
       beyond. `scratch` holds 2 x SK_STRIP floats for each of those rows, and for 8 more. */
    void (*respond)(sk_plane energy, sk_box box, const sk_response *response, float *scratch, sk_plane map);
} sk_contrast_kernels;

SK_ISA_DECLARE(sk_contrast_kernels, sk_contrasting);

#endif
