#ifndef SK_IMAGE_CONTRAST_KERNELS_H
#define SK_IMAGE_CONTRAST_KERNELS_H

#include "image/convolver.h"
#include "image/image.h"

enum {
    SK_FILTER_REACH = 96, /* three times the largest scale */
    SK_STRIP = 32, /* lines are filtered in strips of so many, the second half as the imaginary parts of the first */
};

/* Floats with margins on all sides: `origin` is pixel (0, 0), and is aligned to 64 bytes like every row. */
typedef struct {
    float *origin;
    ptrdiff_t pitch;
} sk_plane;

/* An image's columns or rows, on their way through the edge filters. */
typedef struct {
    int length, count;
    sk_convolver convolver; /* for that length, and a filter's reach at both ends */
    float *spectra;         /* the bundles of whole strips */
} sk_edge_lines;

typedef struct {
    float window[SK_FILTER_REACH];
    int taps;
    float peak, threshold, unit; /* `unit` turns energy in grey levels into shares of the brightest pixel */
} sk_response;

typedef struct {
    /* The image's edges are repeated for a strip beyond it. */
    void (*analyse)(sk_plane image, const sk_edge_lines *columns, const sk_edge_lines *rows);
    /* Writes one scale's edge energy where it meets `wanted`, and gives its peak over the whole image. `filters` are
       for the columns and the rows, and `bundle` has room for either. */
    float (*energy)(const sk_edge_lines *columns, const sk_edge_lines *rows, sk_complex *const filters[2],
                    sk_box wanted, float *bundle, sk_plane energy);
    /* Writes a scale's response into `map` where it passes, over the strips of `box`, whose energy is known a window
       beyond. `scratch` has room for a bundle of the columns. */
    void (*respond)(sk_plane energy, sk_box box, const sk_response *response, float *scratch, sk_plane map);
} sk_contrast_kernels;

SK_ISA_DECLARE(sk_contrast_kernels, sk_contrasting);

#endif
