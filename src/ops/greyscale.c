#include "ops/op.h"

static bool apply(const void *settings G_GNUC_UNUSED, sk_frame *frame, sk_error *error G_GNUC_UNUSED)
{
    const sk_image luma = {frame->image.width, frame->image.height, 1, frame->spare.pixels};
    if (frame->image.channels == 3) {
        sk_image_convert_into(&frame->image, 1, luma.pixels);
        sk_image_convert_into(&luma, 3, frame->image.pixels);
    }
    return true;
}

static const sk_param params[] = {{0}};

const sk_op sk_op_greyscale = {"greyscale",
                               "Keeps only the image's luma, for grey conditions in a set with colour.",
                               params,
                               .keeps_plain_background = true,
                               .ignores_object = true,
                               .apply = apply};
