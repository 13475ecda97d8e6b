#include "image/image.h"

#include <string.h>

bool sk_image_alloc(sk_image *image, int width, int height, int channels, sk_error *error)
{
    if (width < 1 || height < 1 || width > SK_MAX_IMAGE_SIDE || height > SK_MAX_IMAGE_SIDE ||
        (int64_t)width * height > SK_MAX_IMAGE_PIXELS)
        return sk_bad_input(error, "an image of %d x %d pixels is past the limits of %d a side and %d million in all",
                            width, height, SK_MAX_IMAGE_SIDE, SK_MAX_IMAGE_PIXELS / 1000000);
    *image = (sk_image){width, height, channels, NULL};
    image->pixels = sk_alloc(sk_image_bytes(image), 1, error);
    return image->pixels != NULL;
}

bool sk_image_copy(const sk_image *from, sk_image *to, sk_error *error)
{
    if (!sk_image_alloc(to, from->width, from->height, from->channels, error))
        return false;
    memcpy(to->pixels, from->pixels, sk_image_bytes(from));
    return true;
}

void sk_image_clear(sk_image *image)
{
    g_free(image->pixels);
    *image = (sk_image){0};
}

bool sk_image_convert(sk_image *image, int channels, sk_error *error)
{
    sk_image converted;
    if (image->channels == channels)
        return true;
    if (!sk_image_alloc(&converted, image->width, image->height, channels, error))
        return false;
    const uint8_t *from = image->pixels;
    bool coloured = image->channels >= 3;
    for (uint8_t *to = converted.pixels, *end = to + sk_image_bytes(&converted); to < end; from += image->channels)
        for (int channel = 0; channel < channels; channel++)
            *to++ = !coloured ? *from : channels == 1 ? sk_luma(from) : from[channel];
    sk_image_clear(image);
    *image = converted;
    return true;
}
