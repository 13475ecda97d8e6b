#include "image/codec.h"

#include <libexif/exif-data.h>
#include <string.h>

#include "base/files.h"
#include "image/decoders.h"

enum { MAX_FILE_BYTES = 1000000000 };

/* The standard asks for a short, and some programs write a long. */
static int first_number(const ExifEntry *entry, ExifByteOrder order)
{
    if (entry->size >= 4 && (entry->format == EXIF_FORMAT_LONG || entry->format == EXIF_FORMAT_SLONG))
        return exif_get_slong(entry->data, order);
    return entry->size >= 2 ? exif_get_short(entry->data, order) : 1;
}

/* From 1, which is upright, to 8. */
static int exif_orientation(const GString *exif)
{
    if (!exif->len)
        return 1;
    g_autoptr(GString) block = g_string_new_len(SK_EXIF_SIGNATURE, sizeof SK_EXIF_SIGNATURE);
    g_string_append_len(block, exif->str, (gssize)exif->len);
    ExifData *data = exif_data_new_from_data((const uint8_t *)block->str, (unsigned)block->len);
    const ExifEntry *entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = entry ? first_number(entry, exif_data_get_byte_order(data)) : 1;
    exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static sk_box transposed(sk_box box)
{
    return (sk_box){box.y, box.x, box.height, box.width};
}

/* Some labelling tools apply the rotation and some do not. The size that they recorded tells which. */
bool sk_find_orientation(int width, int height, const GString *exif, sk_read_request reading,
                         sk_orientation *orientation, sk_box *wanted, sk_error *error)
{
    const bool as_stored = width == reading.width && height == reading.height;
    const bool turned = height == reading.width && width == reading.height;
    int code = exif_orientation(exif);
    if (reading.width && !(code >= 5 ? turned : as_stored)) {
        if (!as_stored)
            return sk_bad_input(error,
                                "the image is %d x %d, but was annotated as %d x %d. Use the image that was annotated",
                                width, height, reading.width, reading.height);
        code = 1;
    }
    *orientation = (sk_orientation){code == 2 || code == 3 || code >= 7,
                                    code == 3 || code == 4 || code == 6 || code == 7, code >= 5};
    *wanted = orientation->transposes ? transposed(reading.wanted) : reading.wanted;
    wanted->x = orientation->mirrors_x ? width - wanted->x - wanted->width : wanted->x;
    wanted->y = orientation->mirrors_y ? height - wanted->y - wanted->height : wanted->y;
    *wanted = reading.wanted.width > 0 ? *wanted : (sk_box){0, 0, width, height};
    return true;
}

static bool turn_upright(sk_reduced *picture, const GString *exif, sk_read_request reading, sk_error *error)
{
    const sk_image stored = picture->image;
    sk_box *whole = &picture->whole, wanted;
    sk_orientation turn;
    if (!sk_find_orientation(whole->width, whole->height, exif, reading, &turn, &wanted, error))
        return false;
    if (!turn.mirrors_x && !turn.mirrors_y && !turn.transposes)
        return true;
    whole->x = turn.mirrors_x ? stored.width * picture->reduction - whole->width : 0;
    whole->y = turn.mirrors_y ? stored.height * picture->reduction - whole->height : 0;
    *whole = turn.transposes ? transposed(*whole) : *whole;
    const sk_box shape = turn.transposes ? transposed(sk_image_box(&stored)) : sk_image_box(&stored);
    sk_image upright = {shape.width, shape.height, stored.channels};
    if (stored.pixels && !sk_image_alloc(&upright, shape.width, shape.height, stored.channels, error))
        return false;
    if (stored.pixels)
        sk_orient(&stored, sk_box_overlap(wanted, sk_image_box(&stored)), turn, &upright);
    sk_reduced_clear(picture);
    picture->image = upright;
    return true;
}

static bool decode(const char *bytes, size_t size, sk_read_request reading, int size_px, sk_reduced *picture,
                   GString *exif, sk_error *error)
{
    if (g_str_has_prefix(bytes, "\xFF\xD8"))
        return sk_jpeg_decode((const uint8_t *)bytes, size, reading, size_px, picture, exif, error);
    if (!g_str_has_prefix(bytes, "\x89PNG"))
        return sk_bad_input(error, "this is neither a PNG nor a JPEG. Convert or remove the file");
    const bool ok = sk_png_decode((const uint8_t *)bytes, size, reading, &picture->image, exif, error);
    picture->whole = sk_image_box(&picture->image);
    return ok;
}

bool sk_image_read_for(const char *path, sk_read_request reading, int size_px, sk_reduced *picture, sk_error *error)
{
    size_t size = 0;
    g_autofree char *bytes = sk_file_read(path, MAX_FILE_BYTES, &size, error);
    g_autoptr(GString) exif = g_string_new(NULL);
    *picture = (sk_reduced){.reduction = 1};
    if (!bytes)
        return false;
    if (decode(bytes, size, reading, size_px, picture, exif, error) && turn_upright(picture, exif, reading, error))
        return true;
    sk_reduced_clear(picture);
    return sk_fail_within(error, "%s", path);
}

bool sk_image_read_as(const char *path, sk_read_request reading, sk_image *image, sk_error *error)
{
    sk_reduced picture;
    const bool ok = sk_image_read_for(path, reading, 0, &picture, error);
    *image = picture.image;
    return ok;
}

bool sk_image_read(const char *path, bool grey_suffices, sk_image *image, sk_error *error)
{
    return sk_image_read_as(path, (sk_read_request){.grey_suffices = grey_suffices}, image, error);
}

GPtrArray *sk_folder_images(const char *folder, sk_error *error)
{
    static const char *const readable[] = {".png", ".jpg", ".jpeg", ".jpe", ".jfif", NULL};
    static const char *const unreadable[] = {".avif", ".bmp", ".gif", ".heic", ".heif", ".jp2", ".jxl",
                                             ".pgm",  ".ppm", ".tif", ".tiff", ".webp", NULL};
    g_autoptr(GPtrArray) files = sk_folder_files(folder, error);
    if (!files)
        return NULL;
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        const char *name = files->pdata[i], *dot = strrchr(name, '.');
        g_autofree char *extension = g_ascii_strdown(dot ? dot : "", -1);
        if (g_strv_contains(unreadable, extension)) {
            sk_error_set(error, SK_BAD_INPUT, "%s/%s: only PNG and JPEG images are read. Convert or remove the file",
                         folder, name);
            return NULL;
        }
        if (!g_strv_contains(readable, extension))
            continue;
        if (!g_utf8_validate(name, -1, NULL)) {
            sk_error_set(error, SK_BAD_INPUT, "%s/%s: the name is not UTF-8 text. Rename the file", folder, name);
            return NULL;
        }
        g_ptr_array_add(images, g_strdup(name));
    }
    if (!images->len) {
        sk_error_set(error, SK_BAD_INPUT, "there is no PNG or JPEG image in or below %s", folder);
        return NULL;
    }
    return g_steal_pointer(&images);
}
