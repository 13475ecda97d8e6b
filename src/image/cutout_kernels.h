#ifndef SK_IMAGE_CUTOUT_KERNELS_H
#define SK_IMAGE_CUTOUT_KERNELS_H

#include "base/isa.h"
#include "image/cutout.h"
#include "image/taps.h"

typedef struct {
    const sk_image *picture; /* may be NULL */
    const sk_region *region;
    const sk_taps *across, *down;
    int least_opacity; /* less becomes 0 */
    const sk_cutout *cutout;
    float *scratch; /* 4 floats for each column of the region, and of 1 + down->length rows of the cutout */
} sk_scaling;

typedef struct {
    /* Sets the box and the area from the image's last channel. */
    void (*find_extent)(const sk_image *image, sk_region *region);
    /* False if no pixel is left. */
    bool (*scale)(const sk_scaling *job);
    void (*blend)(const sk_cutout *cutout, sk_box place, const sk_image *canvas);
    void (*lumas)(const uint8_t *rgb, size_t count, uint8_t *lumas);
    void (*widen)(const uint8_t *greys, size_t count, uint8_t *rgb);
    /* Moves each pixel from one luma to another, shrinking its chroma only if it would leave the gamut. */
    void (*shift_lumas)(uint8_t *rgb, size_t count, const uint8_t *from, const uint8_t *to);
    sk_silhouette (*silhouette)(const sk_image *opacity);
    uint32_t (*dot)(const uint8_t *a, const uint8_t *b, int count); /* of one row each */
    void (*swap_background)(const sk_image *image, const sk_image *foreground, int background, const uint8_t *behind);
} sk_cutout_kernels;

SK_ISA_DECLARE(sk_cutout_kernels, sk_cutting);

#endif
