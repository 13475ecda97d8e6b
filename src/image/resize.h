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

#endif
