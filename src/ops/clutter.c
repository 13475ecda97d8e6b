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

/* Swaps the plain background for `behind`, as far as it shows through each pixel. */
static void put_behind(const uint8_t *behind, const sk_frame *frame)
{
    const int channels = frame->image.channels, plain = frame->canvas.background;
    const size_t count = sk_image_bytes(&frame->foreground);
    const uint8_t *opacities = frame->foreground.pixels;
    uint8_t *pixels = frame->image.pixels;
    for (int channel = 0; channel < channels; channel++)
        for (size_t pixel = 0, i = (size_t)channel; pixel < count; pixel++, i += (size_t)channels) {
            if (opacities[pixel] == 0) {
                pixels[i] = behind[i];
            } else if (opacities[pixel] < 255) {
                int value = (255 * pixels[i] + (255 - opacities[pixel]) * (behind[i] - plain) + 127) / 255;
                pixels[i] = (uint8_t)CLAMP(value, 0, 255);
            }
        }
}

static sk_scene_level scene_level(const void *settings)
{
    return ((const clutter *)settings)->level;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const clutter *self = settings;
    sk_random random = sk_random_child(frame->object_random, "scene");
    sk_levels levels = {self->range, frame->canvas.background, self->sd};
    if (!frame->scenes.draw(frame->scenes.scenes, self->level, random, &frame->spare, &frame->scene, error) ||
        !sk_frame_scramble(frame, frame->spare.pixels, (sk_band){0}, levels, error))
        return false;
    put_behind(frame->spare.pixels, frame);
    return true;
}

const sk_op sk_op_clutter = {"clutter",
                             "Puts a phase-scrambled scene behind the object, at the canvas's mean grey.",
                             params,
                             sizeof(clutter),
                             .scene_level = scene_level,
                             .needs_plain_background = true,
                             .apply = apply};
