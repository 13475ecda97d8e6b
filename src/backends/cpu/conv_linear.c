/* A linear layer. Each weight serves only once for an image, so packing them would cost more than it saves: they stay
   where they are, and the images of a batch become the lanes of a vector. */
#include "backends/cpu/conv.h"

enum { CACHED_WEIGHT_BYTES = 4 << 20 };

static void run_linear(const sk_cpu_conv *conv, const sk_operands *operands, const sk_finish *finish, void *scratch)
{
    const sk_conv_spec *spec = &conv->spec;
    const sk_map_kernels *maps = SK_ISA_PICK(sk_maps);
    size_t depth = spec->input.channels, outputs = spec->output.channels, pitch = sk_pitch(spec->output.channels);
    float *inputs = scratch, *sums = inputs + depth * SK_WIDEST_VECTOR;
    for (size_t first = 0; first < operands->count; first += SK_WIDEST_VECTOR) {
        size_t count = MIN(operands->count - first, SK_WIDEST_VECTOR);
        memset(scratch, 0, conv->scratch_bytes);
        maps->transpose(operands->input + first * spec->input_pitch, spec->input_pitch, count, depth, inputs,
                        SK_WIDEST_VECTOR);
        SK_ISA_PICK(sk_matrix)->multiply_lanes(spec->weights, spec->layer_inputs, outputs, depth, inputs, sums);
        maps->transpose(sums, SK_WIDEST_VECTOR, pitch, count, operands->output + first * pitch, pitch);
    }
    for (size_t image = 0; image < operands->count; image++) {
        float *output = operands->output + image * pitch;
        const float *addend = operands->addend ? operands->addend + image * operands->addend_step : NULL;
        maps->finish(output, addend, output, spec->output, finish);
    }
}

static void free_linear(sk_cpu_conv *conv)
{
    g_free(conv);
}

sk_cpu_conv *sk_linear_conv_new(const sk_conv_spec *spec)
{
    size_t inputs = spec->input.channels, pitch = sk_pitch(spec->output.channels);
    sk_cpu_conv conv = {.spec = *spec,
                        .scratch_bytes = (inputs + pitch) * SK_WIDEST_VECTOR * sizeof(float),
                        .images_wanted = inputs * pitch * sizeof(float) > CACHED_WEIGHT_BYTES ? SK_WIDEST_VECTOR : 1,
                        .run = run_linear,
                        .free = free_linear};
    return g_memdup2(&conv, sizeof conv);
}
