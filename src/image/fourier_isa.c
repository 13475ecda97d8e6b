#include "image/fourier_kernels.h"

#include "image/bundle.h"
#include "image/transpose.h"

SK_INLINE void add_rows_by(const uint8_t *restrict upper, const uint8_t *restrict lower, int size, const int step,
                           float offset, sk_complex *restrict line)
{
    for (int x = 0; x < size; x++) {
        line[x].re += (float)upper[x * step] - offset;
        line[x].im += (float)lower[x * step] - offset;
    }
}

static void add_rows(const uint8_t *upper, const uint8_t *lower, int size, int step, float offset, sk_complex *line)
{
    if (step == 1)
        add_rows_by(upper, lower, size, 1, offset, line);
    else
        add_rows_by(upper, lower, size, 3, offset, line);
}

/* One column's values in two rows, or one line's values at a frequency and at its mirror. */
typedef float quad __attribute__((vector_size(16)));
typedef double halves __attribute__((vector_size(16)));

static void split(sk_lines block, int size, sk_lines columns, int y)
{
    for (int k = 0; k <= size / 2; k++)
        for (int pair = 0; pair < SK_BLOCK_PAIRS; pair++) {
            double at, mirror;
            memcpy(&at, sk_line(block, pair) + k, sizeof at);
            memcpy(&mirror, sk_line(block, pair) + (k ? size - k : 0), sizeof mirror);
            quad z = (quad)(halves){at, mirror};
            quad rows =
                (quad){z[0], z[1], z[1], z[2]} * 0.5F + (quad){z[2], z[3], z[3], z[0]} * (quad){.5F, -.5F, .5F, -.5F};
            memcpy(sk_line(columns, k) + y + 2 * pair, &rows, sizeof rows);
        }
}

static void join(sk_lines columns, int column_count, int y, int size, sk_lines block)
{
    for (int k = 0; k < column_count; k++)
        for (int pair = 0; pair < SK_BLOCK_PAIRS; pair++) {
            quad rows;
            memcpy(&rows, sk_line(columns, k) + y + 2 * pair, sizeof rows);
            halves z = (halves)((quad){rows[0], rows[1], rows[0], rows[2]} +
                                (quad){rows[3], rows[2], rows[3], rows[1]} * (quad){-1, 1, 1, -1});
            memcpy(sk_line(block, pair) + (k ? size - k : 0), &(double){z[1]}, sizeof(sk_complex));
            memcpy(sk_line(block, pair) + k, &(double){z[0]}, sizeof(sk_complex));
        }
}

static void turn(const sk_complex *restrict from, const int16_t *restrict angles, int size, float less, float scale,
                 sk_complex *restrict to)
{
    for (int i = 0; i < size; i++) {
        /* Taylor series of half the angle, good to 5e-7, then doubled: libm's sine does not vectorise. */
        float half = (float)angles[i] * (float)(G_PI / 65536), h2 = half * half;
        float sine =
            half *
            (1 + h2 * (-1.F / 6 + h2 * (1.F / 120 + h2 * (-1.F / 5040 + h2 * (1.F / 362880 - h2 * (1.F / 39916800))))));
        float cosine =
            1 + h2 * (-1.F / 2 + h2 * (1.F / 24 + h2 * (-1.F / 720 + h2 * (1.F / 40320 - h2 * (1.F / 3628800)))));
        float re = (cosine * cosine - sine * sine - less) * scale, im = 2 * sine * cosine * scale;
        /* The sign goes with a factor, since GCC would fuse a complex product even with contraction off. */
        to[i].re = from[i].re * re + from[i].im * (0 - im);
        to[i].im = from[i].re * im + from[i].im * re;
    }
}

static void widen_range(const sk_complex *line, int size, float range[2])
{
    const float *values = &line->re;
    sk_vec least = sk_splat(range[0]), most = sk_splat(range[1]);
    int i = 0;
    for (; i + SK_LANES <= 2 * size; i += SK_LANES) {
        least = sk_min(least, sk_load(values + i));
        most = sk_max(most, sk_load(values + i));
    }
    for (; i < 2 * size; i++) {
        least = sk_min(least, sk_splat(values[i]));
        most = sk_max(most, sk_splat(values[i]));
    }
    for (int lane = 0; lane < SK_LANES; lane++) {
        range[0] = MIN(range[0], least[lane]);
        range[1] = MAX(range[1], most[lane]);
    }
}

SK_INLINE void round_rows_by(const sk_complex *restrict line, int size, const int step, float gain, float offset,
                             uint8_t *restrict upper, uint8_t *restrict lower, int clipped[2])
{
    const int bias = 1024; /* makes the cast round down for every value near the range */
    int clipped_upper = 0, clipped_lower = 0;
    offset += (float)bias + 0.5F;
    for (int x = 0; x < size; x++) {
        int a = (int)(line[x].re * gain + offset) - bias, b = (int)(line[x].im * gain + offset) - bias;
        clipped_upper += (unsigned)a > 255;
        clipped_lower += (unsigned)b > 255;
        a = MAX(a, 0);
        b = MAX(b, 0);
        upper[x * step] = (uint8_t)MIN(a, 255);
        lower[x * step] = (uint8_t)MIN(b, 255);
    }
    clipped[0] = clipped_upper;
    clipped[1] = clipped_lower;
}

static void round_rows(const sk_complex *line, int size, int step, float gain, float offset, uint8_t *upper,
                       uint8_t *lower, int clipped[2])
{
    if (step == 1)
        round_rows_by(line, size, 1, gain, offset, upper, lower, clipped);
    else
        round_rows_by(line, size, 3, gain, offset, upper, lower, clipped);
}

enum { SQUARE_POINTS = SK_LANES / 2 }; /* a square of floats holds so many points of each line */

/* Spare lanes repeat the last line, and the last square overlaps the one before it. */
SK_INLINE void chirp_by(const sk_transform *self, sk_lines from, sk_lines to, int count, sk_point *bundle,
                        const bool backward)
{
    const int length = self->length;
    const sk_complex *chirp = self->chirp;
    sk_vec square[SK_LANES];
    for (int next = 0; next < length; next += SQUARE_POINTS) {
        const int at = MIN(next, length - SQUARE_POINTS);
#pragma GCC unroll 16
        for (int lane = 0; lane < SK_LANES; lane++)
            square[lane] = sk_load(&sk_line(from, MIN(lane, count - 1))[at].re);
        sk_transpose(square);
#pragma GCC unroll 8
        for (int i = 0; i < SQUARE_POINTS; i++)
            bundle[at + i] =
                sk_point_times(sk_point_swapped((sk_point){square[2 * i], square[2 * i + 1]}, backward), chirp[at + i]);
    }
    memset(bundle + length, 0, (size_t)(self->convolver.length - length) * sizeof *bundle);
    self->convolver.kernels->analyse(&self->convolver, (float *)bundle);
    self->convolver.kernels->filter(&self->convolver, (float *)bundle, self->filter, (float *)bundle);
    for (int next = 0; next < length; next += SQUARE_POINTS) {
        const int at = MIN(next, length - SQUARE_POINTS);
#pragma GCC unroll 8
        for (int i = 0; i < SQUARE_POINTS; i++) {
            const sk_point point = sk_point_swapped(sk_point_times(bundle[at + i], chirp[at + i]), backward);
            square[2 * i] = point.re;
            square[2 * i + 1] = point.im;
        }
        sk_transpose(square);
#pragma GCC unroll 16
        for (int lane = 0; lane < SK_LANES; lane++)
            sk_store(&sk_line(to, MIN(lane, count - 1))[at].re, square[lane]);
    }
}

static void by_chirp(const sk_transform *self, sk_direction direction, sk_lines from, sk_lines to, int count,
                     sk_complex *scratch)
{
    if (direction == SK_FORWARD)
        chirp_by(self, from, to, count, (sk_point *)scratch, false);
    else
        chirp_by(self, from, to, count, (sk_point *)scratch, true);
}

const sk_fourier_kernels SK_ISA_NAME(sk_fourier_passes) = {add_rows,    split,      join,    turn,
                                                           widen_range, round_rows, by_chirp};
