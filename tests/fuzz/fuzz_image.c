/* An input is a JPEG, a PNG whose CRCs are mended here, or "ROWS" with a width, a channel count and filtered rows,
   which are wrapped into a PNG here so that they get past zlib's checksum too. */
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"
#include "image/decoders.h"
#include "image/resize.h"

enum { MAX_PIXELS = 1 << 16 }; /* more only take longer */
enum { SIGNATURE = 8, FRAME = 12, ROWS_HEADER = 6, MAX_STORED = 0xFFFF };

static void append_chunk(GString *png, const char *type, const uint8_t *content, size_t size)
{
    uint8_t length[4];
    png_save_uint_32(length, size);
    g_string_append(g_string_append_len(png, (char *)length, 4), type);
    g_string_append(g_string_append_len(png, (const char *)content, size), "CRC?");
}

static GString *wrap_rows(const uint8_t *bytes, size_t size)
{
    const int width = bytes[4], channels = bytes[5] % 4 + 1, row = width * channels + 1;
    const int height = MIN(size - ROWS_HEADER, MAX_STORED) / row, total = height * row;
    uint8_t header[13] = {[8] = 8, (uint8_t[]){0, 4, 2, 6}[channels - 1]}, checksum[4];
    png_save_uint_32(header, width);
    png_save_uint_32(header + 4, height);
    png_save_uint_32(checksum, isal_adler32(1, bytes + ROWS_HEADER, total));
    GString *png = g_string_new("\x89PNG\r\n\x1A\n");
    append_chunk(png, "IHDR", header, sizeof header);
    append_chunk(png, "IDAT", (uint8_t[]){0x78, 1, 1, total, total >> 8, ~total, ~total >> 8}, 7);
    append_chunk(png, "IDAT", bytes + ROWS_HEADER, total);
    append_chunk(png, "IDAT", checksum, sizeof checksum);
    append_chunk(png, "IEND", header, 0);
    return png;
}

static void mend_crcs(GString *png)
{
    uint8_t *next = (uint8_t *)png->str + SIGNATURE, *end = (uint8_t *)png->str + png->len;
    for (size_t length; end - next >= FRAME && (length = png_get_uint_32(next)) <= (size_t)(end - next) - FRAME;
         next += FRAME + length)
        png_save_uint_32(next + 8 + length, crc32_gzip_refl(0, next + 4, 4 + length));
}

/* Any two bytes that could open a JPEG's frame count, since only the decoder knows which do. */
static bool is_too_large(const uint8_t *bytes, size_t size, bool is_png)
{
    if (is_png)
        return size >= 24 && (uint64_t)png_get_uint_32(bytes + 16) * png_get_uint_32(bytes + 20) > MAX_PIXELS;
    for (const uint8_t *at = bytes; at + 9 <= bytes + size; at++)
        if (at[0] == 0xFF && (at[1] & 0xF4) == 0xC0 &&
            (uint32_t)png_get_uint_16(at + 5) * png_get_uint_16(at + 7) > MAX_PIXELS)
            return true;
    return false;
}

static void ignore(png_structp png G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static void require_libpng_agrees(const GString *file)
{
    g_auto(sk_image) ours = {0};
    g_autoptr(GString) exif = g_string_new(NULL);
    fuzz_require(sk_png_decode((uint8_t *)file->str, file->len, (sk_read_request){0}, &ours, exif, &(sk_error){0}));
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, ignore);
    png_infop info = png_create_info_struct(png);
    FILE *stream = fmemopen(file->str, file->len, "rb");
    png_init_io(png, stream);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_STRIP_16, NULL); /* aborts if it refuses */
    const size_t row_bytes = png_get_rowbytes(png, info);
    fuzz_require(row_bytes * png_get_image_height(png, info) == sk_image_bytes(&ours));
    for (int y = 0; y < ours.height; y++)
        fuzz_require(!memcmp(png_get_rows(png, info)[y], sk_image_at(&ours, 0, y), row_bytes));
    png_destroy_read_struct(&png, &info, NULL);
    fclose(stream);
}

static void require_same(const sk_image *a, const sk_image *b, sk_box box)
{
    fuzz_require(a->width == b->width && a->height == b->height && a->channels == b->channels);
    for (int y = box.y; y < box.y + box.height; y++)
        fuzz_require(!memcmp(sk_image_at(a, box.x, y), sk_image_at(b, box.x, y), box.width * a->channels));
}

static void require_box_agrees(const char *path, const sk_image *whole, GRand *random)
{
    sk_box box = {g_rand_int_range(random, 0, whole->width), g_rand_int_range(random, 0, whole->height)};
    box.width = 1 + g_rand_int_range(random, 0, whole->width - box.x);
    box.height = 1 + g_rand_int_range(random, 0, whole->height - box.y);
    g_auto(sk_image) part = {0};
    const sk_read_request reading = {.width = whole->width, .height = whole->height, .wanted = box};
    fuzz_require(sk_image_read_as(path, reading, &part, &(sk_error){0}));
    require_same(whole, &part, box);
}

/* Decoded small, the picture still has its upright size, and fills a square. */
static void require_reduction_fits(const char *path, const sk_image *whole, GRand *random)
{
    sk_error error;
    uint8_t pixels[4 * 4];
    const int size = g_rand_int_range(random, 1, 5);
    g_auto(sk_reduced) small = {0};
    fuzz_require(sk_image_read_for(path, (sk_read_request){.grey_suffices = true}, size, &small, &error));
    fuzz_require(small.whole.width == whole->width && small.whole.height == whole->height);
    const sk_box box = sk_fit_box(whole->width, whole->height, sk_image_box(whole), SK_CROP);
    fuzz_require(sk_resize_part(&small, box, &(sk_image){size, size, 1, pixels}, &error));
}

static void require_round_trip(const sk_image *image)
{
    sk_error error;
    g_auto(sk_image) again = {0};
    g_autoptr(GString) file = sk_png_encode(image, &error);
    fuzz_require(file && sk_image_read(fuzz_file("again", file->str, file->len), false, &again, &error));
    require_same(image, &again, sk_image_box(image));
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_autoptr(GString) file = size > ROWS_HEADER && !memcmp(bytes, "ROWS", 4)
                                  ? wrap_rows(bytes, size)
                                  : g_string_new_len((const char *)bytes, size);
    const bool is_png = g_str_has_prefix(file->str, "\x89PNG\r\n\x1A\n");
    if (is_too_large((uint8_t *)file->str, file->len, is_png))
        return sk_bad_input(error, "too large to try");
    if (is_png)
        mend_crcs(file);
    const char *path = fuzz_file("input", file->str, file->len);
    g_auto(sk_image) image = {0}, other = {0};
    if (!sk_image_read(path, false, &image, error))
        return false;
    g_autoptr(GRand) random = g_rand_new_with_seed(g_string_hash(file));
    if (is_png)
        require_libpng_agrees(file);
    else
        require_box_agrees(path, &image, random);
    require_reduction_fits(path, &image, random);
    require_round_trip(&image);
    /* As labels, a palette is read in another way, and 16 bits are refused. */
    return !is_png || image.channels != 3 ||
           sk_image_read_as(path, (sk_read_request){.as_labels = true}, &other, error);
}
