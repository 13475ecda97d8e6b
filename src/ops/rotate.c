#include "image/distort.h"
#include "ops/op.h"

static const sk_param params[] = {
    {"degrees", SK_INTEGER, 0, "Anticlockwise, a multiple of 90.", .unit = "degrees", .least = -360, .most = 360},
    {0},
};

static bool check(const void *degrees, const sk_canvas *canvas G_GNUC_UNUSED, int output_px G_GNUC_UNUSED,
                  sk_error *error)
{
    return *(const int *)degrees % 90 == 0 ||
           sk_bad_input(error, "degrees must be a multiple of 90. For any other angle, use place with rotation_deg");
}

static bool apply(const void *degrees, sk_frame *frame, sk_error *error G_GNUC_UNUSED)
{
    sk_turn_by_quarters(&frame->image, (*(const int *)degrees + 360) / 90 % 4, frame->spare.pixels);
    return true;
}

const sk_op sk_op_rotate = {"rotate",
                            "Turns the whole image by exact quarters.",
                            params,
                            sizeof(int),
                            .ignores_object = true,
                            .check = check,
                            .apply = apply};
