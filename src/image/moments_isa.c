#include "image/moments.h"

#include <math.h>
#include <stdlib.h>

enum { BLOCK = 4096 }; /* stays in the first cache, and its squares sum within 32 bits */

static sk_moments measure(const sk_image *image)
{
    const size_t pixels = (size_t)image->width * (size_t)image->height;
    uint64_t total = 0, total_squares = 0;
    uint8_t lumas[BLOCK], zeros[BLOCK] = {0};
    int16_t shorts[BLOCK];
    for (size_t start = 0; start < pixels; start += BLOCK) {
        const int count = (int)MIN(BLOCK, pixels - start);
        const uint8_t *values = image->pixels + start * (size_t)image->channels;
        if (image->channels == 3) {
            for (int i = 0; i < count; i++)
                lumas[i] = sk_luma(values + 3 * i);
            values = lumas;
        }
        /* Written as a distance from zero and a product of shorts, which x86 sums in one instruction each. */
        int32_t sum = 0, squares = 0;
        for (int i = 0; i < count; i++) {
            shorts[i] = values[i];
            sum += abs(values[i] - zeros[i]);
        }
        for (int i = 0; i < count; i++)
            squares += shorts[i] * shorts[i];
        total += (uint64_t)sum;
        total_squares += (uint64_t)squares;
    }
    double mean = (double)total / (double)pixels;
    return (sk_moments){mean, sqrt(fmax((double)total_squares / (double)pixels - mean * mean, 0))};
}

const sk_moment_kernels SK_ISA_NAME(sk_measuring) = {measure};
