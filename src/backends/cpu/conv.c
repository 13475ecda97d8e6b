#include "backends/cpu/conv.h"

/* Multiplications for each pair of channels in an image. Fetching a matrix counts as two uses. */
static size_t winograd_cost(const sk_tile_kernels *tile, sk_shape output)
{
    const sk_scheme *down = tile->down, *across = tile->across;
    size_t tiles = sk_ceil_div(output.height, down->outputs) * sk_ceil_div(output.width, across->outputs);
    return tiles * down->points * across->points + 2 * (size_t)down->filters * across->filters;
}

static bool fits(const sk_scheme *scheme, sk_window window, bool transposed)
{
    return scheme->kernel == window.kernel && scheme->stride == window.stride && scheme->transposed == transposed;
}

sk_cpu_conv *sk_cpu_conv_new(const sk_conv_spec *spec, int threads, sk_error *error)
{
    if (sk_shape_pixels(spec->input) == 1 && spec->window.kernel == 1 && !spec->grey)
        return sk_linear_conv_new(spec);
    const sk_winograd_kernels *all = SK_ISA_PICK(sk_winograd);
    const sk_tile_kernels *best = NULL;
    for (const sk_tile_kernels *one = all->tiles; one < all->tiles + all->count; one++)
        if (fits(one->down, sk_window_down(spec->window), spec->transposed) &&
            fits(one->across, sk_window_across(spec->window), spec->transposed) &&
            (!best || winograd_cost(one, spec->output) < winograd_cost(best, spec->output)))
            best = one;
    /* With few channels the transforms would cost more than they save. */
    if (best && (spec->transposed || spec->input.channels >= SK_WIDEST_VECTOR))
        return sk_winograd_conv_new(spec, best, threads, error);
    g_assert(!spec->transposed);
    return sk_direct_conv_new(spec, threads, error);
}

void sk_cpu_conv_free(sk_cpu_conv *conv)
{
    conv->free(conv);
}

void sk_gather_panel(const float *weights, size_t outputs, size_t depth, size_t panel, size_t first, size_t count,
                     float *to)
{
    size_t width = SK_ISA_PICK(sk_matrix)->panel_width, real = MIN(outputs - MIN(panel * width, outputs), width);
    if (real < width)
        memset(to, 0, count * width * sizeof *to);
    SK_ISA_PICK(sk_maps)->transpose(weights + panel * width * depth + first, depth, real, count, to, width);
}
