/* Loops over every weight, written so that the compiler turns them into vector code. */
#include <float.h>

#include "models/weights_kernels.h"

static void draw_uniform(sk_random stream, double centre, double radius, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(centre + radius * ((int32_t)(sk_random_next(&stream) >> 40) * 0x1p-23 - 1));
}

static float from_bits(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void from_f16(const uint16_t *halves, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t sign = (halves[i] & 0x8000U) << 16, magnitude = (halves[i] & 0x7FFFU) << 13;
        uint32_t not_finite = (halves[i] & 0x7C00U) == 0x7C00U ? 0x7F800000U : 0;
        /* The product moves the exponent from one format's bias to the other's, subnormal numbers included. */
        values[i] = from_bits(sign | magnitude | not_finite) * 0x1p112F;
    }
}

static void from_bf16(const uint16_t *halves, float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = from_bits((uint32_t)halves[i] << 16);
}

static bool all_from(float least, const float *values, size_t count)
{
    int within = 1;
    for (size_t i = 0; i < count; i++)
        within &= (values[i] >= least) & (values[i] <= FLT_MAX);
    return within;
}

const sk_weights_kernels SK_ISA_NAME(sk_weights_loops) = {draw_uniform, from_f16, from_bf16, all_from};
