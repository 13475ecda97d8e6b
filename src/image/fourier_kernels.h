/* The passes between the transforms of lines. Two real rows travel as one complex line, the second as its imaginary
 * part. */
#ifndef SK_IMAGE_FOURIER_KERNELS_H
#define SK_IMAGE_FOURIER_KERNELS_H

#include <stdint.h>

#include "image/transform.h"

enum { SK_BLOCK_PAIRS = 4, SK_BLOCK_ROWS = 2 * SK_BLOCK_PAIRS }; /* a block's rows fill one cache line of a column */
enum { SK_SHORTEST_CHIRP = 16 };                                 /* a line fills a vector */

/* An odd number of cache lines, so that walking across columns uses the whole cache. It has room for one more. */
static inline int sk_fourier_pitch(int size)
{
    return ((size / SK_BLOCK_ROWS + 1) | 1) * SK_BLOCK_ROWS;
}

typedef struct {
    /* line += (row - offset), for two rows whose pixels lie `step` bytes apart */
    void (*add_rows)(const uint8_t *upper, const uint8_t *lower, int size, int step, float offset, sk_complex *line);
    /* From the transforms of a block's lines to those of its rows, which go in the columns from row `y`; and back. */
    void (*split)(sk_lines block, int size, sk_lines columns, int y);
    void (*join)(sk_lines columns, int column_count, int y, int size, sk_lines block);
    /* to = scale x from x (exp(i pi angle / 32768) - less) */
    void (*turn)(const sk_complex *from, const int16_t *angles, int size, float less, float scale, sk_complex *to);
    void (*widen_range)(const sk_complex *line, int size, float range[2]);
    /* rows = gain x line + offset, rounded. Counts the values clipped in each. */
    void (*round_rows)(const sk_complex *line, int size, int step, float gain, float offset, uint8_t *upper,
                       uint8_t *lower, int clipped[2]);
    /* Transforms one batch, or `count` lines if that is fewer. */
    void (*by_chirp)(const sk_transform *transform, sk_direction direction, sk_lines from, sk_lines to, int count,
                     sk_complex *scratch);
} sk_fourier_kernels;

SK_ISA_DECLARE(sk_fourier_kernels, sk_fourier_passes);

#endif
