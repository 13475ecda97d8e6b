#ifndef SK_OPS_COVER_KERNELS_H
#define SK_OPS_COVER_KERNELS_H

#include "base/isa.h"
#include "ops/cover.h"

/* A mask of a box is stored in strips of 32 columns: pixel (x, y) is bit x % 32 of word x / 32 * rows + y. */
typedef struct {
    sk_box box; /* on the canvas */
    int rows;   /* the box's height, rounded up to a multiple of 16 */
    size_t words;
} sk_mask_shape;

typedef struct {
    void (*draw_disks)(sk_disks *disks, int canvas_px, const int radius_px[2], sk_random *random);
    /* Sets `mask` to the union of the disks. `near` has room for an index per disk. */
    void (*stamp)(const sk_disks *disks, const sk_mask_shape *shape, int *near, uint32_t *mask);
    uint64_t (*count_shared)(const uint32_t *a, const uint32_t *b, size_t words);
    /* Bit i of `solid` is set where opacity[i] is 255, and of `partial` where it is 1..254. */
    void (*classify)(const uint8_t *opacity, int count, uint32_t *solid, uint32_t *partial);
} sk_cover_kernels;

SK_ISA_DECLARE(sk_cover_kernels, sk_covering);

#endif
