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

const sk_distort_kernels SK_ISA_NAME(sk_distorting) = {mix, excess, draw};
