#include "simulator.h"

#include <cuda_fp16.h>
#include <string.h>

static float rounded_to_tf32(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits + 0x1000) & ~0x1FFFU;
    memcpy(&value, &bits, sizeof bits);
    return value;
}

void read_numbers(const void *from, number_format format, size_t count, float *to)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = format == AS_HALF ? __half2float(((const __half *)from)[i]) : ((const float *)from)[i];
        to[i] = format == AS_TF32 ? rounded_to_tf32(to[i]) : to[i];
    }
}

void write_numbers(const float *from, number_format format, size_t count, void *to)
{
    for (size_t i = 0; i < count; i++)
        if (format == AS_HALF)
            ((__half *)to)[i] = __float2half(from[i]);
        else
            ((float *)to)[i] = from[i];
}
