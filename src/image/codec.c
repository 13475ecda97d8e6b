#include "image/codec.h"

#include <libexif/exif-data.h>
#include <string.h>

#include "base/files.h"
#include "image/decoders.h"

enum { MAX_FILE_BYTES = 1000000000 };

int sk_exif_orientation(const GString *exif)
{
    if (!exif->len)
        return 1;
    g_autoptr(GString) block = g_string_new_len(SK_EXIF_SIGNATURE, sizeof SK_EXIF_SIGNATURE);
    g_string_append_len(block, exif->str, (gssize)exif->len);
    ExifData *data = exif_data_new_from_data((const uint8_t *)block->str, (unsigned)block->len);
    const ExifEntry *entry = data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : NULL;
    int orientation = entry && entry->size >= 2 ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 1;
    exif_data_unref(data);
    return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

static bool turn_upright(sk_image *image, int orientation, sk_error *error)
{
    if (orientation == 1)
        return true;
    bool transposed = orientation >= 5;
    bool flip_x = orientation == 2 || orientation == 3 || orientation >= 7;
    bool flip_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    sk_image upright;
    if (!sk_image_alloc(&upright, transposed ? image->height : image->width, transposed ? image->width : image->height,
                        image->channels, error))
        return false;
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            int u = flip_x ? image->width - 1 - x : x, v = flip_y ? image->height - 1 - y : y;
            memcpy(sk_image_at(&upright, transposed ? v : u, transposed ? u : v), sk_image_at(image, x, y),
                   (size_t)image->channels);
        }
    sk_image_clear(image);
    *image = upright;
    return true;
}

/* Some labelling tools apply the rotation and some do not. The size that they recorded tells which. */
static bool orient(sk_image *image, int orientation, sk_decoding reading, sk_error *error)
{
    bool as_stored = image->width == reading.width && image->height == reading.height;
    bool turned = image->height == reading.width && image->width == reading.height;
    if (!reading.width || (orientation >= 5 ? turned : as_stored))
        return turn_upright(image, orientation, error);
    return as_stored ||
           sk_bad_input(error, "the image is %d x %d, but was annotated as %d x %d. Use the image that was annotated",
                        image->width, image->height, reading.width, reading.height);
}

bool sk_image_read(const char *path, bool grey_suffices, sk_image *image, sk_error *error)
{
    return sk_image_read_as(path, (sk_decoding){.grey_suffices = grey_suffices}, image, error);
}

bool sk_image_read_as(const char *path, sk_decoding reading, sk_image *image, sk_error *error)
{
    size_t size = 0;
    g_autofree char *bytes = sk_file_read(path, MAX_FILE_BYTES, &size, error);
    g_autoptr(GString) exif = g_string_new(NULL);
    *image = (sk_image){0};
    if (!bytes)
        return false;
    bool ok = g_str_has_prefix(bytes, "\x89PNG") ? sk_png_decode((uint8_t *)bytes, size, reading, image, exif, error)
              : g_str_has_prefix(bytes, "\xFF\xD8")
                  ? sk_jpeg_decode((uint8_t *)bytes, size, reading, image, exif, error)
                  : sk_bad_input(error, "this is neither a PNG nor a JPEG. Convert or remove the file");
    if (ok && orient(image, sk_exif_orientation(exif), reading, error))
        return true;
    sk_image_clear(image);
    return sk_fail_within(error, "%s", path);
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
