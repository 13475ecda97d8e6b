/* An object cut out of a picture, at the size that it has on the canvas. */
#ifndef SK_IMAGE_CUTOUT_H
#define SK_IMAGE_CUTOUT_H

#include "image/image.h"

typedef struct {
    sk_image colour; /* grey or RGB, not multiplied by the opacity */
    sk_image opacity;
} sk_cutout;

typedef struct {
    int size_px;           /* of the longer side */
    int size_tolerance_px; /* if not 0, an object that is at most this much smaller is not resampled */
    int channels;
    bool hard_edges; /* keep only the pixels that are still fully opaque */
} sk_cutout_form;

typedef struct {
    sk_box box;    /* of all pixels that are not fully transparent */
    uint64_t area; /* pixels that are at least half opaque */
} sk_extent;

/* `picture` has alpha, here and below. */
sk_extent sk_picture_extent(const sk_image *picture);

/* Scales the part inside `box`: by area when shrinking, bilinearly when enlarging. */
SK_MUST_USE bool sk_cutout_make(const sk_image *picture, sk_box box, sk_cutout_form form, sk_cutout *cutout,
                                sk_error *error);
void sk_cutout_clear(sk_cutout *cutout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_cutout, sk_cutout_clear)

/* Where it lies when centred on a square canvas. */
sk_box sk_cutout_place(const sk_cutout *cutout, int canvas_px);
/* Each fills a whole canvas. */
void sk_cutout_draw(const sk_cutout *cutout, uint8_t background, const sk_image *canvas);
void sk_cutout_draw_opacity(const sk_cutout *cutout, const sk_image *canvas);

#endif
