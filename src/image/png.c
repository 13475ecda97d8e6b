#include <png.h>
#include <string.h>

#include "image/codec.h"
#include "image/decoders.h"
#include "image/png_rows.h"

static void on_error(png_structp png, const char *message)
{
    sk_error_set(png_get_error_ptr(png), SK_BAD_INPUT, "damaged PNG (%s). Replace or remove the file", message);
    png_longjmp(png, 1);
}

/* libpng warns about side chunks that are faulty, and passes over them. */
static void on_warning(png_structp png G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

typedef struct {
    const uint8_t *next, *end;
} byte_source;

static void take_bytes(png_structp png, uint8_t *to, size_t count)
{
    byte_source *source = png_get_io_ptr(png);
    if (count > (size_t)(source->end - source->next))
        png_error(png, "it is cut short");
    memcpy(to, source->next, count);
    source->next += count;
}

static bool read_pixels(png_structp png, png_infop info, bool as_labels, sk_image *image, GString *exif,
                        sk_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    /* Text and profiles are not used, and a small file can inflate to gigabytes of them. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "eXIf", 1);
    png_read_info(png, info);
    const int stored_channels = png_get_bit_depth(png, info) == 8 ? png_get_channels(png, info) : 0;
    if (as_labels && png_get_bit_depth(png, info) == 16)
        return sk_bad_input(error, "labels are read from 8-bit or palette images, and this has 16 bits. Convert it");
    if (as_labels)
        png_set_packing(png);
    else
        png_set_expand(png);
    png_set_strip_16(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!sk_image_alloc(image, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info),
                        png_get_channels(png, info), error))
        return false;
    const byte_source *source = png_get_io_ptr(png);
    const uint8_t *chunks = source->next - 8; /* libpng has read the length and type of the first IDAT */
    if (passes > 1 || image->channels != stored_channels ||
        !sk_png_read_rows(chunks, (size_t)(source->end - chunks), image)) {
        for (int pass = 0; pass < passes; pass++)
            for (int y = 0; y < image->height; y++)
                png_read_row(png, sk_image_at(image, 0, y), NULL);
        png_read_end(png, info);
    }
    png_uint_32 exif_size = 0;
    png_bytep exif_bytes = NULL;
    if (png_get_eXIf_1(png, info, &exif_size, &exif_bytes))
        g_string_append_len(exif, (const char *)exif_bytes, exif_size);
    return true;
}

bool sk_png_decode(const uint8_t *bytes, size_t size, sk_read_request reading, sk_image *image, GString *exif,
                   sk_error *error)
{
    byte_source source = {bytes, bytes + size};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &source, take_bytes);
    bool ok = info ? read_pixels(png, info, reading.as_labels, image, exif, error) : sk_fail(error, "out of memory");
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

const char *sk_png_version(void)
{
    return png_get_libpng_ver(NULL);
}
