/* Winograd's three transforms. Every loop over a scheme's table unrolls, so its entries become constants. */
#include "backends/cpu/finish.h"
#include "backends/cpu/schemes.h"

/* With a sanitizer's check on every access, the unrolled code would take minutes to compile. */
#ifdef __SANITIZE_ADDRESS__
#undef SK_UNROLL
#define SK_UNROLL _Pragma("GCC unroll 1")
#endif

/* For the loops that do the same to each row or column. */
#define REPEAT _Pragma("GCC unroll 1")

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
SK_INLINE void transform_columns(direction way, const float (*matrix)[SK_MAX_POINTS], int to, const float *const *tile,
                                 int rows, int columns, size_t channel, line *lines)
{
    REPEAT
    for (int x = 0; x < columns; x++) {
        line column;
        SK_UNROLL
        for (int y = 0; y < rows; y++)
            column[y] = load_and_fetch(tile[y * columns + x] + channel);
        SK_UNROLL
        for (int y = 0; y < to; y++)
            lines[y][x] = combine(way, matrix[y], column, rows);
    }
}

SK_INLINE void to_points(const sk_scheme *down, const sk_scheme *across, const float *const *pixels,
                         float *const *points, size_t pitch)
{
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(EVALUATE, down->input, down->points, pixels, down->inputs, across->inputs, channel, lines);
        REPEAT
        for (int y = 0; y < down->points; y++) {
            SK_UNROLL
            for (int x = 0; x < across->points; x++)
                store_and_fetch(points[y * across->points + x] + channel,
                                evaluate(across->input[x], lines[y], across->inputs));
        }
    }
}

SK_INLINE void to_pixels(const sk_scheme *down, const sk_scheme *across, float *const *points, float *const *pixels,
                         const float *const *addends, size_t pitch, const sk_finish *finish)
{
    int n = across->outputs;
    for (size_t channel = 0; channel < pitch; channel += SK_LANES) {
        line lines[SK_MAX_POINTS];
        transform_columns(INTERPOLATE, down->output, down->outputs, (const float *const *)points, down->points,
                          across->points, channel, lines);
        sk_vector_finish tail = sk_finish_at(finish, channel);
        REPEAT
        for (int y = 0; y < down->outputs; y++) {
            SK_UNROLL
            for (int x = 0; x < n; x++) {
                sk_vec value = interpolate(across->output[x], lines[y], across->points);
                store_and_fetch(pixels[y * n + x] + channel,
                                sk_finished(value, tail, addends ? addends[y * n + x] : NULL, channel));
            }
        }
    }
}

SK_INLINE void to_filters(const sk_scheme *down, const sk_scheme *across, const float *taps, size_t channels,
                          size_t width, float *matrices, size_t matrix_size)
{
    int count = down->kernel * across->kernel, n = across->filters;
    const float *tile[SK_MAX_POINTS * SK_MAX_POINTS];
    for (size_t tap = 0; tap < G_N_ELEMENTS(tile); tap++)
        tile[tap] = taps + tap % (size_t)count * width;
    for (size_t channel = 0; channel < channels; channel++) {
        for (size_t column = 0; column < width; column += SK_LANES) {
            line lines[SK_MAX_POINTS];
            transform_columns(EVALUATE, down->filter, down->filters, tile, down->kernel, across->kernel,
                              channel * count * width + column, lines);
            REPEAT
            for (int y = 0; y < down->filters; y++) {
                SK_UNROLL
                for (int x = 0; x < n; x++)
                    store_and_fetch(matrices + (y * n + x) * matrix_size + channel * width + column,
                                    evaluate(across->filter[x], lines[y], across->kernel));
            }
        }
    }
}

/* Every pair of schemes, down and across, that a tile may have. */
/* clang-format off */
#define TILES(X) \
    X(F4_3, F4_3) X(F7_3, F7_3) X(F4_3_STRIDE_2, F4_3_STRIDE_2) \
    X(F4_5, F4_5) X(F5_5, F5_5) X(F8_5_TRANSPOSED, F8_5_TRANSPOSED) X(F3_7, F3_7) \
    X(F1_1, F4_3) X(F4_3, F1_1) X(F1_1, F3_7) X(F3_7, F1_1)
/* clang-format on */

#define DEFINE_KERNELS(down, across)                                                                                   \
    static void to_points_##down##across(const float *const *pixels, float *const *points, size_t pitch)               \
    {                                                                                                                  \
        to_points(&(down), &(across), pixels, points, pitch);                                                          \
    }                                                                                                                  \
    static void to_pixels_##down##across(float *const *points, float *const *pixels, const float *const *addends,      \
                                         size_t pitch, const sk_finish *finish)                                        \
    {                                                                                                                  \
        to_pixels(&(down), &(across), points, pixels, addends, pitch, finish);                                         \
    }                                                                                                                  \
    static void to_filters_##down##across(const float *taps, size_t channels, size_t width, float *matrices,           \
                                          size_t size)                                                                 \
    {                                                                                                                  \
        to_filters(&(down), &(across), taps, channels, width, matrices, size);                                         \
    }
#define LIST_KERNELS(down, across)                                                                                     \
    {&(down), &(across), to_points_##down##across, to_pixels_##down##across, to_filters_##down##across},

TILES(DEFINE_KERNELS)
static const sk_tile_kernels KERNELS[] = {TILES(LIST_KERNELS)};

const sk_winograd_kernels SK_ISA_NAME(sk_winograd) = {KERNELS, G_N_ELEMENTS(KERNELS)};
