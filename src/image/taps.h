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

/* Output pixel i covers the input from start + i x step to start + (i + 1) x step. */
typedef struct {
    int inputs, outputs;
    double start, step;
} sk_axis;

static inline sk_axis sk_whole_axis(int inputs, int outputs)
{
    return (sk_axis){inputs, outputs, 0, (double)inputs / outputs};
}

/* Output i is the sum over t < length of weight[i * length + t] x input[first[i] + t]. */
typedef struct {
    int outputs, length;
    int *first;
    float *weights;
    int32_t *fixed_weights; /* times 2^SK_TAP_BITS */
} sk_taps;

void sk_taps_init(sk_taps *taps, sk_axis axis, sk_filter filter);
void sk_taps_clear(sk_taps *taps);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_taps, sk_taps_clear)

#endif
