/* Mirroring and transposing, which between them make EXIF's eight orientations and all quarter turns. */
#ifndef SK_IMAGE_ORIENT_H
#define SK_IMAGE_ORIENT_H

#include "base/isa.h"
#include "image/image.h"

/* The mirrors come first. */
typedef struct {
    bool mirrors_x, mirrors_y, transposes;
} sk_orientation;

typedef struct {
    /* Moves the pixels in a box of `from` to their places in `to`. */
    void (*move)(const sk_image *from, sk_box box, sk_orientation orientation, const sk_image *to);
} sk_orient_kernels;

SK_ISA_DECLARE(sk_orient_kernels, sk_orienting);

static inline void sk_orient(const sk_image *from, sk_box box, sk_orientation orientation, const sk_image *to)
{
    SK_ISA_PICK(sk_orienting)->move(from, box, orientation, to);
}

#endif
