#ifndef SK_IMAGE_PNG_WRITE_KERNELS_H
#define SK_IMAGE_PNG_WRITE_KERNELS_H

#include <stdint.h>

#include "base/isa.h"

typedef struct {
    /* PNG's filter 4, for a row of `size` bytes. */
    void (*paeth)(const uint8_t *row, const uint8_t *above, size_t size, size_t channels, uint8_t *filtered);
} sk_png_write_kernels;

SK_ISA_DECLARE(sk_png_write_kernels, sk_png_writing);

#endif
