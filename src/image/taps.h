/* The weights that resample one axis. */
#ifndef SK_IMAGE_TAPS_H
#define SK_IMAGE_TAPS_H

#include <stdint.h>

#include "base/error.h"

typedef enum {
    SK_TRIANGLE, /* bilinear, widened when shrinking */
    SK_AREA,     /* each source pixel by its overlap */
} sk_filter;

enum { SK_TAP_BITS = 22 }; /* as in Pillow */

/* Output i is the sum over t < length of weight[i * length + t] x input[first[i] + t]. */
typedef struct {
    int outputs, length;
    int *first;
    float *weights;
    int32_t *fixed_weights; /* times 2^SK_TAP_BITS */
} sk_taps;

void sk_taps_init(sk_taps *taps, int inputs, int outputs, sk_filter filter);
void sk_taps_clear(sk_taps *taps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_taps, sk_taps_clear)

#endif
