/* What codec.c needs of each format. After a failure the caller still clears `image`. */
#ifndef SK_IMAGE_DECODERS_H
#define SK_IMAGE_DECODERS_H

#include "image/codec.h"

/* Each appends the file's EXIF block, if it has one, to `exif`, starting at its TIFF header. */
SK_MUST_USE bool sk_png_decode(const uint8_t *bytes, size_t size, sk_decoding reading, sk_image *image, GString *exif,
                               sk_error *error);
SK_MUST_USE bool sk_jpeg_decode(const uint8_t *bytes, size_t size, sk_decoding reading, sk_image *image, GString *exif,
                                sk_error *error);

/* From 1, which is upright, to 8. */
int sk_exif_orientation(const GString *exif);

#define SK_EXIF_SIGNATURE "Exif\0"

#endif
