#include <math.h>

#include "ops/op.h"

typedef struct {
    sk_kept_band keep;
    double cutoff_cpd;
    sk_band_shape shape;
    sk_range range;
} scramble;

static const sk_param params[] = {
    {"keep", SK_CHOICE, offsetof(scramble, keep), "The band whose phases are kept: low is low-pass scrambling.",
     .choices = SK_CHOICES("low", "high")},
    {"cutoff_cpd", SK_NUMBER, offsetof(scramble, cutoff_cpd), "The highest frequency of the low band.",
     .unit = "cycles per degree", .preset = "1.5", .most = 1000},
    {"band", SK_CHOICE, offsetof(scramble, shape), "The low band's shape. The published set has a square.",
     .preset = "circle", .choices = SK_CHOICES("circle", "square")},
    {"range", SK_CHOICE, offsetof(scramble, range), "How the result is brought into 0..255.", .preset = "clip",
     .choices = SK_CHOICES(SK_RANGE_NAMES)},
    {0},
};

static sk_band band_of(const scramble *settings, const sk_canvas *canvas)
{
    return (sk_band){settings->keep, settings->shape, settings->cutoff_cpd * canvas->size_deg};
}

static bool check(const void *settings, const sk_canvas *canvas, sk_error *error)
{
    sk_band band = band_of(settings, canvas);
    return sk_band_scrambles(band, canvas->size_px) ||
           sk_bad_input(error,
                        "cutoff_cpd is %g cycles per image here, which leaves nothing to scramble on a canvas that "
                        "holds 1 to %d. Change it or canvas.degrees",
                        band.cutoff, canvas->size_px / 2);
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    sk_levels levels = {((const scramble *)settings)->range, NAN, NAN};
    return sk_frame_scramble(frame, frame->image.pixels, band_of(settings, &frame->canvas), levels, error);
}

const sk_op sk_op_scramble = {
    "scramble",     "Randomises the image's phases outside one band of frequencies, keeping all amplitudes.",
    params,         sizeof(scramble),
    .check = check, .apply = apply};
