#include <string.h>

#include "image/distort.h"
#include "ops/op.h"

static const sk_param params[] = {
    {"grey", SK_INTEGER, 0, "What the object is filled with.", .unit = "grey levels", .preset = "0", .most = 255},
    {0},
};

static bool check(const void *grey, const sk_canvas *canvas, int output_px G_GNUC_UNUSED, sk_error *error)
{
    return *(const int *)grey != canvas->background ||
           sk_bad_input(error, "grey is that of canvas.background, so nothing would be seen. Change one");
}

static bool is_empty_row(const sk_image *opacity, int y)
{
    const uint8_t *row = sk_image_at(opacity, 0, y);
    return !*row && memcmp(row, row + 1, (size_t)opacity->width - 1) == 0;
}

static sk_image rows_of(const sk_image *image, int top, int end)
{
    return (sk_image){image->width, end - top, image->channels, sk_image_at(image, 0, top)};
}

static bool apply(const void *grey, sk_frame *frame, sk_error *error)
{
    const int background = frame->canvas.background;
    if (!frame->subject.has_mask)
        return sk_bad_input(error, "a whole photograph has no outline. Use a source with masks");
    int top = 0, end = frame->image.height;
    while (top + 1 < end && is_empty_row(&frame->foreground, top))
        top++;
    while (top + 1 < end && is_empty_row(&frame->foreground, end - 1))
        end--;
    const sk_image opacity = rows_of(&frame->foreground, top, end), band = rows_of(&frame->image, top, end);
    memset(frame->image.pixels, background, sk_image_bytes(&frame->image));
    sk_image_convert_into(&opacity, band.channels, band.pixels);
    sk_rescale_values(&band, (*(const int *)grey - background) / 255.0, background);
    return true;
}

const sk_op sk_op_silhouette = {"silhouette",
                                "Fills the object with one grey.",
                                params,
                                sizeof(int),
                                .needs_plain_background = true,
                                .keeps_plain_background = true,
                                .check = check,
                                .apply = apply};
