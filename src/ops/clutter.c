#include "ops/op.h"

typedef struct {
    sk_scene_level level;
    double sd;
    sk_range range;
} clutter;

static const sk_param params[] = {
    {"level", SK_CHOICE, offsetof(clutter, level), "Take a scene from the low or the high end of the ranking.",
     .choices = SK_CHOICES("light", "heavy")},
    {"sd", SK_NUMBER, offsetof(clutter, sd), "The background's contrast. One value keeps the two levels alike in it.",
     .unit = "grey levels", .preset = "25", .word = "scene", .least = 1, .most = 128},
    {"range", SK_CHOICE, offsetof(clutter, range), "How the background is brought into 0..255.", .preset = "clip",
     .choices = SK_CHOICES(SK_RANGE_NAMES)},
    {0},
};

static sk_scene_level scene_level(const void *settings)
{
    return ((const clutter *)settings)->level;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const clutter *self = settings;
    const sk_scene_supply *scenes = &frame->supplies.scenes;
    sk_random random = sk_random_child(frame->subject.random, "scene");
    sk_levels levels = {self->range, frame->canvas.background, self->sd};
    if (!scenes->draw(scenes->scenes, self->level, random, &frame->spare, &frame->scene, error) ||
        !sk_frame_scramble(frame, frame->spare.pixels, (sk_band){0}, levels, error))
        return false;
    sk_frame_put_behind(frame, frame->spare.pixels);
    return true;
}

const sk_op sk_op_clutter = {"clutter",
                             "Puts a phase-scrambled scene behind the object, at the canvas's mean grey.",
                             params,
                             sizeof(clutter),
                             .scene_level = scene_level,
                             .needs_plain_background = true,
                             .apply = apply};
