#include "image/sweep_kernels.h"

#include "image/transpose.h"

static void sweep(const sk_sweep_block *blocks, const float *weights, sk_floats from, sk_floats to)
{
    const size_t from_pitch = sk_pitch(from.width), to_pitch = sk_pitch(to.width);
    for (int x = 0; x < from.width; x += SK_LANES)
        for (int y = 0; y < to.width; y += SK_LANES) {
            const sk_sweep_block block = blocks[y / SK_LANES];
            const float *input = from.values + (size_t)block.first * from_pitch + x, *weight = weights + block.weights;
            sk_vec sums[SK_LANES] = {{0}};
            for (int t = 0; t < block.count; t++, input += from_pitch, weight += SK_LANES) {
                const sk_vec value = sk_load(input);
#pragma GCC unroll 16
                for (int i = 0; i < SK_LANES; i++)
                    sums[i] = sk_fma(sk_splat(weight[i]), value, sums[i]);
            }
            sk_transpose(sums);
#pragma GCC unroll 16
            for (int i = 0; i < SK_LANES; i++)
                sk_store(to.values + (size_t)(x + i) * to_pitch + y, sums[i]);
        }
}

SK_INLINE void row_from_bytes(const uint8_t *restrict bytes, int width, float less, float *restrict row, const int step)
{
    for (int x = 0; x < width; x++)
        row[x] = (float)bytes[x * step] - less;
    memset(row + width, 0, (sk_pitch(width) - (size_t)width) * sizeof *row);
}

static void from_bytes(const sk_image *image, int channel, float less, sk_floats to)
{
    for (int y = 0; y < to.height; y++)
        if (image->channels == 1)
            row_from_bytes(sk_image_at(image, 0, y), to.width, less, sk_floats_row(to, y), 1);
        else
            row_from_bytes(sk_image_at(image, 0, y) + channel, to.width, less, sk_floats_row(to, y), 3);
}

SK_INLINE void row_to_bytes(const float *restrict row, int width, uint8_t *restrict bytes, const int step)
{
    for (int x = 0; x < width; x++)
        bytes[x * step] = (uint8_t)(int)(row[x] + 0.5F);
}

static void to_bytes(sk_floats from, const sk_image *image, int channel)
{
    for (int y = 0; y < from.height; y++)
        if (image->channels == 1)
            row_to_bytes(sk_floats_row(from, y), from.width, sk_image_at(image, 0, y), 1);
        else
            row_to_bytes(sk_floats_row(from, y), from.width, sk_image_at(image, 0, y) + channel, 3);
}

const sk_sweep_kernels SK_ISA_NAME(sk_sweeping) = {SK_LANES, sweep, from_bytes, to_bytes};
