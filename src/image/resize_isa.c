#include "image/resize_kernels.h"

#include "image/transpose.h"

enum { HALF = 1 << (SK_TAP_BITS - 1), CHUNK = 4 * SK_LANES }; /* a chunk of a row is one vector of bytes */

typedef uint32_t words __attribute__((vector_size(sizeof(sk_ivec))));

/* A band of rows is turned on its side, so that each lane of a vector works on one row. Bytes cross four at a time. */
static void gather_chunk(const uint8_t *const rows[SK_LANES], int x, int bytes, sk_ivec *columns)
{
    sk_vec square[SK_LANES];
    if (x + CHUNK <= bytes)
        for (int lane = 0; lane < SK_LANES; lane++)
            memcpy(&square[lane], rows[lane] + x, CHUNK);
    else
        for (int lane = 0; lane < SK_LANES; lane++)
            memcpy(memset(&square[lane], 0, CHUNK), rows[lane] + x, (size_t)(bytes - x));
    sk_transpose(square);
#pragma GCC unroll 64
    for (int i = 0; i < CHUNK; i++)
        columns[i] = (sk_ivec)((words)square[i / 4] >> 8 * (i % 4) & 0xFF);
}

static void scatter_chunk(const words *columns, int x, int bytes, uint8_t *const rows[SK_LANES])
{
    sk_vec square[SK_LANES];
    for (int i = 0; i < SK_LANES; i++)
        square[i] =
            (sk_vec)(columns[4 * i] | columns[4 * i + 1] << 8 | columns[4 * i + 2] << 16 | columns[4 * i + 3] << 24);
    sk_transpose(square);
    for (int lane = 0; lane < SK_LANES; lane++)
        if (x + CHUNK <= bytes)
            memcpy(rows[lane] + x, &square[lane], CHUNK);
        else
            memcpy(rows[lane] + x, &square[lane], (size_t)(bytes - x));
}

/* Columns are gathered into a ring as they are needed, which keeps them in the first cache. */
SK_INLINE void across_band(const sk_taps *taps, const uint8_t *const from[SK_LANES], int from_bytes,
                           uint8_t *const to[SK_LANES], sk_ivec *ring, const int channels)
{
    const int length = taps->length, wrap = sk_resize_ring(taps, channels) - 1, to_bytes = taps->outputs * channels;
    words outputs[CHUNK] = {0};
    for (int x = 0, gathered = 0; x < taps->outputs; x++) {
        const int first = taps->first[x] * channels;
        for (; gathered < first + length * channels; gathered += CHUNK)
            gather_chunk(from, gathered, from_bytes, ring + (gathered & wrap));
        sk_ivec sums[3] = {(sk_ivec){0} + HALF, (sk_ivec){0} + HALF, (sk_ivec){0} + HALF};
        for (int t = 0; t < length; t++)
            for (int c = 0; c < channels; c++)
                sums[c] += ring[(first + t * channels + c) & wrap] * taps->fixed_weights[x * length + t];
        for (int c = 0; c < channels; c++) {
            const int byte = x * channels + c;
            sums[c] >>= SK_TAP_BITS;
            outputs[byte % CHUNK] = (words)((sums[c] | (sums[c] > 255)) & 0xFF);
            if (byte % CHUNK == CHUNK - 1 || byte == to_bytes - 1)
                scatter_chunk(outputs, byte - byte % CHUNK, to_bytes, to);
        }
    }
}

/* Stimuli are largely plain background, which resizes to itself. */
static bool fill_if_plain(const sk_image *from, int first, int count, uint8_t *to, size_t to_bytes)
{
    const uint8_t *rows = sk_image_at(from, 0, first);
    bool plain = !memcmp(rows, rows + 1, (size_t)(sk_image_at(from, 0, first + count) - rows) - 1);
    if (plain)
        memset(to, *rows, to_bytes);
    return plain;
}

static void across(const sk_taps *taps, const sk_image *from, sk_box box, const sk_image *to, void *scratch)
{
    for (int top = 0; top < box.height; top += SK_LANES) {
        const int count = MIN(SK_LANES, box.height - top);
        const uint8_t *from_rows[SK_LANES];
        uint8_t *to_rows[SK_LANES];
        if (fill_if_plain(from, box.y + top, count, sk_image_at(to, 0, top), count * to->width * to->channels))
            continue;
        for (int lane = 0; lane < SK_LANES; lane++) { /* spare lanes repeat the last row */
            from_rows[lane] = sk_image_at(from, box.x, box.y + top + MIN(lane, count - 1));
            to_rows[lane] = sk_image_at(to, 0, top + MIN(lane, count - 1));
        }
        if (from->channels == 1)
            across_band(taps, from_rows, box.width, to_rows, scratch, 1);
        else
            across_band(taps, from_rows, 3 * box.width, to_rows, scratch, 3);
    }
}

SK_INLINE void add_pair(const uint8_t *restrict upper, const uint8_t *restrict lower, const int32_t weights[2],
                        int bytes, int32_t *restrict sums, uint8_t *restrict row, const bool is_first,
                        const bool is_last)
{
    for (int x = 0; x < bytes; x++) {
        int32_t sum = (is_first ? HALF : sums[x]) + upper[x] * weights[0] + lower[x] * weights[1];
        if (is_last)
            row[x] = (uint8_t)MIN(sum >> SK_TAP_BITS, 255);
        else
            sums[x] = sum;
    }
}

/* Two rows at a time, since an enlargement then needs no sums in memory. */
static void down(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch)
{
    const int bytes = to->width * to->channels, length = taps->length;
    for (int y = 0; y < to->height; y++) {
        uint8_t *row = sk_image_at(to, 0, y);
        if (fill_if_plain(from, taps->first[y], length, row, (size_t)bytes))
            continue;
        for (int t = 0; t < length; t += 2) {
            const bool has_pair = t + 1 < length;
            const uint8_t *upper = sk_image_at(from, 0, taps->first[y] + t), *lower = upper + has_pair * bytes;
            const int32_t *own = taps->fixed_weights + y * length + t, weights[2] = {own[0], has_pair ? own[1] : 0};
            if (length <= 2)
                add_pair(upper, lower, weights, bytes, scratch, row, true, true);
            else if (t == 0)
                add_pair(upper, lower, weights, bytes, scratch, row, true, false);
            else if (t + 2 < length)
                add_pair(upper, lower, weights, bytes, scratch, row, false, false);
            else
                add_pair(upper, lower, weights, bytes, scratch, row, false, true);
        }
    }
}

const sk_resize_kernels SK_ISA_NAME(sk_resizing) = {across, down};
