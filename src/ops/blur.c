#include <math.h>

#include "ops/op.h"

typedef struct {
    double sd_deg[2];
} blur;

static const sk_param params[] = {
    {"sd_deg", SK_INTERVAL, offsetof(blur, sd_deg), "The Gaussian's standard deviation.", .unit = "degrees",
     .most = 180},
    {0},
};

static bool check(const void *settings, const sk_canvas *canvas, int output_px G_GNUC_UNUSED, sk_error *error)
{
    const double *sd_deg = ((const blur *)settings)->sd_deg;
    const double least_deg = 0.5 / sk_px_per_deg(canvas); /* pixels cannot hold a narrower Gaussian */
    if (sd_deg[1] > 0 && sd_deg[1] < least_deg)
        return sk_bad_input(error, "sd_deg is under half a pixel, which is %g degrees here. Raise it or canvas.size",
                            least_deg);
    return sd_deg[1] <= canvas->size_deg / 4 ||
           sk_bad_input(error, "sd_deg is over a quarter of the canvas's %g degrees. Give it in degrees, not pixels",
                        canvas->size_deg);
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const double earlier_deg = sk_value_get(&frame->values, SK_BLUR_DEG);
    const double sd_deg = sk_frame_draw(frame, SK_BLUR_DEG, ((const blur *)settings)->sd_deg);
    if (!sk_frame_blurrer(frame, error))
        return false;
    sk_blur(frame->blurrer, &frame->image, sd_deg * sk_px_per_deg(&frame->canvas));
    if (!isnan(earlier_deg))
        sk_value_set(&frame->values, SK_BLUR_DEG, hypot(earlier_deg, sd_deg));
    return true;
}

const sk_op sk_op_blur = {"blur",
                          "Blurs the whole image with a Gaussian.",
                          params,
                          sizeof(blur),
                          .ignores_object = true,
                          .check = check,
                          .apply = apply};
