/* Contrast energy (CE) and spatial coherence (SC): see docs/stimuli.md. */
#ifndef SK_IMAGE_CONTRAST_H
#define SK_IMAGE_CONTRAST_H

#include "image/image.h"

typedef struct {
    double energy, coherence; /* both 0 for an image with no edge in its central field */
} sk_contrast;

/* Filters and scratch memory for grey images of one size, to be used by one thread at a time. */
typedef struct sk_contrast_meter sk_contrast_meter;

SK_MUST_USE sk_contrast_meter *sk_contrast_meter_new(int width, int height, sk_error *error);
sk_contrast sk_contrast_measure(sk_contrast_meter *meter, const uint8_t *pixels);
void sk_contrast_meter_free(sk_contrast_meter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_contrast_meter, sk_contrast_meter_free)

#endif
