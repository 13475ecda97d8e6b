#ifndef SK_IMAGE_CONGESTION_KERNELS_H
#define SK_IMAGE_CONGESTION_KERNELS_H

#include "base/isa.h"
#include "image/congestion.h"
#include "image/sweep.h"

enum {
    SK_CONGESTION_LEVELS = 3,
    SK_CONGESTION_REACH = 6, /* of the colour's window and the oriented filters */
    SK_CONGESTION_TAPS = 2 * SK_CONGESTION_REACH + 1,
    SK_COLOUR_MOMENTS = 9, /* L, a, b and their products */
};

typedef enum {
    SK_SWEEP_REDUCE,
    SK_SWEEP_EXPAND, /* from the next level to this one */
    SK_SWEEP_INNER,
    SK_SWEEP_OUTER,
    SK_SWEEP_POOL,
    SK_SWEEP_ALONG_BAR,
    SK_SWEEP_ACROSS_BAR,
    SK_SWEEP_SMOOTH,
    SK_SWEEP_WIDE_POOL,
    SK_SWEEP_COUNT
} sk_congestion_sweep;

typedef struct {
    int width, height;
    sk_sweep *across[SK_SWEEP_COUNT], *down[SK_SWEEP_COUNT];
    float *maps[3]; /* colour, contrast and orientation */
} sk_congestion_level;

struct sk_congestion_meter {
    sk_congestion_level levels[SK_CONGESTION_LEVELS];
    float linear[256]; /* sRGB's codes as light */
    double window[SK_CONGESTION_TAPS];
    float diagonals[2][SK_CONGESTION_TAPS][SK_CONGESTION_TAPS];
    float *memory, *lab[3], *work[5], *scratch;
    double *rows; /* of sk_pitch(width + taps): for each moment, a window's worth and one more; then two */
};

typedef struct {
    double (*measure)(const sk_congestion_meter *meter, const sk_image *image);
} sk_congestion_kernels;

SK_ISA_DECLARE(sk_congestion_kernels, sk_congesting);

#endif
