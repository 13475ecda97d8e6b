#include "image/contrast_kernels.h"

#include "image/bundle.h"
#include "image/transpose.h"

enum { HALF_STRIP = SK_STRIP / 2 };

/* The first line of the bundle after the one that starts at `line`. Every instruction set pairs the same lines. */
static int next_bundle(int line)
{
    return line + SK_LANES + ((line + SK_LANES) % HALF_STRIP ? 0 : HALF_STRIP);
}

/* Repeats the lines' ends. The filters ignore an even grey, so the first pixel's is taken away: that leaves less
   rounding noise. */
static void analyse_bundle(const sk_edge_lines *lines, sk_point *bundle)
{
    sk_point *pixels = bundle + SK_FILTER_REACH;
    const sk_point first = *pixels;
    memset(bundle, 0, SK_FILTER_REACH * sizeof *bundle);
    for (int i = 0; i < lines->length; i++)
        pixels[i] = (sk_point){pixels[i].re - first.re, pixels[i].im - first.im};
    for (int i = lines->length; i < lines->convolver.length - SK_FILTER_REACH; i++)
        pixels[i] = pixels[lines->length - 1];
    lines->convolver.kernels->analyse(&lines->convolver, (float *)bundle);
}

static void analyse(sk_plane image, const sk_edge_lines *columns, const sk_edge_lines *rows)
{
    sk_point *bundle = (sk_point *)columns->spectra;
    for (int x = 0; x < columns->count; x = next_bundle(x), bundle += columns->convolver.length) {
        const float *at = image.origin + x;
        for (int y = 0; y < columns->length; y++, at += image.pitch)
            bundle[SK_FILTER_REACH + y] = (sk_point){sk_load(at), sk_load(at + HALF_STRIP)};
        analyse_bundle(columns, bundle);
    }
    bundle = (sk_point *)rows->spectra;
    for (int y = 0; y < rows->count; y = next_bundle(y), bundle += rows->convolver.length) {
        for (int x = 0; x < rows->length; x += SK_LANES)
            for (int half = 0; half < 2; half++) {
                sk_vec square[SK_LANES], *parts = (sk_vec *)(bundle + SK_FILTER_REACH + x) + half;
#pragma GCC unroll 16
                for (int i = 0; i < SK_LANES; i++)
                    square[i] = sk_load(image.origin + (y + half * HALF_STRIP + i) * image.pitch + x);
                sk_transpose(square);
#pragma GCC unroll 16
                for (int i = 0; i < SK_LANES; i++)
                    parts[2 * i] = square[i];
            }
        analyse_bundle(rows, bundle);
    }
}

/* Joins some rows' filtered values, which are every second of `parts`, to those of the columns. Gives the largest
   squared energies. */
static sk_vec add_rows(const sk_vec *parts, int width, int count, bool is_wanted, float *first_row, ptrdiff_t pitch)
{
    sk_vec most = {0}, xs;
    for (int lane = 0; lane < SK_LANES; lane++)
        xs[lane] = (float)lane;
    for (int x = 0; x < width; x += SK_LANES, xs += SK_LANES) {
        sk_vec square[SK_LANES], own_most = {0};
#pragma GCC unroll 16
        for (int i = 0; i < SK_LANES; i++)
            square[i] = parts[2 * (x + i)];
        sk_transpose(square);
#pragma GCC unroll 16
        for (int i = 0; i < SK_LANES; i++) {
            float *at = first_row + i * pitch + x;
            const sk_vec squared = sk_fma(square[i], square[i], sk_load(at) * sk_load(at));
            own_most = i < count ? sk_max(own_most, squared) : own_most;
            if (is_wanted)
                sk_store(at, sk_sqrt(squared));
        }
        most = sk_max(most, sk_select(xs < (float)width, own_most, most));
    }
    return most;
}

static float energy(const sk_edge_lines *columns, const sk_edge_lines *rows, sk_complex *const filters[2],
                    sk_box wanted, float *bundle, sk_plane plane)
{
    const sk_point *filtered = (const sk_point *)bundle + SK_FILTER_REACH;
    const float *spectrum = columns->spectra;
    for (int x = 0; x < columns->count; x = next_bundle(x), spectrum += columns->convolver.bundle_floats) {
        columns->convolver.kernels->filter(&columns->convolver, spectrum, filters[0], bundle);
        float *at = plane.origin + x;
        for (int y = 0, height = columns->length; y < height; y++, at += plane.pitch) {
            sk_store(at, filtered[y].re);
            sk_store(at + HALF_STRIP, filtered[y].im);
        }
    }
    sk_vec most = {0};
    spectrum = rows->spectra;
    for (int y = 0; y < rows->count; y = next_bundle(y), spectrum += rows->convolver.bundle_floats) {
        rows->convolver.kernels->filter(&rows->convolver, spectrum, filters[1], bundle);
        for (int top = y; top < MIN(y + SK_STRIP, rows->count); top += HALF_STRIP)
            most = sk_max(most, add_rows((const sk_vec *)filtered + (top > y), rows->length, rows->count - top,
                                         top + SK_LANES > wanted.y && top < wanted.y + wanted.height,
                                         plane.origin + top * plane.pitch, plane.pitch));
    }
    float peak = 0;
    for (int lane = 0; lane < SK_LANES; lane++)
        peak = MAX(peak, most[lane]);
    return sqrtf(peak);
}

enum { ROWS = 4 }; /* at a time, so that enough sums are in flight */

/* GCC would load a value again for each use, and a load that is not aligned costs double. */
#ifdef SK_INTRINSIC
#define KEEP_IN_REGISTER(value) __asm__("" : "+v"(value))
#else
#define KEEP_IN_REGISTER(value)
#endif

/* Means of the energy and of its square under the window along each row. */
SK_INLINE void window_along(const float *from, ptrdiff_t pitch, const sk_response *response, sk_vec (*to)[2])
{
    sk_vec sums[ROWS] = {0}, squares[ROWS] = {0};
    for (int t = 0; t < response->taps; t++)
#pragma GCC unroll 4
        for (int row = 0; row < ROWS; row++) {
            sk_vec value = sk_load(from + row * pitch + t);
            KEEP_IN_REGISTER(value);
            const sk_vec weighted = value * response->window[t];
            sums[row] += weighted;
            squares[row] = sk_fma(weighted, value, squares[row]);
        }
#pragma GCC unroll 4
    for (int row = 0; row < ROWS; row++) {
        to[row][0] = sums[row];
        to[row][1] = squares[row];
    }
}

SK_INLINE void respond_at(sk_vec mean, sk_vec mean_square, const float *energy_at, const sk_response *response,
                          float *map_at)
{
    /* On an even area the variance is rounding noise. A floor just above that noise keeps such areas silent. */
    sk_vec variance = sk_max(mean_square - mean * mean, mean_square * 1e-5F);
    sk_vec local = sk_load(energy_at) * mean;
    sk_vec value =
        local * (response->peak * response->unit) / (local + sk_sqrt(variance) * response->peak) - response->threshold;
    sk_store(map_at, sk_select(value > 1e-7F, value, sk_load(map_at)));
}

static void respond(sk_plane energy_plane, sk_box box, const sk_response *response, float *scratch, sk_plane map)
{
    const int before = (response->taps - 1) / 2;
    sk_vec(*along)[2] = (sk_vec(*)[2])scratch;
    for (int x = box.x; x < box.x + box.width; x += SK_LANES) {
        const float *corner = energy_plane.origin + box.y * energy_plane.pitch + x;
        for (int y = 0; y < box.height + response->taps + ROWS - 2; y += ROWS)
            window_along(corner + (y - before) * energy_plane.pitch - before, energy_plane.pitch, response, along + y);
        for (int y = 0; y < box.height; y += ROWS) {
            sk_vec sums[ROWS][2] = {0};
            for (int t = 0; t < response->taps; t++)
#pragma GCC unroll 8
                for (int i = 0; i < 2 * ROWS; i++)
                    sums[i / 2][i % 2] =
                        sk_fma(along[y + i / 2 + t][i % 2], sk_splat(response->window[t]), sums[i / 2][i % 2]);
#pragma GCC unroll 4
            for (int row = 0; row < ROWS; row++)
                respond_at(sums[row][0], sums[row][1], corner + (y + row) * energy_plane.pitch, response,
                           map.origin + (box.y + y + row) * map.pitch + x);
        }
    }
}

const sk_contrast_kernels SK_ISA_NAME(sk_contrasting) = {analyse, energy, respond};
