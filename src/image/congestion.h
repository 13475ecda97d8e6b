/* Feature congestion (Rosenholtz, Li and Nakano 2007): see docs/properties.md. */
#ifndef SK_IMAGE_CONGESTION_H
#define SK_IMAGE_CONGESTION_H

#include "image/image.h"

/* Filters and scratch memory for images of one size, to be used by one thread at a time. */
typedef struct sk_congestion_meter sk_congestion_meter;

SK_MUST_USE sk_congestion_meter *sk_congestion_meter_new(int width, int height, sk_error *error);
/* The image is grey or RGB. */
double sk_congestion_measure(sk_congestion_meter *meter, const sk_image *image);
void sk_congestion_meter_free(sk_congestion_meter *meter);

#endif
