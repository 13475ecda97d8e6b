#include "backends/cpu/map_ops.h"

#include <math.h>

/* What one image needs for its own statistics, by channel. */
typedef struct {
    double *means, *variances;
    float *scale, *shift;
} statistics;

size_t sk_map_op_scratch_bytes(const sk_node *node)
{
    return sk_pitch(node->shape.channels) * (2 * sizeof(double) + 2 * sizeof(float));
}

static statistics measure(const float *map, sk_shape shape, double *scratch)
{
    size_t pitch = sk_pitch(shape.channels);
    float *factors = (float *)(scratch + 2 * pitch);
    SK_ISA_PICK(sk_maps)->moments(map, shape, scratch, scratch + pitch);
    memset(factors, 0, 2 * pitch * sizeof *factors);
    return (statistics){scratch, scratch + pitch, factors, factors + pitch};
}

typedef struct {
    double mean, inverse_sd;
} spread;

static spread spread_of(const statistics *stats, int first, int channels, double epsilon)
{
    double mean = 0, variance = 0;
    for (int c = first; c < first + channels; c++)
        mean += stats->means[c];
    mean /= channels;
    for (int c = first; c < first + channels; c++)
        variance += stats->variances[c] + (stats->means[c] - mean) * (stats->means[c] - mean);
    /* Squares that overflowed must not turn into a gain of zero. */
    return (spread){mean, isfinite(variance) ? 1 / sqrt(variance / channels + epsilon) : NAN};
}

static void standardise_groups(const sk_layer *norm, const statistics *stats)
{
    int size = norm->out_channels / norm->groups;
    for (int first = 0; first < norm->out_channels; first += size) {
        spread group = spread_of(stats, first, size, norm->epsilon);
        for (int c = first; c < first + size; c++) {
            double gain = norm->parameters[SK_WEIGHT]->values[c] * group.inverse_sd;
            stats->scale[c] = (float)gain;
            stats->shift[c] = (float)(norm->parameters[SK_BIAS]->values[c] - gain * group.mean);
        }
    }
}

float *sk_layer_norm_factors(const sk_node *node, sk_error *error)
{
    size_t pixels = sk_shape_pixels(node->shape), pitch = sk_pitch(node->shape.channels);
    float *factors = sk_alloc(2 * pixels, pitch * sizeof(float), error);
    for (sk_weight_role role = SK_WEIGHT; factors && role <= SK_BIAS; role++) {
        const float *values = node->layer->parameters[role]->values;
        float *map = factors + role * pixels * pitch;
        memset(map, 0, pixels * pitch * sizeof *map);
        SK_ISA_PICK(sk_maps)->transpose(values, pixels, node->shape.channels, pixels, map, pitch);
    }
    return factors;
}

static void concatenate(const sk_node *node, const float *const *inputs, float *output)
{
    size_t padding = sk_pitch(node->shape.channels) - node->shape.channels;
    for (size_t pixel = 0; pixel < sk_shape_pixels(node->shape); pixel++) {
        for (int i = 0; i < SK_MAX_INPUTS && node->inputs[i]; i++) {
            int channels = node->inputs[i]->shape.channels;
            memcpy(output, inputs[i] + pixel * sk_pitch(channels), channels * sizeof *output);
            output += channels;
        }
        memset(output, 0, padding * sizeof *output);
        output += padding;
    }
}

static void average_channels(const float *input, sk_shape shape, float *output)
{
    memset(output, 0, sk_shape_pixels(shape) * sk_pitch(1) * sizeof *output);
    for (size_t pixel = 0; pixel < sk_shape_pixels(shape); pixel++, input += sk_pitch(shape.channels)) {
        double sum = 0;
        for (int c = 0; c < shape.channels; c++)
            sum += input[c];
        output[pixel * sk_pitch(1)] = (float)(sum / shape.channels);
    }
}

static void enlarge(const float *input, sk_shape shape, int factor, float *output)
{
    size_t pitch = sk_pitch(shape.channels);
    for (int y = 0; y < shape.height * factor; y++)
        for (int x = 0; x < shape.width * factor; x++, output += pitch)
            memcpy(output, input + (y / factor * shape.width + x / factor) * pitch, pitch * sizeof *output);
}

void sk_run_map_op(const sk_node *node, const float *const *inputs, float *output, sk_finish finish, void *scratch)
{
    const sk_map_kernels *maps = SK_ISA_PICK(sk_maps);
    sk_shape shape = node->inputs[0]->shape;
    statistics stats;
    spread whole;
    switch (node->op) {
    case SK_OP_MAX_POOL:
        maps->max_pool(inputs[0], shape, node->window, output);
        break;
    case SK_OP_AVERAGE_POOL:
        maps->average_pool(inputs[0], shape, node->window, node->padding_rule, output);
        break;
    case SK_OP_MEAN:
        stats = measure(inputs[0], shape, scratch);
        for (size_t c = 0; c < sk_pitch(shape.channels); c++)
            output[c] = (float)stats.means[c];
        break;
    case SK_OP_CHANNEL_MEAN:
        average_channels(inputs[0], shape, output);
        break;
    case SK_OP_ENLARGE:
        enlarge(inputs[0], shape, node->shape.width / shape.width, output);
        break;
    case SK_OP_CONCAT:
        concatenate(node, inputs, output);
        break;
    case SK_OP_FLATTEN:
        memset(output, 0, sk_pitch(node->shape.channels) * sizeof *output);
        sk_channels_first(inputs[0], shape, output);
        break;
    case SK_OP_LAYER_NORM:
        stats = measure(inputs[0], shape, scratch);
        whole = spread_of(&stats, 0, shape.channels, node->layer->epsilon);
        maps->standardise(inputs[0], inputs[1], output, shape, (float)whole.mean, (float)whole.inverse_sd, &finish);
        break;
    case SK_OP_GROUP_NORM:
        stats = measure(inputs[0], shape, scratch);
        standardise_groups(node->layer, &stats);
        finish.scale = stats.scale;
        finish.shift = stats.shift;
        maps->finish(inputs[0], inputs[1], output, shape, &finish);
        break;
    default:
        g_assert(node->op == SK_OP_COPY);
        maps->finish(inputs[0], inputs[1], output, shape, &finish);
    }
}
