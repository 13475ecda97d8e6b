#include "image/cutout.h"

#include <string.h>

#include "image/cutout_kernels.h"

sk_extent sk_picture_extent(const sk_image *picture)
{
    return SK_ISA_PICK(sk_cutting)->extent(picture);
}

/* The shorter side is made even, so that the object centres exactly on an even canvas. */
static int scaled_side(int side, int longer, int size_px)
{
    int scaled = MAX((int)((int64_t)side * size_px / longer), 1);
    return MIN(scaled + scaled % 2, size_px);
}

bool sk_cutout_make(const sk_image *picture, sk_box box, sk_cutout_form form, sk_cutout *cutout, sk_error *error)
{
    int longer = MAX(box.width, box.height);
    bool near_enough =
        form.size_tolerance_px && longer <= form.size_px && longer >= form.size_px - form.size_tolerance_px;
    int width = near_enough ? box.width : scaled_side(box.width, longer, form.size_px);
    int height = near_enough ? box.height : scaled_side(box.height, longer, form.size_px);
    sk_filter filter = longer >= form.size_px ? SK_AREA : SK_TRIANGLE;
    g_auto(sk_taps) across, down;
    sk_taps_init(&across, box.width, width, filter);
    sk_taps_init(&down, box.height, height, filter);
    *cutout = (sk_cutout){0};
    g_autofree float *scratch = sk_alloc((size_t)(box.width + width) * 4, sizeof *scratch, error);
    if (!scratch || !sk_image_alloc(&cutout->colour, width, height, picture->channels - 1, error) ||
        !sk_image_alloc(&cutout->opacity, width, height, 1, error))
        return false;
    if (!SK_ISA_PICK(sk_cutting)->scale(picture, box, &across, &down, form.hard_edges, cutout, scratch))
        return sk_bad_input(error, "nothing of the object is left at %d px%s", form.size_px,
                            form.hard_edges ? ", as hard edges keep only opaque pixels. Use edges: smooth" : "");
    return sk_image_convert(&cutout->colour, form.channels, error);
}

void sk_cutout_clear(sk_cutout *cutout)
{
    sk_image_clear(&cutout->colour);
    sk_image_clear(&cutout->opacity);
}

sk_box sk_cutout_place(const sk_cutout *cutout, int canvas_px)
{
    int width = cutout->opacity.width, height = cutout->opacity.height;
    return (sk_box){(canvas_px - width) / 2, (canvas_px - height) / 2, width, height};
}

void sk_cutout_draw(const sk_cutout *cutout, uint8_t background, const sk_image *canvas)
{
    memset(canvas->pixels, background, sk_image_bytes(canvas));
    SK_ISA_PICK(sk_cutting)->blend(cutout, sk_cutout_place(cutout, canvas->width), canvas);
}

void sk_cutout_draw_opacity(const sk_cutout *cutout, const sk_image *canvas)
{
    sk_box box = sk_cutout_place(cutout, canvas->width);
    memset(canvas->pixels, 0, sk_image_bytes(canvas));
    for (int y = 0; y < box.height; y++)
        memcpy(sk_image_at(canvas, box.x, box.y + y), sk_image_at(&cutout->opacity, 0, y), (size_t)box.width);
}
