/* `colours` is a constant wherever these functions are inlined, which lets their loops vectorise. */
#include "image/cutout_kernels.h"

#include "base/simd.h"

SK_INLINE sk_extent extent_of(const sk_image *picture, const int colours)
{
    const int width = picture->width;
    int left = width, right = -1, top = picture->height, bottom = -1;
    uint64_t area = 0;
    for (int y = 0; y < picture->height; y++) {
        const uint8_t *row = sk_image_at(picture, 0, y);
        int solid = 0, any = 0;
        for (int x = 0; x < width; x++) {
            solid += row[x * (colours + 1) + colours] >> 7;
            any |= row[x * (colours + 1) + colours];
        }
        if (!any)
            continue;
        area += (uint64_t)solid;
        top = MIN(top, y);
        bottom = y;
        for (int x = 0; x < left; x++)
            if (row[x * (colours + 1) + colours])
                left = x;
        for (int x = width - 1; x > right; x--)
            if (row[x * (colours + 1) + colours])
                right = x;
    }
    return (sk_extent){{left, top, right - left + 1, bottom - top + 1}, area};
}

static sk_extent extent(const sk_image *picture)
{
    return picture->channels == 2 ? extent_of(picture, 1) : extent_of(picture, 3);
}

/* Colours are weighted by opacity, so that what lies under transparent pixels does not bleed into the edge. */
SK_INLINE void add_row(const uint8_t *restrict row, int width, float weight, float *restrict sums, const int colours)
{
    for (int x = 0; x < width; x++) {
        float opacity = weight * (float)row[x * (colours + 1) + colours];
        for (int c = 0; c < colours; c++)
            sums[x * (colours + 1) + c] += opacity * (float)row[x * (colours + 1) + c];
        sums[x * (colours + 1) + colours] += opacity;
    }
}

SK_INLINE void scale_row(const float *restrict sums, const sk_taps *taps, float *restrict scaled, const int colours)
{
    for (int x = 0; x < taps->outputs; x++) {
        float pixel[4] = {0};
        for (int t = 0; t < taps->length; t++)
            for (int c = 0; c <= colours; c++)
                pixel[c] += taps->weights[x * taps->length + t] * sums[(taps->first[x] + t) * (colours + 1) + c];
        memcpy(scaled + x * (colours + 1), pixel, (size_t)(colours + 1) * sizeof *pixel);
    }
}

SK_INLINE bool round_row(const float *restrict scaled, int width, int least_opacity, uint8_t *restrict colour,
                         uint8_t *restrict opacity, const int colours)
{
    int any = 0;
    for (int x = 0; x < width; x++) {
        float weight = scaled[x * (colours + 1) + colours];
        int rounded = (int)(weight + 0.5F);
        rounded = rounded < least_opacity ? 0 : rounded;
        any |= rounded;
        opacity[x] = (uint8_t)rounded;
        for (int c = 0; c < colours; c++)
            colour[x * colours + c] = (uint8_t)(int)(scaled[x * (colours + 1) + c] / (weight + 1e-20F) + 0.5F);
    }
    return any;
}

SK_INLINE bool scale_with(const sk_image *picture, sk_box box, const sk_taps *across, const sk_taps *down,
                          bool hard_edges, const sk_cutout *cutout, float *scratch, const int colours)
{
    float *sums = scratch, *scaled = scratch + 4 * box.width;
    bool any = false;
    for (int y = 0; y < down->outputs; y++) {
        memset(sums, 0, (size_t)(box.width * (colours + 1)) * sizeof *sums);
        for (int t = 0; t < down->length; t++)
            add_row(sk_image_at(picture, box.x, box.y + down->first[y] + t), box.width,
                    down->weights[y * down->length + t], sums, colours);
        scale_row(sums, across, scaled, colours);
        any |= round_row(scaled, across->outputs, hard_edges ? 255 : 1, sk_image_at(&cutout->colour, 0, y),
                         sk_image_at(&cutout->opacity, 0, y), colours);
    }
    return any;
}

static bool scale(const sk_image *picture, sk_box box, const sk_taps *across, const sk_taps *down, bool hard_edges,
                  const sk_cutout *cutout, float *scratch)
{
    return picture->channels == 2 ? scale_with(picture, box, across, down, hard_edges, cutout, scratch, 1)
                                  : scale_with(picture, box, across, down, hard_edges, cutout, scratch, 3);
}

SK_INLINE void blend_with(const sk_cutout *cutout, sk_box place, const sk_image *canvas, const int colours)
{
    for (int y = 0; y < place.height; y++) {
        const uint8_t *restrict colour = sk_image_at(&cutout->colour, 0, y);
        const uint8_t *restrict opacity = sk_image_at(&cutout->opacity, 0, y);
        uint8_t *restrict row = sk_image_at(canvas, place.x, place.y + y);
        for (int x = 0; x < place.width; x++)
            for (int c = x * colours; c < (x + 1) * colours; c++)
                row[c] = (uint8_t)((uint16_t)(colour[c] * opacity[x] + row[c] * (255 - opacity[x]) + 127) / 255);
    }
}

static void blend(const sk_cutout *cutout, sk_box place, const sk_image *canvas)
{
    if (canvas->channels == 1)
        blend_with(cutout, place, canvas, 1);
    else
        blend_with(cutout, place, canvas, 3);
}

const sk_cutout_kernels SK_ISA_NAME(sk_cutting) = {extent, scale, blend};
