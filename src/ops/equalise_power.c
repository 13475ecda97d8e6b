#include "image/power.h"
#include "ops/op.h"

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    return sk_power_impose(g_hash_table_lookup(frame->supplies.powers, settings), &frame->image, &frame->spectrum,
                           &frame->clipped, error);
}

static const sk_param params[] = {{0}};

const sk_op sk_op_equalise_power = {
    "equalise_power",
    "Gives the image the mean amplitude spectrum of all objects' images at this step, keeping its phases.", params,
    .ignores_object = true, .apply = apply};
