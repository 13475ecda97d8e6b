#include <string.h>

#include "ops/cover.h"
#include "ops/op.h"

const sk_op *const sk_ops[] = {&sk_op_clutter, &sk_op_blobs, &sk_op_deletion, &sk_op_apertures, &sk_op_scramble, NULL};

sk_frame *sk_frame_new(const sk_canvas *canvas, sk_scene_supply scenes, sk_error *error)
{
    const int size = canvas->size_px, channels = sk_canvas_channels(canvas);
    sk_frame *frame = g_new(sk_frame, 1);
    *frame =
        (sk_frame){.canvas = *canvas, .scenes = scenes, .image = {size, size, channels, NULL}, .cover = sk_cover_new()};
    if (sk_image_alloc(&frame->plain, size, size, channels, error) &&
        sk_image_alloc(&frame->spare, size, size, channels, error) &&
        sk_image_alloc(&frame->foreground, size, size, 1, error))
        return frame;
    sk_frame_free(frame);
    return NULL;
}

void sk_frame_free(sk_frame *frame)
{
    sk_image_clear(&frame->plain);
    sk_image_clear(&frame->spare);
    sk_image_clear(&frame->foreground);
    g_clear_pointer(&frame->fourier, sk_fourier_free);
    sk_cover_free(frame->cover);
    g_free(frame);
}

void sk_frame_wipe(sk_frame *frame)
{
    memset(frame->plain.pixels, frame->canvas.background, sk_image_bytes(&frame->plain));
}

void sk_frame_take_object(sk_frame *frame, const sk_cutout *object)
{
    frame->object = object;
    sk_cutout_draw(object, &frame->plain);
    sk_cover_take_object(frame->cover, object, frame->canvas.size_px);
}

bool sk_needs_plain_background(const sk_condition *condition)
{
    for (size_t i = 0; i < condition->step_count; i++)
        if (condition->steps[i].op->needs_plain_background)
            return true;
    return false;
}

bool sk_frame_render(sk_frame *frame, const sk_condition *condition, sk_random random, uint8_t *pixels, sk_error *error)
{
    frame->object_random = random;
    frame->image.pixels = memcpy(pixels, frame->plain.pixels, sk_image_bytes(&frame->plain));
    frame->hidden = frame->clipped = 0;
    frame->scene = NULL;
    sk_cover_reveal(frame->cover);
    frame->tracks_foreground = sk_needs_plain_background(condition);
    if (frame->tracks_foreground)
        sk_cutout_draw_opacity(frame->object, &frame->foreground);

    sk_random chain = sk_random_child(sk_random_child(frame->object_random, "condition"), condition->name);
    for (const sk_step *step = condition->steps; step < condition->steps + condition->step_count; step++) {
        frame->random = chain = sk_random_child(chain, step->op->name);
        if (!step->op->apply(step->settings, frame, error))
            return sk_fail_within(error, "%s", step->op->name);
    }
    return true;
}

bool sk_frame_scramble(sk_frame *frame, uint8_t *pixels, sk_band band, sk_levels levels, sk_error *error)
{
    if (!frame->fourier)
        frame->fourier = sk_fourier_new(frame->image.width, frame->image.channels, error);
    if (!frame->fourier)
        return false;
    frame->clipped += sk_phase_scramble(frame->fourier, pixels, band, levels, frame->random, pixels);
    return true;
}
