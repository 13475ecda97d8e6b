#include "image/png_rows.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <png.h>
#include <string.h>

enum { FIELD = 4, FRAME = 3 * FIELD }; /* a chunk is its length, its type, its data and a CRC */

/* False unless the chunks are sound, and are pixel data followed by the end. Text, which ImageMagick
   writes last, may come between. */
static bool join_data(const uint8_t *next, const uint8_t *end, GByteArray *data)
{
    bool in_data = true;
    while (end - next >= FRAME && png_get_uint_32(next) <= (size_t)(end - next) - FRAME) {
        const uint32_t length = png_get_uint_32(next);
        const uint8_t *type = next + FIELD;
        if (crc32_gzip_refl(0, type, FIELD + length) != png_get_uint_32(type + FIELD + length))
            return false;
        in_data &= !memcmp(type, "IDAT", FIELD);
        if (in_data)
            g_byte_array_append(data, type + FIELD, length);
        else if (memcmp(type, "tEXt", FIELD) != 0)
            return memcmp(type, "IEND", FIELD) == 0;
        next += FRAME + length;
    }
    return false;
}

bool sk_png_read_rows(const uint8_t *chunks, size_t size, const sk_image *image)
{
    const size_t row_bytes = (size_t)image->width * (size_t)image->channels,
                 total = (row_bytes + 1) * (size_t)image->height;
    g_autoptr(GByteArray) data = g_byte_array_new();
    g_autofree struct inflate_state *state = g_new(struct inflate_state, 1);
    g_autofree uint8_t *filtered = sk_alloc(total, 1, &(sk_error){0}), *zero_row = g_malloc0(row_bytes);
    if (!filtered || !join_data(chunks, chunks + size, data))
        return false;
    isal_inflate_init(state);
    state->crc_flag = ISAL_ZLIB;
    state->next_in = data->data;
    state->avail_in = data->len;
    state->next_out = filtered;
    state->avail_out = (uint32_t)total;
    return data->len && isal_inflate_stateless(state) == ISAL_DECOMP_OK && state->total_out == total &&
           SK_ISA_PICK(sk_png_rows)->unfilter(filtered, zero_row, image);
}
