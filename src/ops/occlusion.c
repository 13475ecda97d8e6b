#include "ops/occlusion.h"

#include <math.h>
#include <string.h>

const sk_param sk_occlusion_params[] = {
    {"hidden", SK_NUMBER, offsetof(sk_cover_goal, hidden), "Share of the object's area to hide.", .most = 1},
    {"radius", SK_SPAN, offsetof(sk_cover_goal, radius_px), "Each disk's radius is drawn evenly from this span.",
     .unit = "canvas pixels", .preset = "[10, 39]", .least = 1, .most = SK_MAX_RADIUS_PX},
    {"tolerance", SK_NUMBER, offsetof(sk_cover_goal, tolerance), "The hidden share misses by less than this.",
     .preset = "0.01", .least = 0.0001, .most = 0.5},
    {0},
};

bool sk_occlusion_check(const void *settings, const sk_canvas *canvas G_GNUC_UNUSED, int output_px G_GNUC_UNUSED,
                        sk_error *error)
{
    const sk_cover_goal *goal = settings;
    const double smaller = fmin(goal->hidden, 1 - goal->hidden);
    return smaller == 0 || goal->tolerance < smaller + 1e-9 ||
           sk_bad_input(error, "a tolerance of %g would swamp a hidden share of %g. Give a tolerance of %g or less",
                        goal->tolerance, goal->hidden, smaller);
}

/* Fills the disks with `value`, or with the same pixels of `source` if there is one. */
static void fill_disks(const sk_disks *disks, const sk_image *image, uint8_t value, const uint8_t *source)
{
    const int last = image->width - 1;
    for (int i = 0; i < disks->count; i++) {
        const int x = disks->x[i], y = disks->y[i], radius = disks->radius[i];
        for (int row = MAX(y - radius, 0); row <= MIN(y + radius, last); row++) {
            int half = (int)sqrtf((float)(radius * radius - (row - y) * (row - y))), left = MAX(x - half, 0);
            size_t bytes = (size_t)(MIN(x + half, last) - left + 1) * (size_t)image->channels;
            uint8_t *span = sk_image_at(image, left, row);
            if (source)
                memcpy(span, source + (span - image->pixels), bytes);
            else
                memset(span, value, bytes);
        }
    }
}

static void paint_image(const sk_disks *disks, bool inside, uint8_t value, const sk_image *image, uint8_t *spare)
{
    if (!inside) {
        memcpy(spare, image->pixels, sk_image_bytes(image));
        memset(image->pixels, value, sk_image_bytes(image));
    }
    fill_disks(disks, image, value, inside ? NULL : spare);
}

bool sk_occlude(const sk_cover_goal *goal, sk_paint paint, sk_frame *frame, sk_error *error)
{
    const sk_disks *disks = sk_cover_search(frame->cover, goal, paint.inside, frame->random, &frame->hidden, error);
    if (!disks)
        return false;
    paint_image(disks, paint.inside, paint.grey, &frame->image, frame->spare.pixels);
    if (frame->tracks_foreground)
        paint_image(disks, paint.inside, paint.opacity, &frame->foreground, frame->spare.pixels);
    if (frame->tracks_veil)
        paint_image(disks, paint.inside, 255, &frame->veil, frame->spare.pixels);
    return true;
}
