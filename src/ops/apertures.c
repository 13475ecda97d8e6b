#include "ops/occlusion.h"

static bool apply(const void *goal, sk_frame *frame, sk_error *error)
{
    return sk_occlude(goal, (sk_paint){.inside = false, .grey = 0, .opacity = 255}, frame, error);
}

const sk_op sk_op_apertures = {"apertures",
                               "Shows the image only through round holes in a black sheet.",
                               sk_occlusion_params,
                               sizeof(sk_cover_goal),
                               .role = SK_STREWS_DISKS,
                               .keeps_plain_background = true,
                               .check = sk_occlusion_check,
                               .apply = apply};
