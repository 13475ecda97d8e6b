#include "image/distort.h"
#include "ops/op.h"

static const sk_param params[] = {
    {"grey", SK_INTEGER, 0, "What the object is filled with.", .unit = "grey levels", .preset = "0", .most = 255},
    {0},
};

static bool check(const void *grey, const sk_canvas *canvas, int output_px G_GNUC_UNUSED, sk_error *error)
{
    return *(const int *)grey != canvas->background ||
           sk_bad_input(error, "grey is that of canvas.background, so nothing would be seen. Change one");
}

static bool apply(const void *grey, sk_frame *frame, sk_error *error)
{
    const int background = frame->canvas.background;
    if (!frame->subject.has_mask)
        return sk_bad_input(error, "a whole photograph has no outline. Use a source with masks");
    sk_image_convert_into(&frame->foreground, frame->image.channels, frame->image.pixels);
    sk_rescale_values(&frame->image, (*(const int *)grey - background) / 255.0, background);
    return true;
}

const sk_op sk_op_silhouette = {"silhouette",
                                "Fills the object with one grey.",
                                params,
                                sizeof(int),
                                .needs_plain_background = true,
                                .keeps_plain_background = true,
                                .check = check,
                                .apply = apply};
