#include <math.h>

#include "image/codec.h"
#include "image/resize.h"
#include "ops/op.h"

typedef enum { COVERS_WHITE, COVERS_BLACK } covering;

typedef struct {
    sk_path from;
    covering covers;
    double grey, hidden[2];
} stencil;

static const sk_param params[] = {
    {"from", SK_PATH, offsetof(stencil, from), "A folder of mask images, each of which is stretched to the canvas."},
    {"covers", SK_CHOICE, offsetof(stencil, covers),
     "The part of a mask that hides. If it has transparent pixels, its opaque ones do.", .preset = "white",
     .choices = SK_CHOICES("white", "black")},
    {"grey", SK_NUMBER, offsetof(stencil, grey), "What that part is painted with; background erases, as deletion does.",
     .unit = "grey levels", .preset = "0", .word = "background", .most = 255},
    {"hidden", SK_INTERVAL, offsetof(stencil, hidden), "Only a mask that hides such a share of the object is drawn.",
     .preset = "[0, 1]", .most = 1},
    {0},
};

static bool has_transparency(const sk_image *image)
{
    for (size_t i = (size_t)image->channels - 1; sk_image_has_alpha(image) && i < sk_image_bytes(image);
         i += (size_t)image->channels)
        if (image->pixels[i] < 255)
            return true;
    return false;
}

static bool load(const char *path, int covers, const sk_image *canvas, sk_cutout *picture, sk_error *error)
{
    g_auto(sk_image) mask = {0};
    if (!sk_image_read(path, true, &mask, error))
        return false;
    const bool by_alpha = has_transparency(&mask);
    if (!by_alpha && !sk_image_convert(&mask, 1, error))
        return false;
    int least = 255, most = 0;
    for (size_t i = 0; i < (size_t)mask.width * (size_t)mask.height; i++) {
        const uint8_t value = mask.pixels[(i + 1) * (size_t)mask.channels - 1];
        least = MIN(least, value);
        most = MAX(most, value);
        mask.pixels[i] = by_alpha || covers == COVERS_WHITE ? value : 255 - value;
    }
    mask.channels = 1;
    if (least >= 128 || most < 128)
        return sk_bad_input(error, "%s runs only from %d to %d, and a mask needs parts near both 0 and 255", path,
                            least, most);
    return sk_image_resize(&mask, canvas->width, canvas->height, &picture->opacity, error);
}

static sk_shelf_request shelf_of(const void *settings)
{
    const stencil *self = settings;
    return (sk_shelf_request){load, &self->from, (int)self->covers};
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const stencil *self = settings;
    sk_shelf *shelf = sk_shelf_find(frame->supplies.shelves, shelf_of(settings));
    double least = 1, most = 0;
    for (ptrdiff_t index = -1; (index = sk_shelf_next(shelf, frame->random, index)) >= 0;) {
        g_auto(sk_cutout) room = {0};
        const sk_cutout *mask = sk_shelf_take(shelf, (size_t)index, &frame->image, &room, error);
        if (!mask)
            return false;
        const double share = sk_frame_share_under(frame, mask);
        least = fmin(least, share);
        most = fmax(most, share);
        if (share < self->hidden[0] || share > self->hidden[1])
            continue;
        frame->occluder = shelf->names->pdata[index];
        sk_frame_cover(frame, mask, isnan(self->grey) ? frame->canvas.background : (int)lround(self->grey),
                       !isnan(self->grey));
        return true;
    }
    return sk_bad_input(error,
                        "no mask in %s hides from %g to %g of this object; they hide from %.3g to %.3g. Widen hidden, "
                        "or add masks",
                        self->from.written, self->hidden[0], self->hidden[1], least, most);
}

const sk_op sk_op_stencil = {"stencil",
                             "Covers the image with one of your own mask images.",
                             params,
                             sizeof(stencil),
                             .role = SK_OCCLUDES,
                             .shelf = shelf_of,
                             .keeps_plain_background = true,
                             .apply = apply};
