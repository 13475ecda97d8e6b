/* `step` and `colours` are constants wherever these functions are inlined, which lets their loops vectorise. */
#include "image/cutout_kernels.h"

#include "base/simd.h"

SK_INLINE void find_extent_by(const sk_image *image, sk_region *region, const int step)
{
    const int width = image->width;
    int left = width, right = -1, top = image->height, bottom = -1;
    for (int y = 0; y < image->height; y++) {
        const uint8_t *row = sk_image_at(image, 0, y) + step - 1;
        int solid = 0, any = 0;
        for (int x = 0; x < width; x++) {
            solid += row[x * step] >> 7;
            any |= row[x * step];
        }
        if (!any)
            continue;
        region->area += (uint64_t)solid;
        top = MIN(top, y);
        bottom = y;
        for (int x = 0; x < left; x++)
            if (row[x * step])
                left = x;
        for (int x = width - 1; x > right; x--)
            if (row[x * step])
                right = x;
    }
    region->box = (sk_box){left, top, right - left + 1, bottom - top + 1};
}

static void find_extent(const sk_image *image, sk_region *region)
{
    if (image->channels == 1)
        find_extent_by(image, region, 1);
    else if (image->channels == 2)
        find_extent_by(image, region, 2);
    else
        find_extent_by(image, region, 4);
}

/* Colours are weighted by opacity, so that what lies under transparent pixels does not bleed into the edge. A row of
   floats has each pixel's weighted colours, then its opacity. */
SK_INLINE void weigh_row(const uint8_t *restrict colour, const uint8_t *restrict opacity, int width,
                         float *restrict weighted, const int step, const int colours)
{
    for (int x = 0; x < width; x++) {
        for (int c = 0; c < colours; c++)
            weighted[x * (colours + 1) + c] = (float)(opacity[x] * colour[x * step + c]);
        weighted[x * (colours + 1) + colours] = opacity[x];
    }
}

SK_INLINE void scale_across(const float *restrict row, const sk_taps *taps, const int length, float *restrict scaled,
                            const int colours)
{
    typedef float pixel __attribute__((vector_size(16)));
    const size_t bytes = (size_t)(colours + 1) * sizeof(float);
    for (int x = 0; x < taps->outputs; x++) {
        pixel sum = {0};
        for (int t = 0; t < length; t++) {
            pixel value; /* lanes past this pixel's own are read, and dropped */
            memcpy(&value, row + (taps->first[x] + t) * (colours + 1), sizeof value);
            sum += value * taps->weights[x * length + t];
        }
        memcpy(scaled + x * (colours + 1), &sum, bytes);
    }
}

SK_INLINE bool round_row(const float *restrict scaled, int width, int least_opacity, uint8_t *restrict colour,
                         uint8_t *restrict opacity, const int colours)
{
    int any = 0;
    for (int x = 0; x < width; x++) {
        float weight = scaled[x * (colours + 1) + colours], share = 1 / (weight + 1e-20F);
        int rounded = (int)(weight + 0.5F);
        rounded = rounded < least_opacity ? 0 : rounded;
        any |= rounded;
        opacity[x] = (uint8_t)rounded;
        for (int c = 0; c < colours; c++)
            colour[x * colours + c] = (uint8_t)(int)(scaled[x * (colours + 1) + c] * share + 0.5F);
    }
    return any;
}

/* Each source row is scaled across once, into a ring that holds as many rows as an output row is made of. */
SK_INLINE bool scale_by(const sk_scaling *job, const int step, const int colours)
{
    const sk_box box = job->region->box;
    const sk_taps *across = job->across, *down = job->down;
    const int floats = across->outputs * (colours + 1);
    float *weighted = job->scratch, *restrict sums = weighted + 4 * box.width, *ring = sums + floats;
    memset(weighted, 0, 4 * (size_t)box.width * sizeof *weighted);
    bool any = false;
    for (int y = 0, next = 0; y < down->outputs; y++) {
        for (; next < down->first[y] + down->length; next++) {
            weigh_row(colours ? sk_image_at(job->picture, box.x, box.y + next) : NULL,
                      sk_image_at(&job->region->opacity, 0, next), box.width, weighted, step, colours);
            if (across->length == 2) /* as in every enlargement */
                scale_across(weighted, across, 2, ring + next % down->length * floats, colours);
            else
                scale_across(weighted, across, across->length, ring + next % down->length * floats, colours);
        }
        memset(sums, 0, (size_t)floats * sizeof *sums);
        for (int t = 0; t < down->length; t++) {
            const float *row = ring + (down->first[y] + t) % down->length * floats;
            const float weight = down->weights[y * down->length + t];
            for (int i = 0; i < floats; i++)
                sums[i] += weight * row[i];
        }
        any |= round_row(sums, across->outputs, job->least_opacity,
                         colours ? sk_image_at(&job->cutout->colour, 0, y) : NULL,
                         sk_image_at(&job->cutout->opacity, 0, y), colours);
    }
    return any;
}

static bool scale(const sk_scaling *job)
{
    switch (job->picture ? job->picture->channels : 0) {
    case 0:
        return scale_by(job, 0, 0);
    case 1:
        return scale_by(job, 1, 1);
    case 2:
        return scale_by(job, 2, 1);
    case 3:
        return scale_by(job, 3, 3);
    default:
        return scale_by(job, 4, 3);
    }
}

SK_INLINE void blend_by(const sk_cutout *cutout, sk_box place, const sk_image *canvas, const int colours)
{
    for (int y = 0; y < place.height; y++) {
        const uint8_t *restrict colour = sk_image_at(&cutout->colour, 0, y);
        const uint8_t *restrict opacity = sk_image_at(&cutout->opacity, 0, y);
        uint8_t *restrict row = sk_image_at(canvas, place.x, place.y + y);
        for (int x = 0; x < place.width; x++)
            for (int c = 0; c < colours; c++) {
                uint16_t sum =
                    (uint16_t)(colour[x * colours + c] * opacity[x] + row[x * colours + c] * (255 - opacity[x]) + 127);
                row[x * colours + c] = (uint8_t)(sum / 255);
            }
    }
}

static void blend(const sk_cutout *cutout, sk_box place, const sk_image *canvas)
{
    if (canvas->channels == 1)
        blend_by(cutout, place, canvas, 1);
    else
        blend_by(cutout, place, canvas, 3);
}

static void lumas(const uint8_t *restrict rgb, size_t count, uint8_t *restrict values)
{
    for (size_t i = 0; i < count; i++)
        values[i] = sk_luma(rgb + 3 * i);
}

static void widen(const uint8_t *restrict greys, size_t count, uint8_t *restrict rgb)
{
    for (size_t i = 0; i < count; i++)
        rgb[3 * i] = rgb[3 * i + 1] = rgb[3 * i + 2] = greys[i];
}

static void shift_lumas(uint8_t *restrict rgb, size_t count, const uint8_t *restrict from, const uint8_t *restrict to)
{
    for (size_t i = 0; i < count; i++) {
        int red = rgb[3 * i] - from[i], green = rgb[3 * i + 1] - from[i], blue = rgb[3 * i + 2] - from[i];
        int rise = MAX(red, green), fall = MIN(red, green), room = 255 - to[i];
        rise = MAX(rise, blue);
        fall = -MIN(fall, blue);
        /* The share of the chroma that fits, as a fraction: whole numbers keep the choice free of branches. */
        int fits = 1, of = 1;
        fits = rise > room ? room : fits;
        of = rise > room ? rise : of;
        fits = fall > to[i] ? to[i] : fits;
        of = fall > to[i] ? fall : of;
        float kept = (float)fits / (float)of, luma = (float)to[i] + 0.5F;
        rgb[3 * i] = (uint8_t)(int)(luma + kept * (float)red);
        rgb[3 * i + 1] = (uint8_t)(int)(luma + kept * (float)green);
        rgb[3 * i + 2] = (uint8_t)(int)(luma + kept * (float)blue);
    }
}

static sk_silhouette silhouette(const sk_image *opacity)
{
    const int width = opacity->width;
    g_autofree uint32_t *columns = g_new0(uint32_t, width);
    double total = 0, across = 0, down = 0; /* of whole numbers and halves, and so exact */
    for (int y = 0; y < opacity->height; y++) {
        const uint8_t *row = sk_image_at(opacity, 0, y);
        uint32_t sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int x = 0; x < width; x++) {
            sum += row[x];
            columns[x] += row[x];
        }
        total += sum;
        down += (y + 0.5) * sum;
    }
    for (int x = 0; x < width; x++)
        across += (x + 0.5) * columns[x];
    return (sk_silhouette){total / 255, across / fmax(total, 1), down / fmax(total, 1)};
}

static uint32_t dot(const uint8_t *a, const uint8_t *b, int count)
{
    uint32_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += (uint16_t)(a[i] * b[i]);
    return sum;
}

/* The sign is kept apart so that everything fits 16 bits. */
SK_INLINE void swap_background_by(uint8_t *restrict pixels, const uint8_t *restrict opacities, size_t count,
                                  int background, const uint8_t *restrict behind, const int colours)
{
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < colours; c++) {
            const uint8_t wanted = behind[i * colours + c], plain = (uint8_t)background, clear = 255 - opacities[i];
            const uint8_t apart = MAX(wanted, plain) - MIN(wanted, plain);
            const int16_t change = (int16_t)((uint16_t)(clear * apart + 127) / 255);
            int16_t value = (int16_t)(pixels[i * colours + c] + (wanted < plain ? -change : change));
            value = MAX(value, 0);
            pixels[i * colours + c] = (uint8_t)MIN(value, 255);
        }
}

static void swap_background(const sk_image *image, const sk_image *foreground, int background, const uint8_t *behind)
{
    if (image->channels == 1)
        swap_background_by(image->pixels, foreground->pixels, sk_image_bytes(foreground), background, behind, 1);
    else
        swap_background_by(image->pixels, foreground->pixels, sk_image_bytes(foreground), background, behind, 3);
}

const sk_cutout_kernels SK_ISA_NAME(sk_cutting) = {find_extent, scale,      blend, lumas,          widen,
                                                   shift_lumas, silhouette, dot,   swap_background};
