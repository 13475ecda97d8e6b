#include "backends/cpu/conv.h"

/* Multiplications for each pair of channels in an image. Fetching a matrix counts as two uses. */
static size_t winograd_cost(const sk_scheme *scheme, sk_shape output)
{
    size_t tiles = sk_ceil_div(output.height, scheme->outputs) * sk_ceil_div(output.width, scheme->outputs);
    return tiles * scheme->points * scheme->points + 2 * (size_t)scheme->filters * scheme->filters;
}

sk_cpu_conv *sk_cpu_conv_new(const sk_conv_spec *spec, int threads, sk_error *error)
{
    const sk_tile_kernels *all = SK_ISA_PICK(sk_winograd)->schemes, *best = NULL;
    for (const sk_tile_kernels *one = all; one < all + SK_SCHEME_COUNT; one++)
        if (one->scheme->kernel == spec->window.kernel && one->scheme->stride == spec->window.stride &&
            (!best || winograd_cost(one->scheme, spec->output) < winograd_cost(best->scheme, spec->output)))
            best = one;
    /* With few channels the transforms would cost more than they save. */
    if (!best || spec->input.channels < SK_WIDEST_VECTOR)
        return sk_direct_conv_new(spec, threads, error);
    return sk_winograd_conv_new(spec, best, threads, error);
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
