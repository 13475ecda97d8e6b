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

static bool check(const void *settings, const sk_canvas *canvas, int output_px, sk_error *error)
{
    const sk_band band = band_of(settings, canvas);
    const int size = MIN(canvas->size_px, output_px);
    return (2 * band.cutoff < size && (band.cutoff >= 1 || band.keep == SK_KEEP_LOW)) ||
           sk_bad_input(
               error,
               "cutoff_cpd is %g cycles per image, and an image of %d pixels holds 1 to %d, so one band is empty. "
               "Change it, canvas.degrees or the size",
               band.cutoff, size, size / 2);
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    sk_levels levels = {((const scramble *)settings)->range, NAN, NAN};
    return sk_frame_scramble(frame, frame->image.pixels, band_of(settings, &frame->canvas), levels, error);
}

const sk_op sk_op_scramble = {"scramble",
                              "Randomises the image's phases outside one band of frequencies, keeping all amplitudes.",
                              params,
                              sizeof(scramble),
                              .ignores_object = true,
                              .check = check,
                              .apply = apply};
