#include "image/warp.h"

#include <math.h>

#include "image/warp_kernels.h"

void sk_waves_move(const sk_wave *waves, int wave_count, float *x, float *y, int count)
{
    SK_ISA_PICK(sk_warps)->move(waves, wave_count, x, y, count);
}

bool sk_cutout_warp(const sk_cutout *from, const sk_warp *warp, sk_box box, int canvas_px, sk_cutout *to,
                    sk_error *error)
{
    const size_t planes = 1 + (size_t)from->colour.channels;
    const size_t cells = planes * (size_t)(from->opacity.width + 2) * (size_t)(from->opacity.height + 2);
    *to = (sk_cutout){0};
    if (!sk_image_alloc(&to->opacity, box.width, box.height, 1, error) ||
        !sk_image_alloc(&to->colour, box.width, box.height, from->colour.channels, error))
        return false;
    sk_cutout_move(to, canvas_px, box.x, box.y);
    g_autofree uint32_t *memory = sk_alloc(cells, sizeof *memory, error);
    g_autofree float *sums = g_new(float, (planes + 2) * (size_t)(box.width + 16));
    if (!memory)
        return false;
    /* The samples and their own widths together span a pixel, so sharpness does not jump when one is added. */
    const double step = hypot(warp->affine[0][0], warp->affine[0][1]);
    const int samples = MAX((int)ceil(step - 1e-6), 1);
    const double spacing = samples > 1 ? (step - 1) / (samples - 1) : 0;
    SK_ISA_PICK(sk_warps)->warp(&(sk_warping){from, to, warp, box, samples, (float)spacing, memory, sums});
    return true;
}

GArray *sk_cutout_outline(const sk_cutout *cutout)
{
    const sk_image *opacity = &cutout->opacity;
    GArray *outline = g_array_sized_new(FALSE, FALSE, 2 * sizeof(double), 4 * (guint)opacity->height);
    for (int y = 0; y < opacity->height; y++) {
        const uint8_t *row = sk_image_at(opacity, 0, y);
        int first = 0, end = opacity->width;
        while (first < end && !row[first])
            first++;
        while (first < end && !row[end - 1])
            end--;
        const double left = first - opacity->width / 2.0, right = end - opacity->width / 2.0;
        const double top = y - opacity->height / 2.0;
        if (first < end)
            g_array_append_vals(outline, (double[]){left, top, right, top, left, top + 1, right, top + 1}, 4);
    }
    return outline;
}

sk_bounds sk_outline_bounds(const GArray *outline, sk_pose pose)
{
    const double cosine = pose.scale * cos(pose.angle), sine = pose.scale * sin(pose.angle);
    const double *points = (const double *)outline->data;
    sk_bounds bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (const double *point = points; point < points + 2 * outline->len; point += 2)
        bounds = sk_bounds_with(bounds, pose.x + cosine * point[0] + sine * point[1],
                                pose.y - sine * point[0] + cosine * point[1]);
    return bounds;
}

sk_box sk_bounds_box(sk_bounds bounds, double margin)
{
    const int left = (int)floor(bounds.left - margin), top = (int)floor(bounds.top - margin);
    return (sk_box){left, top, (int)ceil(bounds.right + margin) - left, (int)ceil(bounds.bottom + margin) - top};
}

sk_warp sk_pose_warp(const sk_cutout *cutout, sk_pose pose)
{
    const double cosine = cos(pose.angle) / pose.scale, sine = sin(pose.angle) / pose.scale;
    return (sk_warp){{{cosine, -sine, cutout->opacity.width / 2.0 - cosine * pose.x + sine * pose.y},
                      {sine, cosine, cutout->opacity.height / 2.0 - sine * pose.x - cosine * pose.y}}};
}
