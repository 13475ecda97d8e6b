/* A quick way through the pixel data of an ordinary PNG: 8 bits, not interlaced, and stored as it is wanted. libpng
   spends most of its time in zlib and in filters that it does not vectorise for grey. */
#ifndef SK_IMAGE_PNG_ROWS_H
#define SK_IMAGE_PNG_ROWS_H

#include "base/isa.h"
#include "image/image.h"

/* `chunks` starts at the first IDAT. False if anything is unusual or wrong, which libpng must then look into. */
bool sk_png_read_rows(const uint8_t *chunks, size_t size, const sk_image *image);

typedef struct {
    /* `filtered` has a filter's number before each row. False if one is unknown. */
    bool (*unfilter)(const uint8_t *filtered, const uint8_t *zero_row, const sk_image *image);
} sk_png_row_kernels;

SK_ISA_DECLARE(sk_png_row_kernels, sk_png_rows);

#endif
