#include "report/thumbnail.h"

#include <math.h>

#include "image/codec.h"
#include "image/resize.h"

enum { STORED_PX = 192 };

char *sk_thumbnail_base64(const sk_set *set, size_t stimulus, sk_error *error)
{
    g_auto(sk_image) whole = {0}, small = {0};
    double scale = fmin(1, (double)STORED_PX / MAX(set->width, set->height));
    if (!sk_image_alloc(&whole, set->width, set->height, set->channels, error) ||
        !sk_set_read(set, stimulus, whole.pixels, error) ||
        !sk_image_resize(&whole, (int)ceil(set->width * scale), (int)ceil(set->height * scale), &small, error))
        return NULL;
    g_autoptr(GString) png = sk_png_encode(&small, error);
    return png ? g_base64_encode((const guchar *)png->str, png->len) : NULL;
}
