/* Passes over a whole map: tails, pooling, transposing and the sums behind norms. */
#include "backends/cpu/finish.h"

static void finish_map(const float *input, const float *addend, float *output, sk_shape shape, const sk_finish *finish)
{
    const sk_finish own = *finish; /* no store can change a copy */
    size_t pitch = sk_pitch(shape.channels), size = sk_shape_pixels(shape) * pitch;
    for (size_t at = 0; at < size; at += pitch)
        for (size_t c = 0; c < pitch; c += SK_LANES)
            sk_store(output + at + c, sk_finished(sk_load(input + at + c), sk_finish_at(&own, c), addend, at + c));
}

SK_INLINE void pool_pixel(const float *corner, int height, int width, size_t row_size, size_t pitch, float *output)
{
    for (size_t c = 0; c < pitch; c += SK_LANES) {
        /* A maximum can lose a NaN, so a sum of value * 0 carries it along. */
        sk_vec largest = sk_splat(-INFINITY), invalid = sk_splat(0);
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) {
                sk_vec value = sk_load(corner + y * row_size + x * pitch + c);
                largest = sk_max(largest, value);
                invalid = sk_fma(value, sk_splat(0), invalid);
            }
        sk_store(output + c, largest + invalid);
    }
}

/* The part of a window that lies inside an axis. */
typedef struct {
    int first, count;
} span;

SK_INLINE span span_at(sk_window window, int position, int size)
{
    int origin = position * window.stride - window.padding;
    return (span){MAX(origin, 0), MIN(origin + window.kernel, size) - MAX(origin, 0)};
}

SK_INLINE void average_pixel(const float *corner, int height, int width, size_t row_size, size_t pitch, int divisor,
                             float *output)
{
    for (size_t c = 0; c < pitch; c += SK_LANES) {
        sk_vec sum = {0};
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++)
                sum += sk_load(corner + y * row_size + x * pitch + c);
        sk_store(output + c, sum / (float)divisor);
    }
}

/* Without a rule for averaging, it takes the maximum. */
SK_INLINE void pool(const float *input, sk_shape shape, sk_window window, const sk_padding_rule *rule, float *output)
{
    sk_shape pooled = sk_window_output(window, shape, shape.channels);
    size_t pitch = sk_pitch(shape.channels), row_size = shape.width * pitch;
    for (int y = 0; y < pooled.height; y++) {
        span down = span_at(window, y, shape.height);
        for (int x = 0; x < pooled.width; x++, output += pitch) {
            span across = span_at(window, x, shape.width);
            const float *corner = input + down.first * row_size + across.first * pitch;
            int side = down.count == across.count ? down.count : 0; /* the usual sides are unrolled */
            int divisor =
                rule && *rule == SK_PADDING_COUNTS ? window.kernel * window.kernel : down.count * across.count;
            if (rule && side == 3)
                average_pixel(corner, 3, 3, row_size, pitch, divisor, output);
            else if (rule)
                average_pixel(corner, down.count, across.count, row_size, pitch, divisor, output);
            else if (side == 3)
                pool_pixel(corner, 3, 3, row_size, pitch, output);
            else if (side == 2)
                pool_pixel(corner, 2, 2, row_size, pitch, output);
            else
                pool_pixel(corner, down.count, across.count, row_size, pitch, output);
        }
    }
}

static void max_pool(const float *input, sk_shape shape, sk_window window, float *output)
{
    pool(input, shape, window, NULL, output);
}

static void average_pool(const float *input, sk_shape shape, sk_window window, sk_padding_rule rule, float *output)
{
    pool(input, shape, window, &rule, output);
}

static void standardise(const float *input, const float *addend, float *output, sk_shape shape, float mean,
                        float inverse_sd, const sk_finish *finish)
{
    const sk_finish own = *finish;
    for (size_t at = 0, size = sk_shape_pixels(shape) * sk_pitch(shape.channels); at < size; at += SK_LANES)
        sk_store(output + at,
                 sk_finished((sk_load(input + at) - mean) * inverse_sd, sk_finish_at(&own, at), addend, at));
}

/* Interleaving the first half of the rows with the second, log2(lanes) times, transposes a square. */
SK_INLINE void transpose_square(const float *from, size_t from_step, float *to, size_t to_step)
{
    sk_vec rows[SK_LANES], mixed[SK_LANES];
    SK_UNROLL
    for (int i = 0; i < SK_LANES; i++)
        rows[i] = sk_load(from + i * from_step);
    SK_UNROLL
    for (int round = 0; round < __builtin_ctz(SK_LANES); round++) {
        SK_UNROLL
        for (int i = 0; i < SK_LANES / 2; i++)
            sk_interleave(rows[i], rows[i + SK_LANES / 2], &mixed[2 * i]);
        SK_UNROLL
        for (int i = 0; i < SK_LANES; i++)
            rows[i] = mixed[i];
    }
    SK_UNROLL
    for (int i = 0; i < SK_LANES; i++)
        sk_store(to + i * to_step, rows[i]);
}

static void transpose(const float *from, size_t from_step, size_t rows, size_t columns, float *to, size_t to_step)
{
    enum { STRIP = 16 * SK_LANES }; /* of columns: the lines being written stay in the cache */
    if (rows < SK_LANES || columns < SK_LANES) {
        for (size_t column = 0; column < columns; column++)
            for (size_t row = 0; row < rows; row++)
                to[column * to_step + row] = from[row * from_step + column];
        return;
    }
    for (size_t strip = 0; strip < columns; strip += STRIP)
        for (size_t row = 0; row < rows; row += SK_LANES)
            for (size_t column = strip; column < MIN(strip + STRIP, columns); column += SK_LANES) {
                /* The last squares overlap those before them. */
                size_t top = MIN(row, rows - SK_LANES), left = MIN(column, columns - SK_LANES);
                transpose_square(from + top * from_step + left, from_step, to + left * to_step + top, to_step);
            }
}

/* Sums are taken about the first pixel, and over short runs, so that neither a large mean nor a large map costs digits.
 */
static void moments(const float *input, sk_shape shape, double *means, double *variances)
{
    enum { RUN = 32 };
    size_t pitch = sk_pitch(shape.channels), pixels = sk_shape_pixels(shape);
    memset(means, 0, pitch * sizeof *means);
    memset(variances, 0, pitch * sizeof *variances);
    for (size_t first = 0; first < pixels; first += RUN)
        for (size_t c = 0; c < pitch; c += SK_LANES) {
            sk_vec origin = sk_load(input + c), sum = {0}, squares = {0};
            for (size_t pixel = first; pixel < MIN(first + RUN, pixels); pixel++) {
                sk_vec value = sk_load(input + pixel * pitch + c) - origin;
                sum += value;
                squares = sk_fma(value, value, squares);
            }
            for (int lane = 0; lane < SK_LANES; lane++)
                means[c + lane] += sum[lane];
            for (int lane = 0; lane < SK_LANES; lane++)
                variances[c + lane] += squares[lane];
        }
    for (size_t c = 0; c < pitch; c++) {
        double offset = means[c] / (double)pixels;
        variances[c] = variances[c] / (double)pixels - offset * offset;
        means[c] = input[c] + offset;
    }
}

const sk_map_kernels SK_ISA_NAME(sk_maps) = {finish_map, max_pool, average_pool, standardise, transpose, moments};
