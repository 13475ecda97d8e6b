#include "image/contrast_kernels.h"

#include "base/simd.h"

/* Vectors in flight per scale, and scales in flight. With few registers, a wide strip of a few scales loads least. */
enum { WIDE = SK_REGISTERS > 16 ? 2 : 4, TOGETHER = SK_REGISTERS > 16 ? SK_SCALE_COUNT : 3 };

static const int scales[SK_SCALE_COUNT] = SK_CONTRAST_SCALES;

/* The filters are symmetric, so the sum of the two pixels at each distance serves every scale that reaches so far. */
SK_INLINE void filter_scales(const float *centre, ptrdiff_t step, const float (*weights)[SK_SCALE_COUNT], int first,
                             int end, sk_vec to[SK_SCALE_COUNT][WIDE])
{
    sk_vec sums[SK_SCALE_COUNT][WIDE];
#pragma GCC unroll 8
    for (int s = first; s < end; s++)
#pragma GCC unroll 4
        for (int v = 0; v < WIDE; v++)
            sums[s][v] = sk_load(centre + v * SK_LANES) * weights[0][s];
    int distance = 1;
#pragma GCC unroll 8
    for (int reaching = end; reaching > first; reaching--)
#pragma GCC unroll 1
        for (; distance <= 3 * scales[reaching - 1]; distance++)
#pragma GCC unroll 4
            for (int v = 0; v < WIDE; v++) {
                const float *at = centre + v * SK_LANES;
                sk_vec pair = sk_load(at - distance * step) + sk_load(at + distance * step);
#pragma GCC unroll 8
                for (int s = first; s < reaching; s++)
                    sums[s][v] = sk_fma(pair, sk_splat(weights[distance][s]), sums[s][v]);
            }
#pragma GCC unroll 8
    for (int s = first; s < end; s++)
#pragma GCC unroll 4
        for (int v = 0; v < WIDE; v++)
            to[s][v] = sums[s][v];
}

/* Inlined twice into its caller, it would leave too few registers for the sums. */
static __attribute__((noinline)) void filter(const float *centre, ptrdiff_t step,
                                             const float (*weights)[SK_SCALE_COUNT], sk_vec sums[SK_SCALE_COUNT][WIDE])
{
#pragma GCC unroll 8
    for (int first = 0; first < SK_SCALE_COUNT; first += TOGETHER)
        filter_scales(centre, step, weights, first, MIN(first + TOGETHER, SK_SCALE_COUNT), sums);
}

static bool meets(sk_box box, int x, int y)
{
    return y >= box.y && y < box.y + box.height && x + WIDE * SK_LANES > box.x && x < box.x + box.width;
}

/* Going down one strip at a time keeps the rows that the vertical filter reads in the first cache. */
static void energy(sk_plane image, int width, int height, const float (*weights)[SK_SCALE_COUNT], const sk_box *wanted,
                   const sk_plane *energies, float *peaks)
{
    sk_vec most[SK_SCALE_COUNT] = {0};
    for (int x = 0; x < width; x += WIDE * SK_LANES) {
        float inside[WIDE * SK_LANES];
        for (int i = 0; i < WIDE * SK_LANES; i++)
            inside[i] = x + i < width;
        for (int y = 0; y < height; y++) {
            sk_vec along[SK_SCALE_COUNT][WIDE], down[SK_SCALE_COUNT][WIDE];
            filter(image.origin + y * image.pitch + x, 1, weights, along);
            filter(image.origin + y * image.pitch + x, image.pitch, weights, down);
#pragma GCC unroll 8
            for (int s = 0; s < SK_SCALE_COUNT; s++)
#pragma GCC unroll 4
                for (int v = 0; v < WIDE; v++) {
                    sk_vec squared =
                        sk_fma(along[s][v], along[s][v], down[s][v] * down[s][v]) * sk_load(inside + v * SK_LANES);
                    most[s] = sk_max(most[s], squared);
                    if (meets(wanted[s], x, y))
                        sk_store(energies[s].origin + y * energies[s].pitch + x + v * SK_LANES, sk_sqrt(squared));
                }
        }
    }
    for (int s = 0; s < SK_SCALE_COUNT; s++) {
        peaks[s] = 0;
        for (int lane = 0; lane < SK_LANES; lane++)
            peaks[s] = MAX(peaks[s], sqrtf(most[s][lane]));
    }
}

enum { ROWS = 4 }; /* at a time, so that enough sums are in flight */

/* Means of the energy and of its square under the window along each row. */
SK_INLINE void window_along(const float *from, ptrdiff_t pitch, const sk_response *response, sk_vec (*to)[2])
{
    sk_vec sums[ROWS][2] = {0};
    for (int t = 0; t < response->taps; t++)
#pragma GCC unroll 4
        for (int row = 0; row < ROWS; row++) {
            sk_vec value = sk_load(from + row * pitch + t), weighted = value * response->window[t];
            sums[row][0] += weighted;
            sums[row][1] = sk_fma(weighted, value, sums[row][1]);
        }
    memcpy(to, sums, sizeof sums);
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

const sk_contrast_kernels SK_ISA_NAME(sk_contrasting) = {energy, respond};
