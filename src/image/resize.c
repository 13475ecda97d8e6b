#include "image/resize.h"

#include <string.h>

#include "image/resize_kernels.h"

struct sk_resizer {
    sk_image from, to; /* shapes only */
    sk_image between;  /* after the pass across, rounded to bytes as Pillow does */
    sk_taps across, down;
    void *scratch;
};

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

sk_resizer *sk_resizer_new(int from_width, int from_height, int to_width, int to_height, int channels, sk_error *error)
{
    return sk_resizer_new_for_axes(sk_whole_axis(from_width, to_width), sk_whole_axis(from_height, to_height), channels,
                                   error);
}

static bool changes_nothing(const sk_taps *taps, int inputs)
{
    return taps->length == 1 && taps->outputs == inputs;
}

static void run_on_box(sk_resizer *resizer, const sk_image *from, sk_box box, uint8_t *to)
{
    sk_image source = resizer->between, target = resizer->to;
    target.pixels = to;
    if (box.width == from->width && changes_nothing(&resizer->across, box.width))
        source.pixels = sk_image_at(from, 0, box.y);
    else
        SK_ISA_PICK(sk_resizing)->across(&resizer->across, from, box, &source, resizer->scratch);
    if (!changes_nothing(&resizer->down, source.height))
        SK_ISA_PICK(sk_resizing)->down(&resizer->down, &source, &target, resizer->scratch);
    else
        memcpy(to, source.pixels, sk_image_bytes(&target));
}

void sk_resizer_run(sk_resizer *resizer, const uint8_t *from, uint8_t *to)
{
    sk_image source = resizer->from;
    source.pixels = (uint8_t *)from;
    run_on_box(resizer, &source, sk_image_box(&source), to);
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

bool sk_resize_along(const sk_image *from, int x, int y, sk_axis across, sk_axis down, const sk_image *to,
                     sk_error *error)
{
    const sk_box box = {x, y, across.inputs, down.inputs};
    g_auto(sk_image) converted = {0};
    g_autoptr(sk_resizer) resizer = sk_resizer_new_for_axes(across, down, to->channels, error);
    if (!resizer || (from->channels != to->channels && !sk_image_crop_as(from, box, to->channels, &converted, error)))
        return false;
    if (converted.pixels)
        sk_resizer_run(resizer, converted.pixels, to->pixels);
    else
        run_on_box(resizer, from, box, to->pixels);
    return true;
}

/* `first` gets the first of the reduced pixels that the stretch touches. */
static sk_axis reduced_axis(int start, int length, int reduction, int outputs, int *first)
{
    *first = start / reduction;
    return (sk_axis){(start + length - 1) / reduction + 1 - *first, outputs, (double)(start % reduction) / reduction,
                     (double)length / reduction / outputs};
}

bool sk_resize_part(const sk_reduced *from, sk_box box, const sk_image *to, sk_error *error)
{
    int left, top;
    const sk_axis across = reduced_axis(from->whole.x + box.x, box.width, from->reduction, to->width, &left);
    const sk_axis down = reduced_axis(from->whole.y + box.y, box.height, from->reduction, to->height, &top);
    return sk_resize_along(&from->image, left, top, across, down, to, error);
}

sk_box sk_fit_box(int width, int height, sk_box focus, sk_fit fit)
{
    const int side = MIN(width, height);
    const int left = (2 * focus.x + focus.width - side) / 2, top = (2 * focus.y + focus.height - side) / 2;
    return fit == SK_STRETCH ? (sk_box){0, 0, width, height}
                             : (sk_box){CLAMP(left, 0, width - side), CLAMP(top, 0, height - side), side, side};
}
