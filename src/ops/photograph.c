#include <string.h>

#include "image/resize.h"
#include "ops/op.h"

typedef struct {
    sk_fit fit;
} photograph;

static const sk_param params[] = {
    {"fit", SK_CHOICE, offsetof(photograph, fit),
     "Take the largest square that is nearest to being centred on the object, or stretch it all to the canvas.",
     .preset = "crop", .choices = SK_CHOICES(SK_FIT_NAMES)},
    {0},
};

/* Scales the region as its photograph was. Only the pixels that it can reach are worked out. */
static bool map_region(const sk_region *region, sk_box shown, sk_frame *frame, sk_cutout *mapped, sk_error *error)
{
    const int canvas_px = frame->canvas.size_px;
    const double across = (double)shown.width / canvas_px, down = (double)shown.height / canvas_px;
    const int margin = 2 * (int)ceil(fmax(across, down)) + 2;
    const sk_box from = {region->box.x - shown.x, region->box.y - shown.y, region->box.width, region->box.height};
    const sk_box read =
        sk_box_overlap((sk_box){from.x - margin, from.y - margin, from.width + 2 * margin, from.height + 2 * margin},
                       (sk_box){0, 0, shown.width, shown.height});
    const int left = (int)ceil(read.x / across - 1e-9), top = (int)ceil(read.y / down - 1e-9);
    const int width = (int)((read.x + read.width) / across + 1e-9) - left;
    const int height = (int)((read.y + read.height) / down + 1e-9) - top;
    const sk_box inside = sk_box_overlap(from, read);
    g_auto(sk_image) padded = {0}, part = {0};
    if (!sk_image_alloc(&padded, read.width, read.height, 1, error) ||
        !sk_image_crop(&region->opacity, (sk_box){inside.x - from.x, inside.y - from.y, inside.width, inside.height},
                       &part, error) ||
        !sk_image_alloc(&mapped->opacity, width, height, 1, error))
        return false;
    memset(padded.pixels, 0, sk_image_bytes(&padded));
    sk_image_paste(&part, &padded, inside.x - read.x, inside.y - read.y);
    if (!sk_resize_along(&padded, 0, 0, (sk_axis){read.width, width, left * across - read.x, across},
                         (sk_axis){read.height, height, top * down - read.y, down}, &mapped->opacity, error))
        return false;
    sk_cutout_move(mapped, canvas_px, left, top);
    if (frame->subject.has_mask && sk_image_bytes(&part) < sk_image_bytes(&region->opacity))
        frame->cut_off = 1 - sk_silhouette_of(&part).area / sk_silhouette_of(&region->opacity).area;
    return true;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    g_auto(sk_region) region = {0};
    g_auto(sk_cutout) mapped = {0};
    g_autoptr(sk_shared_picture) picture =
        frame->supplies.photograph(frame->supplies.objects, frame->subject.index, frame->image.width, &region, error);
    if (!picture)
        return false;
    const sk_box shown = sk_fit_box(region.width, region.height, region.box, ((const photograph *)settings)->fit);
    if (!sk_resize_part(picture, shown, &frame->image, error) || !map_region(&region, shown, frame, &mapped, error))
        return false;
    sk_frame_reshape(frame, &mapped);
    return true;
}

const sk_op sk_op_photograph = {"photograph",
                                "Fills the canvas with the object's whole photograph, which is not equalised.",
                                params,
                                sizeof(photograph),
                                .role = SK_REPLACES,
                                .apply = apply};
