#include <stdlib.h>

#include "image/png_write_kernels.h"

static void paeth(const uint8_t *restrict row, const uint8_t *restrict above, size_t size, size_t channels,
                  uint8_t *restrict filtered)
{
    for (size_t i = 0; i < channels; i++)
        filtered[i] = row[i] - above[i];
    /* 16-bit values and no branches, so that the compiler fills its vectors. */
    for (size_t i = channels; i < size; i++) {
        int16_t left = row[i - channels], up = above[i], corner = above[i - channels];
        int16_t down = up - corner, across = left - corner, both = down + across;
        int16_t off_left = abs(down), off_up = abs(across), off_corner = abs(both);
        int16_t other = off_up <= off_corner ? up : corner;
        filtered[i] = row[i] - (off_left <= MIN(off_up, off_corner) ? left : other);
    }
}

const sk_png_write_kernels SK_ISA_NAME(sk_png_writing) = {paeth};
