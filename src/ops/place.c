#include <math.h>

#include "image/warp.h"
#include "ops/op.h"

enum { MOST_TRIES = 10000 };

typedef enum { OVERHANG_REDRAW, OVERHANG_HIDE } overhang;

typedef struct {
    double x_deg[2], y_deg[2], size_deg[2], rotation_deg[2];
    overhang overhang;
} place;

static const sk_param params[] = {
    {"x_deg", SK_INTERVAL, offsetof(place, x_deg), "How far the centre of the object's box lies right of the canvas's.",
     .unit = "degrees", .preset = "0", .least = -180, .most = 180},
    {"y_deg", SK_INTERVAL, offsetof(place, y_deg), "How far it lies above.", .unit = "degrees", .preset = "0",
     .least = -180, .most = 180},
    {"size_deg", SK_INTERVAL, offsetof(place, size_deg), "The box's longer side, before it is turned.",
     .unit = "degrees", .preset = "unchanged", .word = "unchanged", .least = 0.001, .most = 360},
    {"rotation_deg", SK_INTERVAL, offsetof(place, rotation_deg), "The turn about that centre, anticlockwise.",
     .unit = "degrees", .preset = "0", .least = -360, .most = 360},
    {"overhang", SK_CHOICE, offsetof(place, overhang),
     "If the object passes the canvas's edge: draw all four again, or count that part as hidden.", .preset = "redraw",
     .choices = SK_CHOICES("redraw", "hide")},
    {0},
};

static bool check(const void *settings, const sk_canvas *canvas, int output_px G_GNUC_UNUSED, sk_error *error)
{
    return sk_check_size(((const place *)settings)->size_deg, canvas, error);
}

static sk_pose draw_pose(const place *self, sk_frame *frame)
{
    const double per_deg = sk_px_per_deg(&frame->canvas), middle = frame->canvas.size_px / 2.0;
    const double side = MAX(frame->object->opacity.width, frame->object->opacity.height);
    const double unchanged[2] = {side / per_deg, side / per_deg};
    sk_pose pose;
    pose.x = middle + per_deg * sk_frame_draw(frame, SK_X_DEG, self->x_deg);
    pose.y = middle - per_deg * sk_frame_draw(frame, SK_Y_DEG, self->y_deg);
    pose.scale =
        per_deg * sk_frame_draw(frame, SK_SIZE_DEG, isnan(*self->size_deg) ? unchanged : self->size_deg) / side;
    pose.angle = G_PI / 180 * sk_frame_draw(frame, SK_ROTATION_DEG, self->rotation_deg);
    return pose;
}

static bool lies_within(sk_bounds bounds, int canvas_px)
{
    const double slack = 1e-6;
    return MIN(bounds.left, bounds.top) > -slack && MAX(bounds.right, bounds.bottom) < canvas_px + slack;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const place *self = settings;
    const int canvas_px = frame->canvas.size_px;
    g_autoptr(GArray) outline = sk_cutout_outline(frame->object);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const sk_pose pose = draw_pose(self, frame);
        const sk_bounds bounds = sk_outline_bounds(outline, pose);
        if (self->overhang == OVERHANG_REDRAW && !lies_within(bounds, canvas_px))
            continue;
        const sk_box whole = sk_bounds_box(bounds, fmax(pose.scale, 1));
        const sk_warp warp = sk_pose_warp(frame->object, pose);
        g_auto(sk_cutout) placed = {0};
        if (!sk_cutout_warp(frame->object, &warp,
                            self->overhang == OVERHANG_HIDE ? whole : sk_box_within(whole, canvas_px), canvas_px,
                            &placed, error))
            return false;
        sk_frame_reshape(frame, &placed);
        return true;
    }
    return sk_bad_input(error,
                        "in %d draws, the object never lay wholly on the canvas of %g degrees. Narrow x_deg and y_deg, "
                        "lower size_deg, or give overhang: hide",
                        MOST_TRIES, frame->canvas.size_deg);
}

const sk_op sk_op_place = {"place",
                           "Moves, scales and turns the object.",
                           params,
                           sizeof(place),
                           .role = SK_PLACES,
                           .needs_plain_background = true,
                           .keeps_plain_background = true,
                           .check = check,
                           .apply = apply};
