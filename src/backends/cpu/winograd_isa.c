/* Winograd's three transforms. Every loop over a scheme's table unrolls, so its entries become constants. */
#include "backends/cpu/finish.h"
#include "backends/cpu/schemes.h"

typedef sk_vec line[SK_MAX_POINTS];

SK_INLINE sk_vec combine(const float *factors, const sk_vec *values, int count)
{
    sk_vec sum = {0};
    bool empty = true;
    SK_UNROLL
    for (int i = count - 1; i >= 0; i--) {
        if (factors[i] == 0)
            continue;
        sk_vec factor = sk_splat(factors[i]);
        sum = empty ? factor * values[i] : factors[i] == 1 ? sum + values[i] : sk_fma(factor, values[i], sum);
        empty = false;
    }
    return sum;
}

/* The first half of a transform; the second combines the entries of each line. */
SK_INLINE void transform_columns(const float (*matrix)[SK_MAX_POINTS], int to, const float *const *square, int from,
                                 size_t channel, line *lines)
{
    SK_UNROLL
    for (int x = 0; x < from; x++) {
        line column;
        SK_UNROLL
        for (int y = 0; y < from; y++)
            column[y] = sk_load(square[y * from + x] + channel);
        SK_UNROLL
        for (int y = 0; y < to; y++)
            lines[y][x] = combine(matrix[y], column, from);
    }
}

SK_INLINE void to_points(const sk_scheme *scheme, const float *const *pixels, float *const *points, size_t pitch)
{
    int n = scheme->points;
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(scheme->input, n, pixels, n, channel, lines);
        SK_UNROLL
        for (int y = 0; y < n; y++) {
            SK_UNROLL
            for (int x = 0; x < n; x++)
                sk_store(points[y * n + x] + channel, combine(scheme->input[x], lines[y], n));
        }
    }
}

SK_INLINE void to_pixels(const sk_scheme *scheme, float *const *points, float *const *pixels,
                         const float *const *addends, size_t pitch, const sk_finish *finish)
{
    int n = scheme->outputs;
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(scheme->output, n, (const float *const *)points, scheme->points, channel, lines);
        sk_vector_finish tail = sk_finish_at(finish, channel);
        SK_UNROLL
        for (int y = 0; y < n; y++) {
            SK_UNROLL
            for (int x = 0; x < n; x++) {
                sk_vec sum = combine(scheme->output[x], lines[y], scheme->points);
                sk_store(pixels[y * n + x] + channel,
                         sk_finished(sum, tail, addends ? addends[y * n + x] : NULL, channel));
            }
        }
    }
}

SK_INLINE void to_filters(const sk_scheme *scheme, const float *taps, size_t channels, size_t width, float *matrices,
                          size_t matrix_size)
{
    int k = scheme->kernel, n = scheme->filters;
    for (size_t channel = 0; channel < channels; channel++) {
        const float *square[SK_MAX_POINTS * SK_MAX_POINTS] = {0};
        for (int tap = 0; tap < k * k; tap++)
            square[tap] = taps + (channel * k * k + tap) * width;
        for (size_t column = 0; column < width; column += SK_LANES) {
            line lines[SK_MAX_POINTS];
            transform_columns(scheme->filter, n, square, k, column, lines);
            SK_UNROLL
            for (int y = 0; y < n; y++) {
                SK_UNROLL
                for (int x = 0; x < n; x++)
                    sk_store(matrices + (y * n + x) * matrix_size + channel * width + column,
                             combine(scheme->filter[x], lines[y], k));
            }
        }
    }
}

#define DEFINE_KERNELS(id)                                                                                             \
    static void to_points_##id(const float *const *pixels, float *const *points, size_t pitch)                         \
    {                                                                                                                  \
        to_points(&SK_SCHEMES[id], pixels, points, pitch);                                                             \
    }                                                                                                                  \
    static void to_pixels_##id(float *const *points, float *const *pixels, const float *const *addends, size_t pitch,  \
                               const sk_finish *finish)                                                                \
    {                                                                                                                  \
        to_pixels(&SK_SCHEMES[id], points, pixels, addends, pitch, finish);                                            \
    }                                                                                                                  \
    static void to_filters_##id(const float *taps, size_t channels, size_t width, float *matrices, size_t size)        \
    {                                                                                                                  \
        to_filters(&SK_SCHEMES[id], taps, channels, width, matrices, size);                                            \
    }
#define KERNELS(id) [id] = {to_points_##id, to_pixels_##id, to_filters_##id}

DEFINE_KERNELS(SK_SCHEME_3X3)
DEFINE_KERNELS(SK_SCHEME_3X3_STRIDE_2)

const sk_winograd_kernels SK_ISA_NAME(sk_winograd) = {{KERNELS(SK_SCHEME_3X3), KERNELS(SK_SCHEME_3X3_STRIDE_2)}};
