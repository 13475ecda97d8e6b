#include "ops/occlusion.h"

static bool apply(const void *goal, sk_frame *frame, sk_error *error)
{
    return sk_occlude(goal, (sk_paint){.inside = true, .grey = (uint8_t)frame->canvas.background, .opacity = 0}, frame,
                      error);
}

const sk_op sk_op_deletion = {"deletion",
                              "Erases parts of the object with disks of the background's grey.",
                              sk_occlusion_params,
                              sizeof(sk_cover_goal),
                              .role = SK_STREWS_DISKS,
                              .keeps_plain_background = true,
                              .check = sk_occlusion_check,
                              .apply = apply};
