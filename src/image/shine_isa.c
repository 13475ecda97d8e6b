#include "image/shine_kernels.h"

#include "base/simd.h"

static void load(const sk_spectra *spectra, const uint8_t *restrict grey, float offset, float *restrict rows)
{
    const int width = spectra->width;
    for (int y = 0; y < spectra->height; y++, grey += width, rows += 2 * spectra->columns)
        for (int x = 0; x < width; x++)
            rows[x] = (float)grey[x] - offset;
}

SK_INLINE float amplitude_at(const float *spectrum, size_t i)
{
    return sqrtf(spectrum[2 * i] * spectrum[2 * i] + spectrum[2 * i + 1] * spectrum[2 * i + 1]);
}

static void find_amplitudes(const float *restrict spectrum, size_t count, float *restrict amplitudes)
{
    for (size_t i = 0; i < count; i++)
        amplitudes[i] = amplitude_at(spectrum, i);
}

static void add_amplitudes(const float *restrict spectrum, size_t count, double rounder, double *restrict sums)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += amplitude_at(spectrum, i) + rounder - rounder;
}

static void set_amplitudes(float *restrict spectrum, size_t count, const float *restrict amplitudes, float noise)
{
    for (size_t i = 0; i < count; i++) {
        const float own = amplitude_at(spectrum, i), empty = (float)(own <= noise);
        const float gain = (1 - empty) * amplitudes[i] / (own + empty);
        spectrum[2 * i] = gain * spectrum[2 * i] + empty * amplitudes[i];
        spectrum[2 * i + 1] = gain * spectrum[2 * i + 1];
    }
}

static void scale_rings(float *restrict spectrum, size_t count, const int32_t *restrict rings,
                        const float *restrict gains)
{
    for (size_t i = 0; i < count; i++) {
        spectrum[2 * i] *= gains[rings[i]];
        spectrum[2 * i + 1] *= gains[rings[i]];
    }
}

static void find_range(const sk_spectra *spectra, const float *rows, float range[2])
{
    const int width = spectra->width, whole = width / SK_LANES * SK_LANES;
    sk_vec least = sk_splat(*rows), most = least;
    range[0] = range[1] = *rows;
    for (int y = 0; y < spectra->height; y++, rows += 2 * spectra->columns) {
        for (int x = 0; x < whole; x += SK_LANES) {
            least = sk_min(least, sk_load(rows + x));
            most = sk_max(most, sk_load(rows + x));
        }
        for (int x = whole; x < width; x++) {
            range[0] = MIN(range[0], rows[x]);
            range[1] = MAX(range[1], rows[x]);
        }
    }
    for (int lane = 0; lane < SK_LANES; lane++) {
        range[0] = MIN(range[0], least[lane]);
        range[1] = MAX(range[1], most[lane]);
    }
}

static size_t round_rows(const sk_spectra *spectra, const float *restrict rows, float gain, float offset,
                         uint8_t *restrict grey)
{
    const int width = spectra->width;
    size_t total = 0;
    for (int y = 0; y < spectra->height; y++, grey += width, rows += 2 * spectra->columns) {
        int clipped = 0;
        for (int x = 0; x < width; x++) {
            int value = (int)(rows[x] * gain + (offset + 1.5F)) - 1; /* the cast rounds down from -1 up */
            clipped += (unsigned)value > 255;
            value = MAX(value, 0);
            grey[x] = (uint8_t)MIN(value, 255);
        }
        total += (size_t)clipped;
    }
    return total;
}

const sk_shine_kernels SK_ISA_NAME(sk_shining) = {load,        find_amplitudes, add_amplitudes, set_amplitudes,
                                                  scale_rings, find_range,      round_rows};
