/* Writing PNG. libpng can compress only through zlib, which takes over three times as long as ISA-L. */
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include "image/codec.h"
#include "image/png_write_kernels.h"

enum { FILTER_PAETH = 4, OPENING_BYTES = 8 };

typedef struct {
    struct isal_zstream stream;
    uint8_t work[ISAL_DEF_LVL1_DEFAULT];
} compressor;

static void append_integer(GString *bytes, uint32_t value)
{
    uint32_t big_endian = GUINT32_TO_BE(value);
    g_string_append_len(bytes, (const char *)&big_endian, sizeof big_endian);
}

static void append_chunk(GString *png, const char *type, const void *content, size_t size)
{
    append_integer(png, (uint32_t)size);
    size_t start = png->len;
    g_string_append(png, type);
    g_string_append_len(png, content, (gssize)size);
    append_integer(png, crc32_gzip_refl(0, (const uint8_t *)png->str + start, png->len - start));
}

static GString *assemble(const sk_image *image, const uint8_t *compressed, size_t size)
{
    static const char colour_types[] = {0, 4, 2, 6}; /* by channel count */
    const char depth_colour_and_methods[] = {8, colour_types[image->channels - 1], 0, 0, 0};
    g_autoptr(GString) header = g_string_new(NULL);
    append_integer(header, (uint32_t)image->width);
    append_integer(header, (uint32_t)image->height);
    g_string_append_len(header, depth_colour_and_methods, sizeof depth_colour_and_methods);
    GString *png = g_string_new("\x89PNG\r\n\x1A\n");
    append_chunk(png, "IHDR", header->str, header->len);
    append_chunk(png, "IDAT", compressed, size);
    append_chunk(png, "IEND", "", 0);
    return png;
}

static void filter_rows(const sk_image *image, size_t row_bytes, uint8_t *filtered)
{
    const sk_png_write_kernels *kernels = SK_ISA_PICK(sk_png_writing);
    g_autofree uint8_t *zeros = g_malloc0(row_bytes);
    for (int y = 0; y < image->height; y++, filtered += 1 + row_bytes) {
        *filtered = FILTER_PAETH;
        kernels->paeth(sk_image_at(image, 0, y), y ? sk_image_at(image, 0, y - 1) : zeros, row_bytes,
                       (size_t)image->channels, filtered + 1);
    }
}

/* The size of the zlib stream, or 0 on failure. */
static size_t compress(uint8_t *bytes, size_t size, uint8_t *compressed, size_t room)
{
    g_autofree compressor *deflater = g_new(compressor, 1);
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->work;
    stream->level_buf_size = sizeof deflater->work;
    stream->gzip_flag = IGZIP_ZLIB;
    stream->next_in = bytes;
    stream->next_out = compressed;
    stream->avail_out = (uint32_t)room;
    /* When ISA-L's main x86 loop begins a stream, it hashes the stream's address in place of data, and the output
       varies from run to run. A few bytes that are flushed alone begin it without that loop. */
    stream->avail_in = (uint32_t)MIN(size, OPENING_BYTES);
    stream->flush = SYNC_FLUSH;
    if (isal_deflate(stream) != COMP_OK)
        return 0;
    stream->avail_in = (uint32_t)size - stream->total_in;
    stream->flush = NO_FLUSH;
    stream->end_of_stream = 1;
    return isal_deflate(stream) == COMP_OK && stream->internal_state.state == ZSTATE_END ? stream->total_out : 0;
}

GString *sk_png_encode(const sk_image *image, sk_error *error)
{
    size_t row_bytes = (size_t)image->width * (size_t)image->channels;
    size_t size = (1 + row_bytes) * (size_t)image->height;
    size_t room = size + size / 8 + 1000; /* noise grows a little */
    g_autofree uint8_t *filtered = sk_alloc(size + room, 1, error);
    if (!filtered)
        return NULL;
    filter_rows(image, row_bytes, filtered);
    size_t compressed_size = compress(filtered, size, filtered + size, room);
    if (!compressed_size) {
        sk_error_set(error, SK_FAILURE, "ISA-L could not compress a PNG of %d x %d", image->width, image->height);
        return NULL;
    }
    return assemble(image, filtered + size, compressed_size);
}
