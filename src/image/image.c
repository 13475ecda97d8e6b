#include "image/image.h"

#include <string.h>

#include "image/cutout_kernels.h"

sk_box sk_box_overlap(sk_box a, sk_box b)
{
    const int left = MAX(a.x, b.x), right = MIN(a.x + a.width, b.x + b.width);
    const int top = MAX(a.y, b.y), bottom = MIN(a.y + a.height, b.y + b.height);
    return (sk_box){left, top, MAX(right - left, 0), MAX(bottom - top, 0)};
}

bool sk_image_check_size(int width, int height, sk_error *error)
{
    return (MIN(width, height) >= 1 && MAX(width, height) <= SK_MAX_IMAGE_SIDE &&
            (int64_t)width * height <= SK_MAX_IMAGE_PIXELS) ||
           sk_bad_input(error, "an image of %d x %d pixels is past the limits of %d a side and %d million in all",
                        width, height, SK_MAX_IMAGE_SIDE, SK_MAX_IMAGE_PIXELS / 1000000);
}

bool sk_image_alloc(sk_image *image, int width, int height, int channels, sk_error *error)
{
    if (!sk_image_check_size(width, height, error))
        return false;
    *image = (sk_image){width, height, channels, NULL};
    image->pixels = sk_alloc(sk_image_bytes(image), 1, error);
    return image->pixels != NULL;
}

bool sk_image_copy(const sk_image *from, sk_image *to, sk_error *error)
{
    return sk_image_crop(from, sk_image_box(from), to, error);
}

bool sk_image_crop(const sk_image *from, sk_box box, sk_image *to, sk_error *error)
{
    return sk_image_crop_as(from, box, from->channels, to, error);
}

bool sk_image_crop_as(const sk_image *from, sk_box box, int channels, sk_image *to, sk_error *error)
{
    if (!sk_image_alloc(to, box.width, box.height, channels, error))
        return false;
    for (int y = 0; y < box.height; y++)
        sk_image_convert_into(&(sk_image){box.width, 1, from->channels, sk_image_at(from, box.x, box.y + y)}, channels,
                              sk_image_at(to, 0, y));
    return true;
}

void sk_image_paste(const sk_image *from, const sk_image *to, int x, int y)
{
    for (int row = 0; row < from->height; row++)
        memcpy(sk_image_at(to, x, y + row), sk_image_at(from, 0, row), (size_t)from->width * (size_t)from->channels);
}

void sk_image_clear(sk_image *image)
{
    g_free(image->pixels);
    *image = (sk_image){0};
}

sk_shared_picture *sk_share_picture(sk_reduced picture)
{
    return g_atomic_rc_box_dup(sizeof picture, &picture);
}

void sk_shared_picture_release(sk_shared_picture *picture)
{
    g_atomic_rc_box_release_full(picture, (GDestroyNotify)sk_reduced_clear);
}

void sk_image_convert_into(const sk_image *image, int channels, uint8_t *pixels)
{
    const size_t count = (size_t)image->width * (size_t)image->height, step = (size_t)image->channels;
    const uint8_t *from = image->pixels;
    const size_t next = step >= 3; /* from one colour of a pixel to another */
    if (step == (size_t)channels)
        memmove(pixels, from, count * step);
    else if (step == 3 && channels == 1)
        SK_ISA_PICK(sk_cutting)->lumas(from, count, pixels);
    else if (step == 1 && channels == 3)
        SK_ISA_PICK(sk_cutting)->widen(from, count, pixels);
    else
        for (size_t i = 0; i < count; i++, from += step)
            for (size_t channel = 0; channel < (size_t)channels; channel++)
                *pixels++ = next && channels == 1 ? sk_luma(from) : from[channel * next];
}

bool sk_image_convert(sk_image *image, int channels, sk_error *error)
{
    sk_image converted;
    if (image->channels == channels)
        return true;
    if (!sk_image_alloc(&converted, image->width, image->height, channels, error))
        return false;
    sk_image_convert_into(image, channels, converted.pixels);
    sk_image_clear(image);
    *image = converted;
    return true;
}

void sk_image_set_lumas(const sk_image *image, const uint8_t *lumas, uint8_t *scratch)
{
    const size_t count = (size_t)image->width * (size_t)image->height;
    const sk_cutout_kernels *kernels = SK_ISA_PICK(sk_cutting);
    kernels->lumas(image->pixels, count, scratch);
    kernels->shift_lumas(image->pixels, count, scratch, lumas);
    kernels->lumas(image->pixels, count, scratch);
    /* Where chroma shrank, rounding can miss by one. No channel's step is large enough to pass over the target. */
    for (size_t i = 0; i < count; i++) {
        if (scratch[i] == lumas[i])
            continue;
        uint8_t *rgb = image->pixels + 3 * i;
        const int step = scratch[i] < lumas[i] ? 1 : -1;
        for (int channel = 1; sk_luma(rgb) != lumas[i]; channel = (channel + 2) % 3)
            rgb[channel] = (uint8_t)CLAMP(rgb[channel] + step, 0, 255);
    }
}
