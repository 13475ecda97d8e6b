/* Low-pass and high-pass filtering, which are each other's remainder. */
#include "image/distort.h"
#include "ops/op.h"

typedef struct {
    double sd_px, outside, mean;
} filter;

/* clang-format off */
#define OUTSIDE_PARAM \
    {"outside", SK_NUMBER, offsetof(filter, outside), "The grey that is taken to lie beyond the canvas.", \
     .unit = "grey levels", .preset = "background", .word = "background", .most = 255}
/* clang-format on */

static const sk_param low_params[] = {
    {"sd_px", SK_NUMBER, offsetof(filter, sd_px), "The Gaussian's standard deviation; 0 changes nothing.",
     .unit = "canvas pixels", .most = 1000},
    OUTSIDE_PARAM,
    {0},
};

static const sk_param high_params[] = {
    {"sd_px", SK_NUMBER, offsetof(filter, sd_px), "The standard deviation of the blur that is taken away.",
     .unit = "canvas pixels", .least = 0.2, .most = 1000},
    OUTSIDE_PARAM,
    {"mean", SK_NUMBER, offsetof(filter, mean), "The result's mean.", .unit = "grey levels", .preset = "background",
     .word = "background", .most = 255},
    {0},
};

static bool check(const void *settings, const sk_canvas *canvas, int output_px G_GNUC_UNUSED, sk_error *error)
{
    return ((const filter *)settings)->sd_px <= canvas->size_px / 2.0 ||
           sk_bad_input(error, "sd_px is over half of the canvas's %d pixels. Lower it", canvas->size_px);
}

static bool apply_low(const void *settings, sk_frame *frame, sk_error *error)
{
    const filter *self = settings;
    sk_blurrer *blurrer = sk_frame_blurrer(frame, error);
    if (blurrer && self->sd_px >= 0.1) /* a narrower one reaches no neighbour */
        sk_low_pass(blurrer, &frame->image, self->sd_px, sk_frame_grey(frame, self->outside));
    return blurrer;
}

static bool apply_high(const void *settings, sk_frame *frame, sk_error *error)
{
    const filter *self = settings;
    sk_blurrer *blurrer = sk_frame_blurrer(frame, error);
    if (blurrer)
        frame->clipped += sk_high_pass(blurrer, &frame->image, self->sd_px, sk_frame_grey(frame, self->outside),
                                       sk_frame_grey(frame, self->mean));
    return blurrer;
}

const sk_op sk_op_low_pass = {"low_pass",
                              "Blurs the image as if it lay on an even grey.",
                              low_params,
                              sizeof(filter),
                              .ignores_object = true,
                              .check = check,
                              .apply = apply_low};
const sk_op sk_op_high_pass = {"high_pass",
                               "Takes the image's blur away from it.",
                               high_params,
                               sizeof(filter),
                               .ignores_object = true,
                               .check = check,
                               .apply = apply_high};
