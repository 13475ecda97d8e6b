/* The mean amplitude spectrum of many images of one shape, channel by channel, and giving it to one of them. */
#ifndef SK_IMAGE_POWER_H
#define SK_IMAGE_POWER_H

#include "image/image.h"

typedef struct sk_power sk_power;

/* `images` will be added, by `workers` threads. The result does not depend on which thread adds which. */
SK_MUST_USE sk_power *sk_power_new(const sk_image *shape, size_t images, int workers, sk_error *error);
void sk_power_free(sk_power *power);

/* `room` belongs to one thread. It starts as NULL, and is freed with g_free. */
SK_MUST_USE bool sk_power_add(sk_power *power, int worker, const sk_image *image, float **room, sk_error *error);
SK_MUST_USE bool sk_power_finish(sk_power *power, sk_error *error);
/* Keeps the image's phases. Adds the share of values that were clipped to `clipped`. */
SK_MUST_USE bool sk_power_impose(const sk_power *power, const sk_image *image, float **room, double *clipped,
                                 sk_error *error);

#endif
