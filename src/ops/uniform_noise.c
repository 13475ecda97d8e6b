#include "image/distort.h"
#include "ops/op.h"

static const sk_param params[] = {
    {"width", SK_NUMBER, 0, "The noise runs from minus this to plus this.", .unit = "shares of 255 grey levels",
     .most = 1},
    {0},
};

static bool apply(const void *width, sk_frame *frame, sk_error *error G_GNUC_UNUSED)
{
    frame->clipped += sk_add_uniform_noise(&frame->image, 255 * *(const double *)width, frame->random);
    return true;
}

const sk_op sk_op_uniform_noise = {"uniform_noise",
                                   "Adds independent noise to each pixel's luminance.",
                                   params,
                                   sizeof(double),
                                   .ignores_object = true,
                                   .apply = apply};
