#include "image/cutout.h"

#include <math.h>
#include <string.h>

#include "image/cutout_kernels.h"
#include "image/resize.h"

/* The shorter side is made even, so that the object centres exactly on an even canvas. */
static int scaled_side(int side, sk_box box, sk_cutout_form form)
{
    int longer = MAX(box.width, box.height);
    if (form.size_tolerance_px && longer <= form.size_px && longer >= form.size_px - form.size_tolerance_px)
        return side;
    int scaled = MAX((int)((int64_t)side * form.size_px / longer), 1);
    return MIN(scaled + scaled % 2, form.size_px);
}

bool sk_cutout_make(const sk_image *picture, const sk_region *region, sk_cutout_form form, sk_cutout *cutout,
                    sk_error *error)
{
    const sk_box box = region->box;
    const int width = scaled_side(box.width, box, form), height = scaled_side(box.height, box, form);
    sk_filter filter = MAX(box.width, box.height) >= form.size_px ? SK_AREA : SK_TRIANGLE;
    g_auto(sk_taps) across, down;
    sk_taps_init(&across, sk_whole_axis(box.width, width), filter);
    sk_taps_init(&down, sk_whole_axis(box.height, height), filter);
    *cutout = (sk_cutout){0};
    g_auto(sk_image) grey = {0};
    sk_region shifted = *region;
    if (picture && picture->channels == 3 && form.channels == 1) { /* one channel scales quicker than three */
        if (!sk_image_crop_as(picture, box, 1, &grey, error))
            return false;
        picture = &grey;
        shifted.box.x = shifted.box.y = 0;
    }
    g_autofree float *scratch = sk_alloc(box.width + (1 + down.length) * width, 4 * sizeof *scratch, error);
    if (!scratch || !sk_image_alloc(&cutout->opacity, width, height, 1, error) ||
        (picture && !sk_image_alloc(&cutout->colour, width, height, picture->channels < 3 ? 1 : 3, error)))
        return false;
    sk_scaling job = {picture, &shifted, &across, &down, form.hard_edges ? 255 : 1, cutout, scratch};
    if (!SK_ISA_PICK(sk_cutting)->scale(&job))
        return sk_bad_input(error, "nothing of the object is left at %d px%s", form.size_px,
                            form.hard_edges ? ", as hard edges keep only opaque pixels. Use edges: smooth" : "");
    return !picture || sk_image_convert(&cutout->colour, form.channels, error);
}

void sk_cutout_clear(sk_cutout *cutout)
{
    sk_image_clear(&cutout->colour);
    sk_image_clear(&cutout->opacity);
}

sk_box sk_cutout_place(const sk_cutout *cutout, int canvas_px)
{
    int width = cutout->opacity.width, height = cutout->opacity.height;
    return (sk_box){(canvas_px - width) / 2 + cutout->shift_x, (canvas_px - height) / 2 + cutout->shift_y, width,
                    height};
}

void sk_cutout_move(sk_cutout *cutout, int canvas_px, int left, int top)
{
    const sk_box box = sk_cutout_place(cutout, canvas_px);
    cutout->shift_x += left - box.x;
    cutout->shift_y += top - box.y;
}

bool sk_cutout_crop(sk_cutout *cutout, sk_box box, int canvas_px, sk_error *error)
{
    const sk_box whole = sk_cutout_place(cutout, canvas_px);
    const sk_box part = {box.x - whole.x, box.y - whole.y, box.width, box.height};
    g_auto(sk_cutout) uncut = *cutout;
    *cutout = (sk_cutout){0};
    if (!sk_image_crop(&uncut.opacity, part, &cutout->opacity, error) ||
        !sk_image_crop(&uncut.colour, part, &cutout->colour, error))
        return false;
    sk_cutout_move(cutout, canvas_px, box.x, box.y);
    return true;
}

bool sk_cutout_trim(sk_cutout *cutout, int canvas_px, sk_error *error)
{
    const sk_box whole = sk_cutout_place(cutout, canvas_px);
    sk_region region = {0};
    SK_ISA_PICK(sk_cutting)->find_extent(&cutout->opacity, &region);
    const sk_box box = {whole.x + region.box.x, whole.y + region.box.y, region.box.width, region.box.height};
    return box.width > 0 ? sk_cutout_crop(cutout, box, canvas_px, error)
                         : sk_bad_input(error, "nothing of the object is left");
}

sk_silhouette sk_silhouette_of(const sk_image *opacity)
{
    return SK_ISA_PICK(sk_cutting)->silhouette(opacity);
}

double sk_cutout_overlap(const sk_cutout *a, const sk_cutout *b, int canvas_px)
{
    const sk_box first = sk_cutout_place(a, canvas_px), second = sk_cutout_place(b, canvas_px);
    const sk_box both = sk_box_overlap(first, second);
    const sk_cutout_kernels *kernels = SK_ISA_PICK(sk_cutting);
    uint64_t sum = 0;
    for (int y = both.y; both.width && y < both.y + both.height; y++)
        sum += kernels->dot(sk_image_at(&a->opacity, both.x - first.x, y - first.y),
                            sk_image_at(&b->opacity, both.x - second.x, y - second.y), both.width);
    return (double)sum / (255 * 255);
}

void sk_swap_background(const sk_image *image, const sk_image *foreground, int background, const uint8_t *behind)
{
    SK_ISA_PICK(sk_cutting)->swap_background(image, foreground, background, behind);
}

void sk_cutout_draw(const sk_cutout *cutout, const sk_image *canvas)
{
    SK_ISA_PICK(sk_cutting)->blend(cutout, sk_cutout_place(cutout, canvas->width), canvas);
}

void sk_cutout_draw_opacity(const sk_cutout *cutout, const sk_image *canvas)
{
    sk_box box = sk_cutout_place(cutout, canvas->width);
    memset(canvas->pixels, 0, sk_image_bytes(canvas));
    sk_image_paste(&cutout->opacity, canvas, box.x, box.y);
}

/* How the photograph lies on the canvas along one axis. */
typedef struct {
    int canvas_first, source_first;
    sk_axis axis; /* from the source pixels that are needed to the canvas pixels that they fill */
} overlap;

static overlap overlap_of(int start, int side, int photograph_px, int scaled, int canvas_px)
{
    const int object_first = (canvas_px - scaled) / 2;
    const double step = (double)side / scaled, reach = fmax(step, 1);
    int first = object_first - (int)fmin(object_first, floor(start / step));
    int end = object_first + scaled +
              (int)fmin(canvas_px - object_first - scaled, floor((photograph_px - start - side) / step));
    double from = start + (first - object_first) * step, to = start + (end - object_first) * step;
    int source_first = (int)fmax(floor(from - reach), 0), source_end = (int)fmin(ceil(to + reach), photograph_px);
    return (overlap){first, source_first, {source_end - source_first, end - first, from - source_first, step}};
}

static sk_box find_overlaps(const sk_region *region, sk_cutout_form form, int canvas_px, overlap *across, overlap *down)
{
    const sk_box box = region->box;
    *across = overlap_of(box.x, box.width, region->width, scaled_side(box.width, box, form), canvas_px);
    *down = overlap_of(box.y, box.height, region->height, scaled_side(box.height, box, form), canvas_px);
    return (sk_box){across->source_first, down->source_first, across->axis.inputs, down->axis.inputs};
}

sk_box sk_surroundings_box(const sk_region *region, sk_cutout_form form, int canvas_px)
{
    overlap across, down;
    return find_overlaps(region, form, canvas_px, &across, &down);
}

bool sk_surroundings_draw(const sk_image *picture, const sk_region *region, sk_cutout_form form, const sk_image *canvas,
                          sk_error *error)
{
    overlap across, down;
    sk_box box = find_overlaps(region, form, canvas->width, &across, &down);
    g_auto(sk_image) scaled = {0};
    if (!sk_image_alloc(&scaled, across.axis.outputs, down.axis.outputs, canvas->channels, error) ||
        !sk_resize_along(picture, box.x, box.y, across.axis, down.axis, &scaled, error))
        return false;
    sk_image_paste(&scaled, canvas, across.canvas_first, down.canvas_first);
    return true;
}
