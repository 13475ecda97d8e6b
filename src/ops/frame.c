#include <string.h>

#include "ops/cover.h"
#include "ops/op.h"

sk_frame *sk_frame_new(const sk_canvas *canvas, sk_supplies supplies, sk_error *error)
{
    const int size = canvas->size_px, channels = sk_canvas_channels(canvas);
    sk_frame *frame = g_new(sk_frame, 1);
    *frame = (sk_frame){
        .canvas = *canvas, .supplies = supplies, .image = {size, size, channels, NULL}, .cover = sk_cover_new()};
    if (sk_image_alloc(&frame->plain, size, size, channels, error) &&
        sk_image_alloc(&frame->spare, size, size, channels, error) &&
        sk_image_alloc(&frame->foreground, size, size, 1, error) && sk_image_alloc(&frame->veil, size, size, 1, error))
        return frame;
    sk_frame_free(frame);
    return NULL;
}

void sk_frame_free(sk_frame *frame)
{
    sk_image_clear(&frame->plain);
    sk_image_clear(&frame->spare);
    sk_image_clear(&frame->foreground);
    sk_image_clear(&frame->veil);
    sk_cutout_clear(&frame->reshaped);
    g_clear_pointer(&frame->fourier, sk_fourier_free);
    g_clear_pointer(&frame->blurrer, sk_blurrer_free);
    g_free(frame->spectrum);
    sk_cover_free(frame->cover);
    g_free(frame);
}

void sk_frame_wipe(sk_frame *frame)
{
    memset(frame->plain.pixels, frame->canvas.background, sk_image_bytes(&frame->plain));
}

void sk_frame_take_object(sk_frame *frame, const sk_cutout *object)
{
    frame->taken = object;
    frame->object = NULL;
    sk_cutout_draw(object, &frame->plain);
}

void sk_frame_reshape(sk_frame *frame, sk_cutout *object)
{
    sk_cutout_clear(&frame->reshaped);
    frame->reshaped = *object;
    frame->object = &frame->reshaped;
    *object = (sk_cutout){0};
}

static void measure_object(sk_frame *frame)
{
    frame->silhouette = sk_silhouette_of(&frame->object->opacity);
    sk_cover_take_object(frame->cover, frame->object, frame->canvas.size_px);
}

/* Cuts a reshaped object to the canvas, and draws it there unless it came with its photograph. */
static bool settle_reshaped(sk_frame *frame, sk_error *error)
{
    const int canvas_px = frame->canvas.size_px;
    const sk_box whole = sk_cutout_place(frame->object, canvas_px), shown = sk_box_within(whole, canvas_px);
    const bool overhangs = shown.width < whole.width || shown.height < whole.height;
    const bool touches = shown.width && shown.height;
    const double area = overhangs ? sk_silhouette_of(&frame->object->opacity).area : 0;
    if (overhangs && touches && !sk_cutout_crop(&frame->reshaped, shown, canvas_px, error))
        return false;
    measure_object(frame);
    if (!touches || !(frame->silhouette.area > 0))
        return sk_bad_input(error, "nothing of the object is left on the canvas");
    if (overhangs)
        frame->cut_off = 1 - frame->silhouette.area / area;
    if (frame->object->colour.pixels) {
        memset(frame->image.pixels, frame->canvas.background, sk_image_bytes(&frame->image));
        sk_cutout_draw(frame->object, &frame->image);
    }
    return true;
}

static void begin_painting(sk_frame *frame, const sk_condition *condition)
{
    const sk_box box = sk_cutout_place(frame->object, frame->canvas.size_px);
    const double per_deg = sk_px_per_deg(&frame->canvas), middle = frame->canvas.size_px / 2.0;
    if (frame->subject.has_mask) {
        sk_value_set(&frame->values, SK_OBJECT_SIZE_DEG, sqrt(frame->silhouette.area) / per_deg);
        sk_value_set(&frame->values, SK_ECCENTRICITY_DEG,
                     hypot(box.x + frame->silhouette.x - middle, box.y + frame->silhouette.y - middle) / per_deg);
    }
    sk_cover_reveal(frame->cover);
    frame->tracks_foreground = sk_needs_plain_background(condition);
    if (frame->tracks_foreground)
        sk_cutout_draw_opacity(frame->object, &frame->foreground);
    /* Disks alone, or an occluder alone, know what they hide. */
    frame->tracks_veil = sk_condition_has(condition, SK_OCCLUDES) && sk_condition_has(condition, SK_STREWS_DISKS);
    if (frame->tracks_veil)
        memset(frame->veil.pixels, 0, sk_image_bytes(&frame->veil));
}

static bool run_step(sk_frame *frame, const sk_step *step, sk_random *chain, sk_error *error)
{
    frame->random = *chain = sk_random_child(*chain, step->op->name);
    return step->op->apply(step->settings, frame, error) || sk_fail_within(error, "%s", step->op->name);
}

bool sk_frame_render(sk_frame *frame, const sk_condition *condition, sk_subject subject, uint8_t *pixels,
                     sk_error *error)
{
    const sk_step *step = condition->steps, *end = step + condition->step_count;
    const bool is_measured = frame->object == frame->taken;
    sk_random chain = sk_random_child(sk_random_child(subject.random, "condition"), condition->name);
    frame->subject = subject;
    frame->object = frame->taken;
    frame->image.pixels = pixels;
    frame->hidden = frame->cut_off = frame->clipped = 0;
    frame->scene = frame->occluder = NULL;
    frame->values = (sk_values){0};
    bool ok = true;
    for (; ok && step < end && sk_shapes_object(step->op); step++)
        ok = run_step(frame, step, &chain, error);
    if (!ok || (step > condition->steps && !settle_reshaped(frame, error))) {
        frame->object = NULL;
        return false;
    }
    if (step == condition->steps) {
        memcpy(pixels, frame->plain.pixels, sk_image_bytes(&frame->plain));
        if (!is_measured)
            measure_object(frame);
    }
    begin_painting(frame, condition);
    for (; step < end; step++)
        if (!run_step(frame, step, &chain, error))
            return false;
    if (frame->tracks_veil)
        frame->hidden = sk_frame_share_under(frame, &(sk_cutout){.opacity = frame->veil});
    frame->hidden = frame->cut_off + (1 - frame->cut_off) * frame->hidden;
    return true;
}

sk_blurrer *sk_frame_blurrer(sk_frame *frame, sk_error *error)
{
    if (!frame->blurrer)
        frame->blurrer = sk_blurrer_new(frame->image.width, frame->image.height, error);
    return frame->blurrer;
}

double sk_frame_draw(sk_frame *frame, sk_value column, const double interval[2])
{
    const double value = sk_random_between(&frame->random, interval);
    sk_value_set(&frame->values, column, value);
    return value;
}

double sk_frame_share_under(const sk_frame *frame, const sk_cutout *cover)
{
    return sk_cutout_overlap(frame->object, cover, frame->canvas.size_px) / frame->silhouette.area;
}

static void cover_evenly(const sk_frame *frame, sk_cutout cover, int value, const sk_image *target)
{
    cover.colour = (sk_image){cover.opacity.width, cover.opacity.height, target->channels, frame->spare.pixels};
    memset(cover.colour.pixels, value, sk_image_bytes(&cover.colour));
    sk_cutout_draw(&cover, target);
}

void sk_frame_cover(sk_frame *frame, const sk_cutout *cover, int grey, bool in_front)
{
    if (cover->colour.pixels)
        sk_cutout_draw(cover, &frame->image);
    else
        cover_evenly(frame, *cover, grey, &frame->image);
    if (frame->tracks_veil)
        cover_evenly(frame, *cover, 255, &frame->veil);
    else
        frame->hidden = sk_frame_share_under(frame, cover);
    if (frame->tracks_foreground)
        cover_evenly(frame, *cover, in_front ? 255 : 0, &frame->foreground);
}

void sk_frame_put_behind(const sk_frame *frame, const uint8_t *behind)
{
    sk_swap_background(&frame->image, &frame->foreground, frame->canvas.background, behind);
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
