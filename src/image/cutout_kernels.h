#ifndef SK_IMAGE_CUTOUT_KERNELS_H
#define SK_IMAGE_CUTOUT_KERNELS_H

#include "base/isa.h"
#include "image/cutout.h"
#include "image/taps.h"

typedef struct {
    sk_extent (*extent)(const sk_image *picture);
    /* `scratch` holds 4 floats for each column of the box and of the cutout. False if no pixel is left. */
    bool (*scale)(const sk_image *picture, sk_box box, const sk_taps *across, const sk_taps *down, bool hard_edges,
                  const sk_cutout *cutout, float *scratch);
    void (*blend)(const sk_cutout *cutout, sk_box place, const sk_image *canvas);
} sk_cutout_kernels;

SK_ISA_DECLARE(sk_cutout_kernels, sk_cutting);

#endif
