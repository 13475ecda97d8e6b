#include "image/shine_kernels.h"

#include "base/simd.h"

static void unpair(const float *restrict line, int count, float *restrict upper, float *restrict lower)
{
    for (int x = 0; x < count; x++) {
        upper[x] = line[2 * x];
        lower[x] = line[2 * x + 1];
    }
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

static void find_range(const float *values, size_t count, float range[2])
{
    enum { WAYS = 4 }; /* so that no comparison waits for the last */
    sk_vec least[WAYS], most[WAYS];
    size_t i = 0;
    for (int way = 0; way < WAYS; way++)
        least[way] = most[way] = sk_splat(*values);
    for (; i + WAYS * SK_LANES <= count; i += WAYS * SK_LANES)
        for (int way = 0; way < WAYS; way++) {
            least[way] = sk_min(least[way], sk_load(values + i + way * SK_LANES));
            most[way] = sk_max(most[way], sk_load(values + i + way * SK_LANES));
        }
    range[0] = range[1] = *values;
    for (int lane = 0; lane < WAYS * SK_LANES; lane++) {
        const float left_over = values[MIN(i + lane, count - 1)];
        range[0] = fminf(range[0], fminf(left_over, least[lane / SK_LANES][lane % SK_LANES]));
        range[1] = fmaxf(range[1], fmaxf(left_over, most[lane / SK_LANES][lane % SK_LANES]));
    }
}

static size_t round_values(const float *restrict values, size_t count, float gain, float offset, uint8_t *restrict grey)
{
    uint32_t clipped = 0;
    for (size_t i = 0; i < count; i++) {
        int value = (int)(values[i] * gain + (offset + 1.5F)) - 1; /* the cast rounds down from -1 up */
        clipped += (unsigned)value > 255;
        value = MAX(value, 0);
        grey[i] = (uint8_t)MIN(value, 255);
    }
    return clipped;
}

const sk_shine_kernels SK_ISA_NAME(sk_shining) = {unpair,      find_amplitudes, add_amplitudes, set_amplitudes,
                                                  scale_rings, find_range,      round_values};
