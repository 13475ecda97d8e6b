/* What codec.c needs of each format. After a failure the caller still clears `image`. */
#ifndef SK_IMAGE_DECODERS_H
#define SK_IMAGE_DECODERS_H

#include "image/codec.h"
#include "image/orient.h"

/* Each appends the file's EXIF block, if it has one, to `exif`, starting at its TIFF header. */
SK_MUST_USE bool sk_png_decode(const uint8_t *bytes, size_t size, sk_read_request reading, sk_image *image,
                               GString *exif, sk_error *error);
/* `size_px` is as for sk_image_read_for, or 0 for all pixels. */
SK_MUST_USE bool sk_jpeg_decode(const uint8_t *bytes, size_t size, sk_read_request reading, int size_px,
                                sk_reduced *picture, GString *exif, sk_error *error);

/* How an image that is stored at this size becomes upright, and which of its stored pixels are wanted. */
SK_MUST_USE bool sk_find_orientation(int width, int height, const GString *exif, sk_read_request reading,
                                     sk_orientation *orientation, sk_box *wanted, sk_error *error);

#define SK_EXIF_SIGNATURE "Exif\0"

#endif
