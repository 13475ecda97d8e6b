/* Convolutions by the CPU back end's Winograd schemes, with cuBLAS for the products. Only in fp32: the transforms
   would magnify the rounding of the other precisions. */
#include "backends/cuda/module/conv.h"

#include <string.h>

#include "backends/cpu/schemes.h"

/* With fewer channels the transforms cost more than the products that they save. */
enum { FEWEST_CHANNELS = 16 };

static size_t values_per_channel(const sk_scheme *scheme, sk_gpu_map to)
{
    return sk_ceil_div(to.height, scheme->outputs) * sk_ceil_div(to.width, scheme->outputs) * scheme->points *
           scheme->points;
}

static const sk_scheme *cheapest_scheme(const sk_gpu_conv *conv)
{
    static const sk_scheme *const schemes[] = {&F4_3, &F7_3, &F4_3_STRIDE_2, &F4_5, &F5_5, &F3_7};
    const sk_scheme *best = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (schemes[i]->kernel == conv->window.rows && schemes[i]->kernel == conv->window.columns &&
            schemes[i]->stride == conv->window.stride &&
            (!best || values_per_channel(schemes[i], conv->to) < values_per_channel(best, conv->to)))
            best = schemes[i];
    return best;
}

static int tiles_of(const sk_gpu_conv *conv)
{
    return conv->to.images * conv->tiling.tiles_down * conv->tiling.tiles_across;
}

static size_t transformed_bytes(const sk_gpu_conv *conv, int pitch)
{
    return sk_gpu_aligned((size_t)conv->tiling.points * conv->tiling.points * tiles_of(conv) * pitch * sizeof(float));
}

static bool plan(sk_card *card, sk_gpu_conv *conv)
{
    const sk_scheme *scheme = cheapest_scheme(conv);
    conv->suited = scheme && card->precision == SK_FP32 && MIN(conv->from.pitch, conv->to.pitch) >= FEWEST_CHANNELS;
    if (!conv->suited)
        return true;
    sk_gpu_tiling *tiling = &conv->tiling;
    *tiling = (sk_gpu_tiling){scheme->points, scheme->outputs, .window = conv->window,
                              (int)sk_ceil_div(conv->to.height, scheme->outputs),
                              (int)sk_ceil_div(conv->to.width, scheme->outputs)};
    for (int point = 0; point < scheme->points; point++) {
        memcpy(tiling->input[point], scheme->input[point], sizeof *tiling->input);
        memcpy(tiling->output[point], scheme->output[point], sizeof *tiling->output);
        memcpy(tiling->filter[point], scheme->filter[scheme->filter_of_point[point]], sizeof *tiling->filter);
    }
    conv->packed_bytes = (size_t)scheme->points * scheme->points * conv->from.pitch * conv->to.pitch * sizeof(float);
    conv->scratch_bytes = transformed_bytes(conv, conv->from.pitch) + transformed_bytes(conv, conv->to.pitch);
    return true;
}

static void pack(const sk_card *card, const sk_gpu_conv *conv)
{
    sk_gpu_winograd_weights(card->stream, &conv->tiling, conv->weights, conv->packed);
}

static bool run(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_map to, void *scratch)
{
    float *points = scratch, *products = points + transformed_bytes(conv, from.pitch) / sizeof(float);
    sk_gpu_winograd_input(card->stream, &conv->tiling, from, points);
    if (!sk_gpu_multiply(card, conv, conv->tiling.points * conv->tiling.points, tiles_of(conv), points, products))
        return false;
    sk_gpu_winograd_output(card->stream, &conv->tiling, products, finish, to);
    return true;
}

const sk_gpu_method sk_by_winograd = {"winograd", .ours = true, .plan = plan, pack, run};
