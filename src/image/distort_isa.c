#include "image/distort_kernels.h"

#include "base/simd.h"

SK_INLINE size_t mix_by(uint8_t *restrict bytes, const int step, const float *restrict row, int width, sk_mix by)
{
    int clipped = 0;
    for (int x = 0; x < width; x++) {
        /* The cast rounds down from -1 up. */
        int value = (int)(by.own * (float)bytes[x * step] + by.other * row[x] + (by.offset + 1.5F)) - 1;
        clipped += (unsigned)value > 255;
        value = MAX(value, 0);
        bytes[x * step] = (uint8_t)MIN(value, 255);
    }
    return (size_t)clipped;
}

static size_t mix(uint8_t *bytes, int step, const float *row, int width, sk_mix by)
{
    return step == 1 ? mix_by(bytes, 1, row, width, by) : mix_by(bytes, 3, row, width, by);
}

/* Whole numbers add up alike in any order, so this can be vectorised. */
SK_INLINE double excess_by(const uint8_t *bytes, const int step, const float *row, int width)
{
    int sum = 0;
    for (int x = 0; x < width; x++)
        sum += (int)(256 * ((float)bytes[x * step] - row[x]));
    return sum / 256.0;
}

static double excess(const uint8_t *bytes, int step, const float *row, int width)
{
    return step == 1 ? excess_by(bytes, 1, row, width) : excess_by(bytes, 3, row, width);
}

static void draw(sk_random *random, int width, int16_t *restrict scratch, float *restrict row)
{
    sk_random own = *random;
    for (int x = 0; x < width; x += 4)
        memcpy(scratch + x, &(uint64_t){sk_random_next(&own)}, sizeof(uint64_t));
    for (int x = 0; x < width; x++)
        row[x] = scratch[x];
    *random = own;
}

enum { TILE = 16 };
typedef uint8_t tile_row __attribute__((vector_size(TILE)));

#define INTERLEAVED(a, b, i)                                                                                           \
    (tile_row)                                                                                                         \
    {                                                                                                                  \
        (a)[i], (b)[i], (a)[(i) + 1], (b)[(i) + 1], (a)[(i) + 2], (b)[(i) + 2], (a)[(i) + 3], (b)[(i) + 3],            \
            (a)[(i) + 4], (b)[(i) + 4], (a)[(i) + 5], (b)[(i) + 5], (a)[(i) + 6], (b)[(i) + 6], (a)[(i) + 7],          \
            (b)[(i) + 7]                                                                                               \
    }

SK_INLINE void transpose_tile(const uint8_t *from, ptrdiff_t from_pitch, uint8_t *to, ptrdiff_t to_pitch)
{
    tile_row rows[TILE], mixed[TILE];
#pragma GCC unroll 16
    for (int i = 0; i < TILE; i++)
        memcpy(&rows[i], from + i * from_pitch, TILE);
#pragma GCC unroll 4
    for (int round = 1; round < TILE; round *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < TILE / 2; i++) {
            const tile_row a = rows[i], b = rows[i + TILE / 2];
            mixed[2 * i] = INTERLEAVED(a, b, 0);
            mixed[2 * i + 1] = INTERLEAVED(a, b, 8);
        }
#pragma GCC unroll 16
        for (int i = 0; i < TILE; i++)
            rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < TILE; i++)
        memcpy(to + i * to_pitch, &rows[i], TILE);
}

SK_INLINE void reverse(const uint8_t *restrict from, ptrdiff_t count, const int step, uint8_t *restrict to)
{
    for (ptrdiff_t i = 0; i < count; i++)
        for (int channel = 0; channel < step; channel++)
            to[i * step + channel] = from[(count - 1 - i) * step + channel];
}

/* A quarter turn is a transposition that reads or writes its rows from the bottom up. */
static void turn(const sk_image *image, int quarters, uint8_t *to)
{
    const ptrdiff_t size = image->width, step = image->channels, pitch = size * step;
    if (quarters == 2) {
        if (step == 1)
            reverse(image->pixels, size * size, 1, to);
        else
            reverse(image->pixels, size * size, 3, to);
        return;
    }
    const ptrdiff_t from_pitch = quarters == 1 ? pitch : -pitch, to_pitch = -from_pitch;
    const uint8_t *from = image->pixels + (quarters == 1 ? 0 : (size - 1) * pitch);
    to += quarters == 1 ? (size - 1) * pitch : 0;
    if (step == 1 && size >= TILE) {
        for (ptrdiff_t left = 0; left < size; left += TILE)
            for (ptrdiff_t top = 0; top < size; top += TILE) {
                const ptrdiff_t x = MIN(left, size - TILE), y = MIN(top, size - TILE);
                transpose_tile(from + y * from_pitch + x, from_pitch, to + x * to_pitch + y, to_pitch);
            }
        return;
    }
    for (ptrdiff_t x = 0; x < size; x++)
        for (ptrdiff_t y = 0; y < size; y++)
            if (step == 1)
                to[x * to_pitch + y] = from[y * from_pitch + x];
            else
                memcpy(to + x * to_pitch + 3 * y, from + y * from_pitch + 3 * x, 3);
}

const sk_distort_kernels SK_ISA_NAME(sk_distorting) = {mix, excess, draw, turn};
