/* Winograd's three transforms. Every loop over a scheme's table unrolls, so its entries become constants. */
#include "backends/cpu/finish.h"
#include "backends/cpu/schemes.h"

/* With a sanitizer's check on every access, the unrolled code would take minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#undef SK_UNROLL
#define SK_UNROLL _Pragma("GCC unroll 1")
#endif

typedef sk_vec line[SK_MAX_POINTS];

/* A tile walks along more arrays at once than the processor will follow by itself. */
SK_INLINE sk_vec load_and_fetch(const float *from)
{
    __builtin_prefetch(from + SK_WIDEST_VECTOR);
    return sk_load(from);
}

SK_INLINE void store_and_fetch(float *to, sk_vec value)
{
    __builtin_prefetch(to + SK_WIDEST_VECTOR);
    sk_store(to, value);
}

/* A sum whose first term needs no addition, and whose zeros and ones need no multiplication. */
typedef struct {
    sk_vec value;
    bool started;
} sum;

SK_INLINE void add_term(sum *to, float factor, sk_vec value)
{
    if (factor == 0)
        return;
    sk_vec factors = sk_splat(factor);
    to->value = !to->started ? factors * value : factor == 1 ? to->value + value : sk_fma(factors, value, to->value);
    to->started = true;
}

/* The rows for the points p and -p differ only in the sign of every other entry. Written this way, they have the same
   two partial sums, which the compiler computes once. */
SK_INLINE sk_vec evaluate(const float *factors, const sk_vec *values, int count)
{
    sum parts[2] = {0};
    float signs[2] = {1, 1};
    SK_UNROLL
    for (int i = count - 1; i >= 0; i--) {
        if (!parts[i % 2].started && factors[i] < 0)
            signs[i % 2] = -1;
        add_term(&parts[i % 2], signs[i % 2] * factors[i], values[i]);
    }
    if (!parts[0].started || !parts[1].started)
        return parts[0].started ? signs[0] * parts[0].value : signs[1] * parts[1].value;
    return signs[0] * parts[0].value + signs[1] * parts[1].value;
}

/* Here p and -p are adjacent columns, so all rows share their sum and their difference. */
SK_INLINE sk_vec interpolate(const float *factors, const sk_vec *values, int count)
{
    sum total = {0};
    bool taken = false;
    SK_UNROLL
    for (int i = 0; i < count; i++) {
        bool pair = !taken && i + 1 < count && factors[i] != 0 && fabsf(factors[i]) == fabsf(factors[i + 1]);
        if (pair)
            add_term(&total, factors[i], values[i] + factors[i + 1] / factors[i] * values[i + 1]);
        else if (!taken)
            add_term(&total, factors[i], values[i]);
        taken = pair;
    }
    return total.value;
}

typedef enum { EVALUATE, INTERPOLATE } direction;

SK_INLINE sk_vec combine(direction way, const float *factors, const sk_vec *values, int count)
{
    return way == EVALUATE ? evaluate(factors, values, count) : interpolate(factors, values, count);
}

/* The first half of a transform; the second combines the entries of each line. */
SK_INLINE void transform_columns(direction way, const float (*matrix)[SK_MAX_POINTS], int to,
                                 const float *const *square, int from, size_t channel, line *lines)
{
    SK_UNROLL
    for (int x = 0; x < from; x++) {
        line column;
        SK_UNROLL
        for (int y = 0; y < from; y++)
            column[y] = load_and_fetch(square[y * from + x] + channel);
        SK_UNROLL
        for (int y = 0; y < to; y++)
            lines[y][x] = combine(way, matrix[y], column, from);
    }
}

SK_INLINE void to_points(const sk_scheme *scheme, const float *const *pixels, float *const *points, size_t pitch)
{
    int n = scheme->points;
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(EVALUATE, scheme->input, n, pixels, n, channel, lines);
        SK_UNROLL
        for (int y = 0; y < n; y++) {
            SK_UNROLL
            for (int x = 0; x < n; x++)
                store_and_fetch(points[y * n + x] + channel, evaluate(scheme->input[x], lines[y], n));
        }
    }
}

SK_INLINE void to_pixels(const sk_scheme *scheme, float *const *points, float *const *pixels,
                         const float *const *addends, size_t pitch, const sk_finish *finish)
{
    int n = scheme->outputs;
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(INTERPOLATE, scheme->output, n, (const float *const *)points, scheme->points, channel, lines);
        sk_vector_finish tail = sk_finish_at(finish, channel);
        SK_UNROLL
        for (int y = 0; y < n; y++) {
            SK_UNROLL
            for (int x = 0; x < n; x++) {
                sk_vec value = interpolate(scheme->output[x], lines[y], scheme->points);
                store_and_fetch(pixels[y * n + x] + channel,
                                sk_finished(value, tail, addends ? addends[y * n + x] : NULL, channel));
            }
        }
    }
}

SK_INLINE void to_filters(const sk_scheme *scheme, const float *taps, size_t channels, size_t width, float *matrices,
                          size_t matrix_size)
{
    int k = scheme->kernel, n = scheme->filters;
    const float *square[SK_MAX_POINTS * SK_MAX_POINTS];
    for (size_t tap = 0; tap < G_N_ELEMENTS(square); tap++)
        square[tap] = taps + tap % (size_t)(k * k) * width;
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t column = 0; column < width; column += SK_LANES) {
            line lines[SK_MAX_POINTS];
            transform_columns(EVALUATE, scheme->filter, n, square, k, channel * k * k * width + column, lines);
            SK_UNROLL
            for (int y = 0; y < n; y++) {
                SK_UNROLL
                for (int x = 0; x < n; x++)
                    store_and_fetch(matrices + (y * n + x) * matrix_size + channel * width + column,
                                    evaluate(scheme->filter[x], lines[y], k));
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
#define KERNELS(id) [id] = {&SK_SCHEMES[id], to_points_##id, to_pixels_##id, to_filters_##id}

DEFINE_KERNELS(SK_SCHEME_F4)
DEFINE_KERNELS(SK_SCHEME_F7)
DEFINE_KERNELS(SK_SCHEME_F4_STRIDE_2)

const sk_winograd_kernels SK_ISA_NAME(sk_winograd) = {
    {KERNELS(SK_SCHEME_F4), KERNELS(SK_SCHEME_F7), KERNELS(SK_SCHEME_F4_STRIDE_2)}};
