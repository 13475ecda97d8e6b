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
    g_autoptr(sk_resizer) resizer =
        sk_resizer_new_for_axes((sk_axis){read.width, width, left * across - read.x, across},
                                (sk_axis){read.height, height, top * down - read.y, down}, 1, error);
    if (!resizer)
        return false;
    sk_resizer_run(resizer, padded.pixels, mapped->opacity.pixels);
    sk_cutout_move(mapped, canvas_px, left, top);
    frame->cut_off = 1 - sk_silhouette_of(&part).area / sk_silhouette_of(&region->opacity).area;
    return true;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    g_auto(sk_image) picture = {0};
    g_auto(sk_region) region = {0};
    g_auto(sk_cutout) mapped = {0};
    if (!frame->supplies.photograph(frame->supplies.objects, frame->subject.index, &picture, &region, error))
        return false;
    const sk_box shown = sk_fit_box(picture.width, picture.height, region.box, ((const photograph *)settings)->fit);
    if (!sk_image_resize_part(&picture, shown, &frame->image, error) ||
        !map_region(&region, shown, frame, &mapped, error))
        return false;
    frame->cut_off = frame->subject.has_mask ? frame->cut_off : 0;
    sk_frame_reshape(frame, &mapped);
    return true;
}

const sk_op sk_op_photograph = {"photograph",
                                "Fills the canvas with the object's whole photograph, which is not equalised.",
                                params,
                                sizeof(photograph),
                                .role = SK_REPLACES,
                                .apply = apply};
