#include "sources/object_mask.h"

#include <string.h>

#include "image/codec.h"

typedef struct {
    bool alpha, colour; /* the latter among opaque pixels */
} variation;

static variation find_variation(const sk_image *mask)
{
    variation found = {false, false};
    const size_t colours = (size_t)mask->channels - 1;
    const uint8_t *first_opaque = NULL, *end = mask->pixels + sk_image_bytes(mask);
    for (const uint8_t *pixel = mask->pixels; sk_image_has_alpha(mask) && pixel < end; pixel += mask->channels) {
        if (pixel[colours] != 255)
            found.alpha = true;
        else if (first_opaque)
            found.colour |= memcmp(pixel, first_opaque, colours) != 0;
        else
            first_opaque = pixel;
    }
    return found;
}

/* The values between black and the brightest are an edge if they slope, and labels if they lie in even patches. */
static bool has_soft_edge(const sk_image *mask, int brightest)
{
    size_t between = 0, even = 0;
    for (int y = 1; y < mask->height; y++)
        for (int x = 1; x < mask->width; x++) {
            const uint8_t *pixel = sk_image_at(mask, x, y);
            if (*pixel && *pixel < brightest - 8) {
                between++;
                even += *pixel == pixel[-1] && *pixel == pixel[-mask->width];
            }
        }
    return brightest >= 250 && 2 * even <= between;
}

static bool is_inverted(const sk_image *mask)
{
    int border = 0, lit = 0;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x += y == 0 || y == mask->height - 1 ? 1 : MAX(mask->width - 1, 1)) {
            border++;
            lit += *sk_image_at(mask, x, y) != 0;
        }
    return 10 * lit > 9 * border && memchr(mask->pixels, 0, sk_image_bytes(mask));
}

/* One value beside black marks the object, whatever it is. A soft edge or a JPEG's noise is cut at half. */
static bool cut_at_half(const char *path, const sk_image *mask, sk_error *error)
{
    bool seen[256] = {false};
    int values = 0, brightest = 0;
    for (size_t i = 0; i < sk_image_bytes(mask); i++)
        seen[mask->pixels[i]] = true;
    for (int value = 1; value < 256; value++) {
        values += seen[value];
        brightest = seen[value] ? value : brightest;
    }
    const bool is_png = !g_ascii_strcasecmp(strrchr(path, '.'), ".png");
    if (values > 1 && (is_png ? !has_soft_edge(mask, brightest) : brightest < 250))
        return sk_bad_input(error,
                            "%s has %d values beside black, so it is no mask of one object. Give the source labels",
                            path, values);
    for (size_t i = 0; i < sk_image_bytes(mask); i++)
        mask->pixels[i] = 2 * mask->pixels[i] > brightest ? 255 : 0;
    return !is_inverted(mask) ||
           sk_bad_input(error, "%s seems to be black on white. Invert it, so that the object is white", path);
}

bool sk_read_object_mask(const char *path, sk_region *region, sk_error *error)
{
    g_auto(sk_image) mask = {0};
    if (!sk_image_read(path, true, &mask, error))
        return false;
    const variation varies = find_variation(&mask);
    if (varies.alpha && varies.colour)
        return sk_bad_input(
            error, "%s varies in both alpha and brightness, and either could mark the object. Save it with one", path);
    return (varies.alpha || (sk_image_convert(&mask, 1, error) && cut_at_half(path, &mask, error))) &&
           sk_region_from_opacity(&mask, region, error);
}
