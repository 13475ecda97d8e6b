/* An object cut out of a photograph, at the size that it has on the canvas. */
#ifndef SK_IMAGE_CUTOUT_H
#define SK_IMAGE_CUTOUT_H

#include "image/region.h"

typedef struct {
    sk_image colour; /* grey or RGB, not multiplied by the opacity */
    sk_image opacity;
    int shift_x, shift_y; /* from where it would lie if centred on the canvas */
} sk_cutout;

typedef struct {
    int size_px;           /* of the longer side */
    int size_tolerance_px; /* if not 0, an object that is at most this much smaller is not resampled */
    int channels;
    bool hard_edges; /* keep only the pixels that are still fully opaque */
} sk_cutout_form;

/* Scales by area when shrinking, bilinearly when enlarging. If `picture` is NULL, only the opacity is made. */
SK_MUST_USE bool sk_cutout_make(const sk_image *picture, const sk_region *region, sk_cutout_form form,
                                sk_cutout *cutout, sk_error *error);
void sk_cutout_clear(sk_cutout *cutout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_cutout, sk_cutout_clear)

/* Where it lies on a square canvas. */
sk_box sk_cutout_place(const sk_cutout *cutout, int canvas_px);
void sk_cutout_move(sk_cutout *cutout, int canvas_px, int left, int top);
/* Keeps the part that lies in a box of the canvas, which is inside its own. */
SK_MUST_USE bool sk_cutout_crop(sk_cutout *cutout, sk_box box, int canvas_px, sk_error *error);
/* Drops the margins that are transparent. */
SK_MUST_USE bool sk_cutout_trim(sk_cutout *cutout, int canvas_px, sk_error *error);

/* Each pixel counts by its opacity. */
typedef struct {
    double area;
    double x, y; /* the centre of mass, from the image's corner */
} sk_silhouette;

sk_silhouette sk_silhouette_of(const sk_image *opacity);
/* The area in which both lie, each pixel counting by the product of their opacities. */
double sk_cutout_overlap(const sk_cutout *a, const sk_cutout *b, int canvas_px);

/* Swaps an even background for `behind`, as far as it shows through the `foreground`'s opacity. */
void sk_swap_background(const sk_image *image, const sk_image *foreground, int background, const uint8_t *behind);

/* Draws it over what the canvas holds. It must lie within the canvas. */
void sk_cutout_draw(const sk_cutout *cutout, const sk_image *canvas);
/* Fills a whole canvas of one channel. */
void sk_cutout_draw_opacity(const sk_cutout *cutout, const sk_image *canvas);

/* The part of the photograph that falls on the canvas when the region is scaled and centred there. */
sk_box sk_surroundings_box(const sk_region *region, sk_cutout_form form, int canvas_px);
/* Draws that part, and leaves alone whatever of the canvas the photograph does not reach. */
SK_MUST_USE bool sk_surroundings_draw(const sk_image *picture, const sk_region *region, sk_cutout_form form,
                                      const sk_image *canvas, sk_error *error);

#endif
