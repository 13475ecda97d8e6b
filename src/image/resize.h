/* Anti-aliased resizing that gives the same bytes as Pillow's Image.resize with BILINEAR. */
#ifndef SK_IMAGE_RESIZE_H
#define SK_IMAGE_RESIZE_H

#include "image/image.h"
#include "image/taps.h"

/* Weights and scratch memory for grey or RGB images of one pair of sizes, to be used by one thread at a time. */
typedef struct sk_resizer sk_resizer;

SK_MUST_USE sk_resizer *sk_resizer_new(int from_width, int from_height, int to_width, int to_height, int channels,
                                       sk_error *error);
SK_MUST_USE sk_resizer *sk_resizer_new_for_axes(sk_axis across, sk_axis down, int channels, sk_error *error);
void sk_resizer_run(sk_resizer *resizer, const uint8_t *from, uint8_t *to);
void sk_resizer_free(sk_resizer *resizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_resizer, sk_resizer_free)

/* Allocates `to`. */
SK_MUST_USE bool sk_image_resize(const sk_image *from, int width, int height, sk_image *to, sk_error *error);

/* Fills `to` from the inputs of the axes, which start at (x, y) in the image. They are made grey or RGB to suit. */
SK_MUST_USE bool sk_resize_along(const sk_image *from, int x, int y, sk_axis across, sk_axis down, const sk_image *to,
                                 sk_error *error);
/* The same for a box of the full picture. */
SK_MUST_USE bool sk_resize_part(const sk_reduced *from, sk_box box, const sk_image *to, sk_error *error);

typedef enum { SK_CROP, SK_STRETCH } sk_fit;
#define SK_FIT_NAMES "crop", "stretch"

/* The part of an image that fills a square: all of it, or the largest square that is most nearly centred on `focus`. */
sk_box sk_fit_box(int width, int height, sk_box focus, sk_fit fit);

#endif
