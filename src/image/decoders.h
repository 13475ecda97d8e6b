/* What codec.c needs of each format. After a failure the caller still clears `image`. */
#ifndef SK_IMAGE_DECODERS_H
#define SK_IMAGE_DECODERS_H

#include "image/image.h"

/* Each appends the file's EXIF block, if it has one, to `exif`, starting at its TIFF header. */
SK_MUST_USE bool sk_png_decode(const uint8_t *bytes, size_t size, sk_image *image, GString *exif, sk_error *error);
SK_MUST_USE bool sk_jpeg_decode(const uint8_t *bytes, size_t size, bool grey_suffices, sk_image *image, GString *exif,
                                sk_error *error);

#define SK_EXIF_SIGNATURE "Exif\0"

#endif
