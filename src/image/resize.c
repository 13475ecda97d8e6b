#include "image/resize.h"

#include <string.h>

#include "image/resize_kernels.h"

struct sk_resizer {
    sk_image from, to; /* shapes only */
    sk_image between;  /* after the pass across, rounded to bytes as Pillow does */
    sk_taps across, down;
    void *scratch;
};

sk_resizer *sk_resizer_new(int from_width, int from_height, int to_width, int to_height, int channels, sk_error *error)
{
    return sk_resizer_new_for_axes(sk_whole_axis(from_width, to_width), sk_whole_axis(from_height, to_height), channels,
                                   error);
}

sk_resizer *sk_resizer_new_for_axes(sk_axis across, sk_axis down, int channels, sk_error *error)
{
    g_autoptr(sk_resizer) resizer = g_new0(sk_resizer, 1);
    resizer->from = (sk_image){across.inputs, down.inputs, channels, NULL};
    resizer->to = (sk_image){across.outputs, down.outputs, channels, NULL};
    sk_taps_init(&resizer->across, across, SK_TRIANGLE);
    sk_taps_init(&resizer->down, down, SK_TRIANGLE);
    resizer->scratch = sk_alloc(16 * sk_resize_ring(&resizer->across, channels) + across.outputs * channels, 4, error);
    if (!resizer->scratch || !sk_image_alloc(&resizer->between, across.outputs, down.inputs, channels, error))
        return NULL;
    return g_steal_pointer(&resizer);
}

static bool changes_nothing(const sk_taps *taps, int inputs)
{
    return taps->length == 1 && taps->outputs == inputs;
}

void sk_resizer_run(sk_resizer *resizer, const uint8_t *from, uint8_t *to)
{
    sk_image source = resizer->from, target = resizer->to;
    source.pixels = (uint8_t *)from;
    target.pixels = to;
    if (!changes_nothing(&resizer->across, source.width)) {
        SK_ISA_PICK(sk_resizing)->across(&resizer->across, &source, &resizer->between, resizer->scratch);
        source = resizer->between;
    }
    if (!changes_nothing(&resizer->down, source.height))
        SK_ISA_PICK(sk_resizing)->down(&resizer->down, &source, &target, resizer->scratch);
    else
        memcpy(to, source.pixels, sk_image_bytes(&target));
}

void sk_resizer_free(sk_resizer *resizer)
{
    sk_image_clear(&resizer->between);
    sk_taps_clear(&resizer->across);
    sk_taps_clear(&resizer->down);
    g_free(resizer->scratch);
    g_free(resizer);
}

bool sk_image_resize(const sk_image *from, int width, int height, sk_image *to, sk_error *error)
{
    g_autoptr(sk_resizer) resizer = sk_resizer_new(from->width, from->height, width, height, from->channels, error);
    if (!resizer || !sk_image_alloc(to, width, height, from->channels, error))
        return false;
    sk_resizer_run(resizer, from->pixels, to->pixels);
    return true;
}

bool sk_image_resize_part(const sk_image *from, sk_box box, const sk_image *to, sk_error *error)
{
    g_auto(sk_image) part = {0};
    g_autoptr(sk_resizer) resizer = sk_resizer_new(box.width, box.height, to->width, to->height, to->channels, error);
    if (!resizer || !sk_image_crop(from, box, &part, error) || !sk_image_convert(&part, to->channels, error))
        return false;
    sk_resizer_run(resizer, part.pixels, to->pixels);
    return true;
}

sk_box sk_fit_box(int width, int height, sk_box focus, sk_fit fit)
{
    const int side = MIN(width, height);
    const int left = (2 * focus.x + focus.width - side) / 2, top = (2 * focus.y + focus.height - side) / 2;
    return fit == SK_STRETCH ? (sk_box){0, 0, width, height}
                             : (sk_box){CLAMP(left, 0, width - side), CLAMP(top, 0, height - side), side, side};
}
