/* Another object is laid on this one, and slid off it in a random direction until it hides the wanted share. */
#include <math.h>

#include "image/codec.h"
#include "image/warp.h"
#include "ops/occlusion.h"

enum { MOST_OCCLUDERS = 60, STARTS_PER_OCCLUDER = 24 };
static const double growth = 1.1; /* of a size that is left to fit, after each occluder that failed */

typedef struct {
    sk_path from;
    double hidden[2], size_deg[2], rotation_deg[2], tolerance;
} occluder;

static const sk_param params[] = {
    {"from", SK_PATH, offsetof(occluder, from),
     "A folder of cut-outs with transparent backgrounds; objects means those of the set's other categories.",
     .word = "objects"},
    {"hidden", SK_INTERVAL, offsetof(occluder, hidden), "Share of the object's area to hide.", .most = 1},
    {"size_deg", SK_INTERVAL, offsetof(occluder, size_deg),
     "The occluder's longer side; fit is the object's, or more if that cannot hide enough.", .unit = "degrees",
     .preset = "fit", .word = "fit", .least = 0.001, .most = 360},
    {"rotation_deg", SK_INTERVAL, offsetof(occluder, rotation_deg), "Its turn, anticlockwise.", .unit = "degrees",
     .preset = "0", .least = -360, .most = 360},
    {"tolerance", SK_NUMBER, offsetof(occluder, tolerance), "The hidden share misses by less than this.",
     .preset = "0.01", .least = 0.0001, .most = 0.5},
    {0},
};

static bool check(const void *settings, const sk_canvas *canvas, int output_px, sk_error *error)
{
    const occluder *self = settings;
    const sk_cover_goal goal = {(self->hidden[0] + self->hidden[1]) / 2, .tolerance = self->tolerance};
    return sk_check_size(self->size_deg, canvas, error) && sk_occlusion_check(&goal, canvas, output_px, error);
}

static bool load(const char *path, int variant G_GNUC_UNUSED, const sk_image *canvas, sk_cutout *picture,
                 sk_error *error)
{
    g_auto(sk_image) image = {0};
    g_auto(sk_region) region = {0};
    if (!sk_image_read(path, false, &image, error) ||
        (sk_image_has_alpha(&image) && !sk_region_from_opacity(&image, &region, error)))
        return false;
    if (!region.area)
        return sk_bad_input(error, "%s is no cut-out. Save it as a PNG with a transparent background", path);
    const sk_cutout_form form = {canvas->width, .size_tolerance_px = canvas->width, .channels = canvas->channels};
    return sk_cutout_make(&image, &region, form, picture, error);
}

static sk_shelf_request shelf_of(const void *settings)
{
    const sk_path *from = &((const occluder *)settings)->from;
    return (sk_shelf_request){from->actual ? load : NULL, from};
}

static const sk_cutout *choose(const occluder *self, sk_frame *frame, sk_cutout *room, sk_error *error)
{
    const sk_random random = {sk_random_next(&frame->random)};
    const sk_supplies *supplies = &frame->supplies;
    if (!self->from.actual)
        return supplies->other_object(supplies->objects, frame->subject.index, random, frame->image.channels, room,
                                      &frame->occluder, error)
                   ? room
                   : NULL;
    sk_shelf *shelf = sk_shelf_find(supplies->shelves, shelf_of(self));
    const size_t index = (size_t)sk_shelf_next(shelf, random, -1);
    frame->occluder = shelf->names->pdata[index];
    return sk_shelf_take(shelf, index, &frame->image, room, error);
}

static double longer_side(const sk_cutout *cutout)
{
    return MAX(cutout->opacity.width, cutout->opacity.height);
}

/* Gives an occluder whose centre is at the canvas's corner. */
static bool draw_occluder(const occluder *self, sk_frame *frame, int failures, sk_cutout *posed, sk_error *error)
{
    const double per_deg = sk_px_per_deg(&frame->canvas), placed_deg = sk_value_get(&frame->values, SK_SIZE_DEG);
    const double own_deg = isnan(placed_deg) ? longer_side(frame->object) / per_deg : placed_deg;
    const double fitting_deg = fmin(own_deg * pow(growth, failures), SK_MOST_CANVASES * frame->canvas.size_deg);
    g_auto(sk_cutout) room = {0};
    const sk_cutout *chosen = choose(self, frame, &room, error);
    if (!chosen)
        return false;
    const double *size_deg = isnan(*self->size_deg) ? (double[]){fitting_deg, fitting_deg} : self->size_deg;
    sk_pose pose = {.scale = per_deg * sk_frame_draw(frame, SK_OCCLUDER_SIZE_DEG, size_deg) / longer_side(chosen)};
    pose.angle = G_PI / 180 * sk_frame_draw(frame, SK_OCCLUDER_ROTATION_DEG, self->rotation_deg);
    g_autoptr(GArray) outline = sk_cutout_outline(chosen);
    const sk_warp warp = sk_pose_warp(chosen, pose);
    return sk_cutout_warp(chosen, &warp, sk_bounds_box(sk_outline_bounds(outline, pose), fmax(pose.scale, 1)),
                          frame->canvas.size_px, posed, error);
}

static double share_at(const sk_frame *frame, sk_cutout *posed, double left, double top)
{
    sk_cutout_move(posed, frame->canvas.size_px, (int)lround(left), (int)lround(top));
    return sk_frame_share_under(frame, posed);
}

/* Leaves the occluder where it hides the share, if it finds such a place. */
static bool slide(sk_frame *frame, sk_cutout *posed, double wanted, double tolerance)
{
    const sk_box object = sk_cutout_place(frame->object, frame->canvas.size_px);
    const sk_silhouette under = sk_silhouette_of(&frame->object->opacity), over = sk_silhouette_of(&posed->opacity);
    const double apart = hypot(object.width, object.height) + hypot(posed->opacity.width, posed->opacity.height);
    for (int start = 0; over.area >= (wanted - tolerance) * under.area && start < STARTS_PER_OCCLUDER; start++) {
        /* The first start has the centres of mass together, and later ones stray further from that. */
        const double stray = longer_side(frame->object) * start / STARTS_PER_OCCLUDER;
        const double left = object.x + under.x - over.x + stray * (sk_random_share(&frame->random) - 0.5);
        const double top = object.y + under.y - over.y + stray * (sk_random_share(&frame->random) - 0.5);
        const double angle = 2 * G_PI * sk_random_share(&frame->random);
        if (!(share_at(frame, posed, left, top) > wanted - tolerance))
            continue;
        for (double near = 0, far = apart; far - near > 0.25;) {
            const double middle = (near + far) / 2;
            const double share = share_at(frame, posed, left + middle * cos(angle), top + middle * sin(angle));
            if (fabs(share - wanted) < tolerance && (share > 0 || wanted == 0))
                return true;
            *(share > wanted ? &near : &far) = middle;
        }
    }
    return false;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const occluder *self = settings;
    const int canvas_px = frame->canvas.size_px;
    const double wanted = sk_random_between(&frame->random, self->hidden), per_deg = sk_px_per_deg(&frame->canvas);
    for (int failures = 0; failures < MOST_OCCLUDERS; failures++) {
        g_auto(sk_cutout) posed = {0};
        if (!sk_keep_going(error) || !draw_occluder(self, frame, failures, &posed, error))
            return false;
        const sk_box from = sk_cutout_place(&posed, canvas_px);
        if (!slide(frame, &posed, wanted, self->tolerance))
            continue;
        const sk_box to = sk_cutout_place(&posed, canvas_px);
        sk_value_set(&frame->values, SK_OCCLUDER_X_DEG, (to.x - from.x - canvas_px / 2.0) / per_deg);
        sk_value_set(&frame->values, SK_OCCLUDER_Y_DEG, (canvas_px / 2.0 - (to.y - from.y)) / per_deg);
        const sk_box shown = sk_box_within(to, canvas_px);
        if (shown.width && shown.height) {
            if (!sk_cutout_crop(&posed, shown, canvas_px, error))
                return false;
            sk_frame_cover(frame, &posed, 0, true);
        }
        return true;
    }
    return sk_bad_input(
        error,
        "none of %d occluders hid %.3g of this object to within %g. Raise size_deg or the tolerance, or "
        "make the object larger",
        MOST_OCCLUDERS, wanted, self->tolerance);
}

const sk_op sk_op_occluder = {"occluder",
                              "Covers part of the object with another object.",
                              params,
                              sizeof(occluder),
                              .role = SK_OCCLUDES,
                              .shelf = shelf_of,
                              .keeps_plain_background = true,
                              .check = check,
                              .apply = apply};
