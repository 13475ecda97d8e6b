/* PNG and JPEG files. */
#ifndef SK_IMAGE_CODEC_H
#define SK_IMAGE_CODEC_H

#include "image/image.h"

/* Gives the stored values at 8 bits, upright by EXIF, with no gamma or colour management. A damaged file is an error.
   With `grey_suffices`, a colour JPEG gives its luma alone, which is quicker. */
SK_MUST_USE bool sk_image_read(const char *path, bool grey_suffices, sk_image *image, sk_error *error);

typedef struct {
    bool grey_suffices;
    bool jpeg_size_suffices; /* a JPEG, which has no alpha, gives its size with one channel and no pixels */
    bool as_labels;          /* a PNG's palette indexes or small grey values, as they are stored */
    /* The size that an annotation gives the image, or zeros. It decides whether an EXIF rotation applies, and an image
       that has it neither way round is an error. */
    int width, height;
    sk_box wanted; /* if not empty, pixels outside it may be left undefined */
} sk_read_request;

SK_MUST_USE bool sk_image_read_as(const char *path, sk_read_request reading, sk_image *image, sk_error *error);
/* For a picture whose shorter side will be scaled to `size_px`. A JPEG is decoded at a half, a quarter or an eighth of
   its size if that side still has twice those pixels. `wanted` is empty. */
SK_MUST_USE bool sk_image_read_for(const char *path, sk_read_request reading, int size_px, sk_reduced *picture,
                                   sk_error *error);

/* The caller frees the result. */
SK_MUST_USE GString *sk_png_encode(const sk_image *image, sk_error *error);

const char *sk_png_version(void);
const char *sk_jpeg_version(void);

/* Paths of the images below a folder, as sk_folder_files gives them. Other files are passed over, but an image in a
   format that cannot be read is an error, so that none is left out unnoticed. */
SK_MUST_USE GPtrArray *sk_folder_images(const char *folder, sk_error *error);

#endif
