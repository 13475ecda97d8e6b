#include "backends/cpu/conv.h"

#include "backends/cpu/schemes.h"

sk_cpu_conv *sk_cpu_conv_new(const sk_conv_spec *spec, int threads, sk_error *error)
{
    /* With few channels the transforms would cost more than they save. */
    if (spec->input.channels >= SK_WIDEST_VECTOR)
        for (sk_scheme_id id = 0; id < SK_SCHEME_COUNT; id++)
            if (SK_SCHEMES[id].kernel == spec->window.kernel && SK_SCHEMES[id].stride == spec->window.stride)
                return sk_winograd_conv_new(spec, id, threads, error);
    return sk_direct_conv_new(spec, threads, error);
}

void sk_cpu_conv_free(sk_cpu_conv *conv)
{
    conv->free(conv);
}

void sk_gather_panel(const float *weights, size_t outputs, size_t depth, size_t panel, size_t first, size_t count,
                     float *to)
{
    enum { RUN = 64 }; /* keeps the rows being written in the first cache */
    size_t width = SK_ISA_PICK(sk_matrix)->panel_width, real = MIN(outputs - MIN(panel * width, outputs), width);
    if (real < width)
        memset(to, 0, count * width * sizeof *to);
    for (size_t begin = 0; begin < count; begin += RUN)
        for (size_t column = 0; column < real; column++) {
            const float *from = weights + (panel * width + column) * depth + first;
            for (size_t k = begin, end = MIN(begin + RUN, count); k < end; k++)
                to[k * width + column] = from[k];
        }
}
