#ifndef SK_IMAGE_RESIZE_KERNELS_H
#define SK_IMAGE_RESIZE_KERNELS_H

#include "base/isa.h"
#include "image/image.h"
#include "image/taps.h"

/* How many columns the pass across keeps at a time: a power of two. */
static inline int sk_resize_ring(const sk_taps *taps, int channels)
{
    return 1 << g_bit_storage((gulong)(taps->length * channels + 64));
}

typedef struct {
    /* `scratch` is aligned to 64, with 64 bytes for each column of the ring and 4 for each byte of a row of `to`. */
    void (*across)(const sk_taps *taps, const sk_image *from, sk_box box, const sk_image *to, void *scratch);
    void (*down)(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch);
} sk_resize_kernels;

SK_ISA_DECLARE(sk_resize_kernels, sk_resizing);

#endif
