#include "ops/occlusion.h"

static bool apply(const void *goal, sk_frame *frame, sk_error *error)
{
    return sk_occlude(goal, (sk_paint){.inside = true, .grey = 0, .opacity = 255}, frame, error);
}

const sk_op sk_op_blobs = {"blobs",
                           "Covers the object with black disks, strewn over the whole canvas.",
                           sk_occlusion_params,
                           sizeof(sk_cover_goal),
                           .role = SK_STREWS_DISKS,
                           .keeps_plain_background = true,
                           .check = sk_occlusion_check,
                           .apply = apply};
