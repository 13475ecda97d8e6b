/* Separable filters on planes of floats. A sweep filters every column and writes it as a row, so two make a filter. */
#ifndef SK_IMAGE_SWEEP_H
#define SK_IMAGE_SWEEP_H

#include "image/image.h"

/* Rows lie sk_pitch(width) apart. What lies between them has no meaning. */
typedef struct {
    int width, height;
    float *values;
} sk_floats;

/* An odd number of cache lines, so that a column spreads over the whole cache. */
static inline size_t sk_pitch(int width)
{
    return (size_t)((width + 15) / 16 | 1) * 16;
}

/* The floats that a plane takes up, either way round. */
static inline size_t sk_floats_room(int width, int height)
{
    return sk_pitch(width) * sk_pitch(height);
}

static inline float *sk_floats_row(sk_floats plane, int y)
{
    return plane.values + (size_t)y * sk_pitch(plane.width);
}

/* `count` planes of zeros, each of that room. Free with g_free. */
SK_MUST_USE float *sk_floats_alloc(int width, int height, size_t count, sk_error *error);

typedef enum {
    SK_EDGE_MIRROR,  /* without repeating the edge sample */
    SK_EDGE_RESCALE, /* the weights that fall inside are scaled up to the sum of all */
    SK_EDGE_ZERO,
} sk_edge;

/* First `up` - 1 zeros are put after each input. Output i is then centred on position start + i x `down`. */
typedef struct {
    const double *weights; /* for -reach..reach */
    int reach;
    sk_edge edge;
    int outputs, up, down, start;
} sk_stage;

/* Fills 2 x reach + 1 weights that sum to `gain`, and gives them back. */
const double *sk_gaussian(double *weights, int reach, double sd, double centre, double gain);
/* The index that a position beyond 0..count-1 mirrors. */
int sk_mirrored(int position, int count);

typedef struct sk_sweep sk_sweep;

/* The stages, one after another, folded into one filter for lines of `inputs` values. Any thread may run it. */
sk_sweep *sk_sweep_new(int inputs, const sk_stage *stages, int stage_count);
void sk_sweep_free(sk_sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_sweep, sk_sweep_free)

/* Filters `from` into `to`, which may be the same memory. `scratch` has room for the plane between the sweeps. */
sk_floats sk_sweep_both(const sk_sweep *across, const sk_sweep *down, sk_floats from, float *scratch, float *to);

#endif
