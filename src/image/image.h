/* An image of bytes, row by row, with its channels interleaved. */
#ifndef SK_IMAGE_IMAGE_H
#define SK_IMAGE_IMAGE_H

#include <stdint.h>

#include "base/error.h"

enum { SK_MAX_IMAGE_SIDE = 30000, SK_MAX_IMAGE_PIXELS = 250000000 };

typedef struct {
    int width, height;
    int channels; /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGB and alpha */
    uint8_t *pixels;
} sk_image;

typedef struct {
    int x, y, width, height;
} sk_box;

/* Its width or height is 0 if they do not meet. */
sk_box sk_box_overlap(sk_box a, sk_box b);

static inline sk_box sk_box_within(sk_box box, int canvas_px)
{
    return sk_box_overlap(box, (sk_box){0, 0, canvas_px, canvas_px});
}

/* A picture that may have been decoded at a fraction of its size. */
typedef struct {
    sk_image image;
    int reduction; /* each of its pixels stands for a square of this side */
    sk_box whole;  /* where the full picture lies among those squares, in its own pixels */
} sk_reduced;

SK_MUST_USE bool sk_image_check_size(int width, int height, sk_error *error);
/* The pixels start undefined. */
SK_MUST_USE bool sk_image_alloc(sk_image *image, int width, int height, int channels, sk_error *error);
SK_MUST_USE bool sk_image_copy(const sk_image *from, sk_image *to, sk_error *error);
SK_MUST_USE bool sk_image_crop(const sk_image *from, sk_box box, sk_image *to, sk_error *error);
/* Also makes it grey or RGB, as sk_image_convert does. */
SK_MUST_USE bool sk_image_crop_as(const sk_image *from, sk_box box, int channels, sk_image *to, sk_error *error);
/* Copies all of `from` into `to`, with its corner at (x, y). */
void sk_image_paste(const sk_image *from, const sk_image *to, int x, int y);
void sk_image_clear(sk_image *image);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_image, sk_image_clear)

static inline void sk_reduced_clear(sk_reduced *picture)
{
    sk_image_clear(&picture->image);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_reduced, sk_reduced_clear)

/* One that several owners read: a GLib atomic box. The first function takes over the pixels. */
typedef sk_reduced sk_shared_picture;
sk_shared_picture *sk_share_picture(sk_reduced picture);
void sk_shared_picture_release(sk_shared_picture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_shared_picture, sk_shared_picture_release)

static inline size_t sk_image_bytes(const sk_image *image)
{
    return (size_t)image->width * (size_t)image->height * (size_t)image->channels;
}

static inline sk_box sk_image_box(const sk_image *image)
{
    return (sk_box){0, 0, image->width, image->height};
}

static inline uint8_t *sk_image_at(const sk_image *image, int x, int y)
{
    return image->pixels + ((size_t)y * (size_t)image->width + (size_t)x) * (size_t)image->channels;
}

static inline bool sk_image_has_alpha(const sk_image *image)
{
    return image->channels % 2 == 0;
}

/* BT.601: 0.299 R + 0.587 G + 0.114 B, rounded. */
static inline uint8_t sk_luma(const uint8_t *rgb)
{
    return (uint8_t)((19595U * rgb[0] + 38470U * rgb[1] + 7471U * rgb[2] + 32768U) >> 16);
}

/* Makes the image grey (1) or RGB (3), dropping any alpha. */
SK_MUST_USE bool sk_image_convert(sk_image *image, int channels, sk_error *error);

/* The same, into other memory. */
void sk_image_convert_into(const sk_image *image, int channels, uint8_t *pixels);

/* Gives each pixel of an RGB image exactly this luma, and keeps its chroma as far as the gamut allows. `scratch` has a
   byte for each pixel. */
void sk_image_set_lumas(const sk_image *image, const uint8_t *lumas, uint8_t *scratch);

#endif
