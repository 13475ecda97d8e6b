/* What blobs, deletion and apertures share. Their settings are an sk_cover_goal. */
#ifndef SK_OPS_OCCLUSION_H
#define SK_OPS_OCCLUSION_H

#include "ops/cover.h"
#include "ops/op.h"

extern const sk_param sk_occlusion_params[];

typedef struct {
    bool inside;     /* paint inside the disks, or else everywhere outside them */
    uint8_t grey;    /* of the paint */
    uint8_t opacity; /* 255 if the paint lies in front of the background, 0 if it is the background */
} sk_paint;

SK_MUST_USE bool sk_occlusion_check(const void *settings, const sk_canvas *canvas, int output_px, sk_error *error);
SK_MUST_USE bool sk_occlude(const sk_cover_goal *goal, sk_paint paint, sk_frame *frame, sk_error *error);

#endif
