#include "image/shine.h"

#include <math.h>
#include <string.h>

#include "image/shine_kernels.h"

sk_moments sk_sample_moments(const sk_image *grey)
{
    const double count = (double)sk_image_bytes(grey);
    const sk_moments moments = sk_image_moments(grey);
    return (sk_moments){moments.mean, count > 1 ? moments.sd * sqrt(count / (count - 1)) : 0};
}

size_t sk_match_moments(const sk_image *grey, sk_moments target)
{
    const sk_moments own = sk_sample_moments(grey);
    uint32_t table[SK_GREYS]; /* the new grey, and above it whether that was clipped */
    for (int level = 0; level < SK_GREYS; level++) {
        const double value = round(target.mean + (own.sd > 0 ? (level - own.mean) / own.sd * target.sd : 0));
        table[level] = (uint32_t)CLAMP(value, 0, 255) | (uint32_t)(value < 0 || value > 255) << 8;
    }
    size_t clipped = 0;
#pragma GCC unroll 8
    for (uint8_t *pixel = grey->pixels, *end = pixel + sk_image_bytes(grey); pixel < end; pixel++) {
        const uint32_t entry = table[*pixel];
        clipped += entry >> 8;
        *pixel = (uint8_t)entry;
    }
    return clipped;
}

void sk_add_histogram(const sk_image *grey, uint64_t counts[SK_GREYS])
{
    uint32_t tallies[4][SK_GREYS] = {{0}}; /* neighbours are alike, and would wait on each other's sums */
    const uint8_t *pixels = grey->pixels;
#pragma GCC unroll 4
    for (size_t i = 0, count = sk_image_bytes(grey); i < count; i++)
        tallies[i % 4][pixels[i]]++;
    for (int level = 0; level < SK_GREYS; level++)
        counts[level] += tallies[0][level] + tallies[1][level] + tallies[2][level] + tallies[3][level];
}

bool sk_greys_by_rank(const uint64_t counts[SK_GREYS], size_t images, size_t pixels, uint8_t *greys, sk_error *error)
{
    uint64_t ends[SK_GREYS], total = 0;
    for (int level = 0; level < SK_GREYS; level++)
        ends[level] = total += (2 * counts[level] + images) / (2 * images);
    if (!total)
        return sk_bad_input(
            error, "images of %zu pixels are too small to match histograms: each mean count rounds to 0", pixels);
    const uint64_t last_rank = MAX(pixels - 1, 1);
    for (size_t rank = 0, level = 0; rank < pixels; rank++) {
        while (ends[level] <= (2 * rank * (total - 1) + last_rank) / (2 * last_rank))
            level++;
        greys[rank] = (uint8_t)level;
    }
    return true;
}

/* Each grey owns a stretch of the ranks, and its pixels draw from what is left of it. */
void sk_match_histogram(const sk_image *grey, const uint8_t *greys_by_rank, sk_random random, uint8_t *scratch)
{
    const size_t count = sk_image_bytes(grey);
    uint64_t counts[SK_GREYS] = {0};
    uint32_t next[SK_GREYS], ends[SK_GREYS];
    sk_add_histogram(grey, counts);
    for (uint32_t level = 0, start = 0; level < SK_GREYS; level++) {
        next[level] = start;
        ends[level] = start += (uint32_t)counts[level];
    }
    memcpy(scratch, greys_by_rank, count);
    uint8_t *pixels = grey->pixels;
    uint64_t bits = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i++) {
        bits = i % 2 ? bits >> 32 : sk_random_next(&random);
        const uint8_t level = pixels[i];
        const uint32_t first = next[level]++, drawn = first + sk_random_scale((uint32_t)bits, ends[level] - first);
        pixels[i] = scratch[drawn];
        scratch[drawn] = scratch[first];
    }
}

static size_t value_count(const sk_spectra *spectra)
{
    return (size_t)spectra->columns * (size_t)spectra->height;
}

/* Each amplitude is rounded to the last place of a double that is larger than any sum can be. */
void sk_add_amplitudes(const sk_spectra *spectra, const float *spectrum, size_t images, double *sums)
{
    const double bound = 256.0 * spectra->width * spectra->height * (double)images;
    SK_ISA_PICK(sk_shining)->add_amplitudes(spectrum, value_count(spectra), ldexp(2, ilogb(bound)), sums);
}

/* Rings past the last are all put in one more, which is emptied. */
static int ring_count(const sk_spectra *spectra)
{
    return MAX(spectra->width, spectra->height) / 2 + 1;
}

/* Most columns stand for their mirror images too. A column's lower half passes through the rings of its upper half. */
static void add_to_rings(const sk_spectra *spectra, int x, const int32_t *rings, const float *amplitudes,
                         double *totals)
{
    const int height = spectra->height;
    const float copies = x == 0 || 2 * x == spectra->width ? 1 : 2;
    for (int y = 0; y <= height / 2; y++)
        totals[rings[y]] += copies * (amplitudes[y] + (y && 2 * y < height ? amplitudes[height - y] : 0));
}

bool sk_spectrum_target_init(sk_spectrum_target *target, const sk_spectra *spectra, const double *sums, size_t images,
                             bool by_rings, sk_error *error)
{
    const size_t count = value_count(spectra), height = (size_t)spectra->height;
    *target = (sk_spectrum_target){sk_alloc(count, sizeof(float), error)};
    if (!target->amplitudes || (by_rings && !(target->rings = sk_alloc(count, sizeof(int32_t), error))))
        return false;
    for (size_t i = 0; i < count; i++)
        target->amplitudes[i] = (float)(sums[i] / (double)images);
    if (!by_rings)
        return true;
    target->ring_totals = g_new0(double, ring_count(spectra) + 1);
    for (int x = 0; x < spectra->columns; x++) {
        int32_t *rings = target->rings + x * height;
        for (int y = 0; y < spectra->height; y++)
            rings[y] = MIN((int32_t)lround(hypot(x, MIN(y, spectra->height - y))), ring_count(spectra));
        add_to_rings(spectra, x, rings, target->amplitudes + x * height, target->ring_totals);
    }
    return true;
}

void sk_spectrum_target_clear(sk_spectrum_target *target)
{
    g_free(target->amplitudes);
    g_free(target->rings);
    g_free(target->ring_totals);
    *target = (sk_spectrum_target){0};
}

void sk_match_spectrum(const sk_spectra *spectra, const sk_spectrum_target *target, float *spectrum)
{
    const sk_shine_kernels *kernels = SK_ISA_PICK(sk_shining);
    /* Above the transform's rounding error, and 3,000 times below what rounding to bytes leaves in every frequency. */
    const double noise = 1e-4 * sqrt((double)spectra->width * spectra->height);
    if (!target->rings) {
        kernels->set_amplitudes(spectrum, value_count(spectra), target->amplitudes, (float)noise);
        return;
    }
    const size_t height = (size_t)spectra->height;
    const int rings = ring_count(spectra);
    g_autofree double *totals = g_new0(double, rings + 1);
    g_autofree float *amplitudes = g_new(float, height), *gains = g_new0(float, rings + 1);
    for (int x = 0; x < spectra->columns; x++) {
        kernels->amplitudes(spectrum + 2 * height * x, height, amplitudes);
        add_to_rings(spectra, x, target->rings + height * x, amplitudes, totals);
    }
    for (int ring = 0; ring < rings; ring++)
        gains[ring] =
            totals[ring] > noise * (1 + 2 * G_PI * ring) ? (float)(target->ring_totals[ring] / totals[ring]) : 0;
    kernels->scale_rings(spectrum, value_count(spectra), target->rings, gains);
}
