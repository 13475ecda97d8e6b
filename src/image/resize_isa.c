#include "image/resize_kernels.h"

#include "base/simd.h"

enum { HALF = 1 << (SK_TAP_BITS - 1) };

/* A band of rows is turned on its side, so that each lane of a vector works on one row. Bytes cross four at a time. */
static void gather_band(const uint8_t *const rows[SK_LANES], int bytes, sk_ivec *columns)
{
    int x = 0;
    for (; x + 4 <= bytes; x += 4) {
        sk_ivec four;
#pragma GCC unroll 16
        for (int lane = 0; lane < SK_LANES; lane++) {
            int32_t word;
            memcpy(&word, rows[lane] + x, 4);
            four[lane] = word;
        }
        for (int i = 0; i < 4; i++)
            columns[x + i] = four >> 8 * i & 0xFF;
    }
    for (; x < bytes; x++)
        for (int lane = 0; lane < SK_LANES; lane++)
            columns[x][lane] = rows[lane][x];
}

static void scatter_band(const sk_ivec *columns, int bytes, uint8_t *const rows[SK_LANES])
{
    typedef uint32_t words __attribute__((vector_size(sizeof(sk_ivec))));
    int x = 0;
    for (; x + 4 <= bytes; x += 4) {
        words four = {0};
        for (int i = 0; i < 4; i++)
            four |= (words)columns[x + i] << 8 * i;
#pragma GCC unroll 16
        for (int lane = 0; lane < SK_LANES; lane++)
            memcpy(rows[lane] + x, &(uint32_t){four[lane]}, 4);
    }
    for (; x < bytes; x++)
        for (int lane = 0; lane < SK_LANES; lane++)
            rows[lane][x] = (uint8_t)columns[x][lane];
}

static void across(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch)
{
    const int channels = from->channels, length = taps->length;
    sk_ivec *inputs = scratch, *outputs = inputs + from->width * channels;
    for (int top = 0; top < from->height; top += SK_LANES) {
        const uint8_t *from_rows[SK_LANES];
        uint8_t *to_rows[SK_LANES];
        for (int lane = 0; lane < SK_LANES; lane++) {
            int y = MIN(top + lane, from->height - 1); /* spare lanes repeat the last row */
            from_rows[lane] = sk_image_at(from, 0, y);
            to_rows[lane] = sk_image_at(to, 0, y);
        }
        gather_band(from_rows, from->width * channels, inputs);
        for (int channel = 0; channel < channels; channel++)
            for (int x = 0; x < to->width; x++) {
                const sk_ivec *input = inputs + taps->first[x] * channels + channel;
                const int32_t *weights = taps->fixed_weights + x * length;
                sk_ivec sum = (sk_ivec){0} + HALF;
                for (int t = 0; t < length; t++)
                    sum += input[t * channels] * weights[t];
                sum >>= SK_TAP_BITS;
                outputs[x * channels + channel] = (sum | (sum > 255)) & 0xFF;
            }
        scatter_band(outputs, to->width * channels, to_rows);
    }
}

static void down(const sk_taps *taps, const sk_image *from, const sk_image *to, void *scratch)
{
    const int bytes = to->width * to->channels;
    int32_t *restrict sums = scratch;
    for (int y = 0; y < to->height; y++) {
        for (int x = 0; x < bytes; x++)
            sums[x] = HALF;
        for (int t = 0; t < taps->length; t++) {
            const uint8_t *restrict row = sk_image_at(from, 0, taps->first[y] + t);
            int32_t weight = taps->fixed_weights[y * taps->length + t];
            for (int x = 0; weight && x < bytes; x++)
                sums[x] += row[x] * weight;
        }
        uint8_t *restrict row = sk_image_at(to, 0, y);
        for (int x = 0; x < bytes; x++)
            row[x] = (uint8_t)MIN(sums[x] >> SK_TAP_BITS, 255);
    }
}

const sk_resize_kernels SK_ISA_NAME(sk_resizing) = {across, down};
