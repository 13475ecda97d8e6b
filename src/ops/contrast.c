#include "image/distort.h"
#include "ops/op.h"

typedef struct {
    double factor, around;
} contrast;

static const sk_param params[] = {
    {"factor", SK_NUMBER, offsetof(contrast, factor), "What is left of the contrast: 0.3 is 30%.", .most = 1},
    {"around", SK_NUMBER, offsetof(contrast, around), "The grey that stays as it is.", .unit = "grey levels",
     .preset = "127.5", .word = "background", .most = 255},
    {0},
};

static bool apply(const void *settings, sk_frame *frame, sk_error *error G_GNUC_UNUSED)
{
    const contrast *self = settings;
    sk_rescale_values(&frame->image, self->factor, (1 - self->factor) * sk_frame_grey(frame, self->around));
    return true;
}

const sk_op sk_op_contrast = {
    "contrast", "Lowers the whole image's contrast.", params, sizeof(contrast), .ignores_object = true, .apply = apply};
