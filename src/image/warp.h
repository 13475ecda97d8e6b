/* Moving, scaling, turning and bending cutouts. Coordinates are continuous: pixel i spans i to i + 1, and y runs down.
 */
#ifndef SK_IMAGE_WARP_H
#define SK_IMAGE_WARP_H

#include "image/cutout.h"

/* Moves each point p by amplitude x sin(2 pi (frequency . p + phase)), to within 0.2% of the amplitude. */
typedef struct {
    float frequency[2], phase, amplitude[2];
} sk_wave;

/* Applies the waves one after another. Both arrays have room for a multiple of 16 points. */
void sk_waves_move(const sk_wave *waves, int wave_count, float *x, float *y, int count);

/* From a point of the canvas back to one of the source: first the affine map, then the waves. */
typedef struct {
    double affine[2][3];
    const sk_wave *waves;
    int wave_count;
} sk_warp;

/* Makes the part of the canvas that lies in `box`, which may reach beyond it. Samples are bilinear and weighted by
   opacity, and where the affine map shrinks, each pixel averages as many as it covers. */
SK_MUST_USE bool sk_cutout_warp(const sk_cutout *from, const sk_warp *warp, sk_box box, int canvas_px, sk_cutout *to,
                                sk_error *error);

typedef struct {
    double x, y; /* where the centre of the cutout's box goes */
    double scale;
    double angle; /* anticlockwise, in radians */
} sk_pose;

typedef struct {
    double left, top, right, bottom;
} sk_bounds;

static inline sk_bounds sk_bounds_with(sk_bounds bounds, double x, double y)
{
    return (sk_bounds){MIN(bounds.left, x), MIN(bounds.top, y), MAX(bounds.right, x), MAX(bounds.bottom, y)};
}

/* The corners of each row's first and last pixel, from the centre of the box: pairs of doubles. */
GArray *sk_cutout_outline(const sk_cutout *cutout);
sk_bounds sk_outline_bounds(const GArray *outline, sk_pose pose);
/* The pixels that the bounds touch, once they are widened by `margin`. */
sk_box sk_bounds_box(sk_bounds bounds, double margin);
sk_warp sk_pose_warp(const sk_cutout *cutout, sk_pose pose);

#endif
