#ifndef SK_IMAGE_RESIZE_KERNELS_H
#define SK_IMAGE_RESIZE_KERNELS_H

#include "base/isa.h"
#include "image/image.h"
#include "image/taps.h"

typedef struct {
    /* `scratch` holds 64 bytes for each byte of a row of `from` and of `to`, and is aligned to 64. */
    void (*across)(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch);
    void (*down)(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch);
} sk_resize_kernels;

SK_ISA_DECLARE(sk_resize_kernels, sk_resizing);

#endif
