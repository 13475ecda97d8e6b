/* A wide Gaussian is two narrower ones, and the first leaves so little detail that a sparse grid holds its result. */
#include "image/blur.h"

#include <math.h>

#include "image/sweep_kernels.h"

static const double reach_sds = 4, sds_per_step = 1.4; /* this grid aliases under 0.02% of any wave */
enum { MOST_EXTRA_SAMPLES = 16 };                      /* of the grid, beyond the two ends of a line */

typedef struct {
    sk_sweep *blur, *restore; /* the second is NULL if the grid is the pixels' own */
} axis;

struct sk_blurrer {
    int width, height;
    double sd_px;
    sk_edge edge;
    axis across, down; /* a square has only the first */
    float *plane, *scratch;
};

sk_blurrer *sk_blurrer_new(int width, int height, sk_error *error)
{
    float *planes = sk_floats_alloc(width + MOST_EXTRA_SAMPLES, height + MOST_EXTRA_SAMPLES, 2, error);
    const size_t room = sk_floats_room(width + MOST_EXTRA_SAMPLES, height + MOST_EXTRA_SAMPLES);
    return planes ? g_memdup2(&(sk_blurrer){width, height, .plane = planes, planes + room}, sizeof(sk_blurrer)) : NULL;
}

static void clear_axis(axis *self)
{
    g_clear_pointer(&self->blur, sk_sweep_free);
    g_clear_pointer(&self->restore, sk_sweep_free);
}

void sk_blurrer_free(sk_blurrer *blurrer)
{
    clear_axis(&blurrer->across);
    clear_axis(&blurrer->down);
    g_free(blurrer->plane);
    g_free(blurrer);
}

/* Every output between the grid's samples gets weights that sum to 1, so an even grey stays as it is. */
static void normalise_phases(double *weights, int count, int step)
{
    for (int phase = 0; phase < step; phase++) {
        double sum = 0;
        for (int i = phase; i < count; i += step)
            sum += weights[i];
        for (int i = phase; i < count; i += step)
            weights[i] /= sum;
    }
}

static void plan_axis(axis *self, int length, double sd_px, sk_edge edge)
{
    const int step = MAX((int)(sd_px / sds_per_step), 1);
    const double sd = step == 1 ? sd_px : sd_px / G_SQRT2;
    const int reach = (int)(reach_sds * sd + 0.5), margin = step == 1 ? 0 : (reach + step - 1) / step * step;
    const int samples = (length - 1 + 2 * margin + step - 1) / step + 1;
    g_autofree double *weights = g_new(double, 2 * reach + 1);
    sk_gaussian(weights, reach, sd, 0, 1);
    clear_axis(self);
    self->blur = sk_sweep_new(length, &(sk_stage){weights, reach, edge, samples, 1, step, -margin}, 1);
    if (step == 1)
        return;
    normalise_phases(weights, 2 * reach + 1, step);
    self->restore = sk_sweep_new(samples, &(sk_stage){weights, reach, SK_EDGE_MIRROR, length, step, 1, margin}, 1);
}

sk_floats sk_blur_channel(sk_blurrer *blurrer, const sk_image *image, int channel, double sd_px, double outside)
{
    const sk_edge edge = isnan(outside) ? SK_EDGE_MIRROR : SK_EDGE_ZERO;
    const axis *across = &blurrer->across, *down = blurrer->width == blurrer->height ? across : &blurrer->down;
    if (blurrer->sd_px != sd_px || blurrer->edge != edge) {
        blurrer->edge = edge;
        blurrer->sd_px = sd_px;
        plan_axis(&blurrer->across, blurrer->width, sd_px, edge);
        if (down != across)
            plan_axis(&blurrer->down, blurrer->height, sd_px, edge);
    }
    sk_floats plane = {image->width, image->height, blurrer->plane};
    SK_ISA_PICK(sk_sweeping)->from_bytes(image, channel, isnan(outside) ? 0 : (float)outside, plane);
    plane = sk_sweep_both(across->blur, down->blur, plane, blurrer->scratch, plane.values);
    return across->restore ? sk_sweep_both(across->restore, down->restore, plane, blurrer->scratch, plane.values)
                           : plane;
}

void sk_blur(sk_blurrer *blurrer, const sk_image *image, double sd_px)
{
    for (int channel = 0; sd_px > 0 && channel < image->channels; channel++)
        SK_ISA_PICK(sk_sweeping)->to_bytes(sk_blur_channel(blurrer, image, channel, sd_px, NAN), image, channel);
}
