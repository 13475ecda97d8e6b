/* Passes over a whole map: tails, pooling and the sums behind norms. */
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

static void max_pool(const float *input, sk_shape shape, sk_window window, float *output)
{
    sk_shape pooled = sk_window_output(window, shape, shape.channels);
    size_t pitch = sk_pitch(shape.channels), row_size = shape.width * pitch;
    for (int y = 0; y < pooled.height; y++) {
        int top = y * window.stride - window.padding, height = MIN(top + window.kernel, shape.height) - MAX(top, 0);
        for (int x = 0; x < pooled.width; x++, output += pitch) {
            int left = x * window.stride - window.padding,
                width = MIN(left + window.kernel, shape.width) - MAX(left, 0);
            const float *corner = input + MAX(top, 0) * row_size + MAX(left, 0) * pitch;
            if (height == 3 && width == 3) /* the usual case, unrolled */
                pool_pixel(corner, 3, 3, row_size, pitch, output);
            else
                pool_pixel(corner, height, width, row_size, pitch, output);
        }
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

const sk_map_kernels SK_ISA_NAME(sk_maps) = {finish_map, max_pool, moments};
