#include "plain_network.h"

#include <math.h>

/* The input pixel under one tap of the window for an output pixel; NULL in the padding. */
static const double *under_tap(const double *input, sk_shape shape, sk_window window, size_t pixel, int tap)
{
    sk_window down = sk_window_down(window), across = sk_window_across(window);
    int width = sk_window_output(window, shape, 1).width;
    int y = (int)pixel / width * window.stride - down.padding + tap / across.kernel;
    int x = (int)pixel % width * window.stride - across.padding + tap % across.kernel;
    return y < 0 || y >= shape.height || x < 0 || x >= shape.width ? NULL
                                                                   : input + (y * shape.width + x) * shape.channels;
}

double *plain_conv(const double *input, sk_shape shape, const float *weights, int layer_inputs, int out_channels,
                   sk_window window)
{
    size_t size = sk_shape_size(sk_window_output(window, shape, out_channels));
    int taps = (int)sk_window_taps(window);
    double *output = g_new0(double, size);
    for (size_t i = 0; i < size; i++)
        for (int tap = 0; tap < taps; tap++) {
            const double *pixel = under_tap(input, shape, window, i / out_channels, tap);
            for (int c = 0; pixel && c < shape.channels; c++)
                output[i] += pixel[c] * weights[(i % out_channels * layer_inputs + c) * taps + tap];
        }
    return output;
}

double *plain_transposed_conv(const double *input, sk_shape shape, const float *weights, int out_channels)
{
    double *output = g_new0(double, 4 * sk_shape_pixels(shape) * out_channels);
    for (int i = 0; i < (int)sk_shape_size(shape); i++)
        for (int tap = 0; tap < 25; tap++) {
            int pixel = i / shape.channels;
            int y = 2 * (pixel / shape.width) + tap / 5 - 2, x = 2 * (pixel % shape.width) + tap % 5 - 2;
            for (int o = 0; y >= 0 && y < 2 * shape.height && x >= 0 && x < 2 * shape.width && o < out_channels; o++)
                output[(y * 2 * shape.width + x) * out_channels + o] +=
                    input[i] * weights[(i % shape.channels * out_channels + o) * 25 + tap];
        }
    return output;
}

static double pooled(const double *input, sk_shape shape, const sk_node *node, size_t i)
{
    double largest = -INFINITY, sum = 0, count = 0;
    for (int tap = 0; tap < (int)sk_window_taps(node->window); tap++) {
        const double *pixel = under_tap(input, shape, node->window, i / shape.channels, tap);
        count += pixel || node->padding_rule == SK_PADDING_COUNTS;
        if (pixel) {
            largest = fmax(largest, pixel[i % shape.channels]);
            sum += pixel[i % shape.channels];
        }
    }
    return node->op == SK_OP_MAX_POOL ? largest : sum / count;
}

/* The mean of (value - centre) ^ power over all pixels, in `count` adjacent channels. */
static double moment(const double *input, sk_shape shape, int first, int count, double centre, int power)
{
    double sum = 0;
    for (size_t pixel = 0; pixel < sk_shape_pixels(shape); pixel++)
        for (int c = first; c < first + count; c++)
            sum += pow(input[pixel * shape.channels + c] - centre, power);
    return sum / (double)sk_shape_pixels(shape) / count;
}

static double parameter(const sk_layer *layer, sk_weight_role role, size_t channel)
{
    return layer->parameters[role] ? layer->parameters[role]->values[channel] : 0;
}

static void normalise(const sk_layer *norm, const double *input, sk_shape shape, double *output)
{
    for (int c = 0; c < shape.channels; c++) {
        double mean = parameter(norm, SK_RUNNING_MEAN, c), variance = parameter(norm, SK_RUNNING_VAR, c);
        if (norm->op != SK_OP_BATCH_NORM) {
            int size = shape.channels / MAX(norm->groups, 1);
            mean = moment(input, shape, c / size * size, size, 0, 1);
            variance = moment(input, shape, c / size * size, size, mean, 2);
        }
        for (size_t i = c; i < sk_shape_size(shape); i += shape.channels) {
            size_t own = norm->op == SK_OP_LAYER_NORM ? c * sk_shape_pixels(shape) + i / shape.channels : (size_t)c;
            output[i] = (input[i] - mean) / sqrt(variance + 1e-5) * parameter(norm, SK_WEIGHT, own) +
                        parameter(norm, SK_BIAS, own);
        }
    }
}

static double *plain_product(const sk_node *node, const double *input)
{
    sk_shape shape = node->inputs[0]->shape;
    const float *weights =
        node->layer->parameters[SK_WEIGHT]->values + node->first_channel * sk_window_taps(node->window);
    int channels = node->shape.channels;
    if (node->op == SK_OP_TRANSPOSED_CONV)
        return plain_transposed_conv(input, shape, weights, channels);
    double *output = plain_conv(input, shape, weights, node->layer->in_channels, channels, node->window);
    for (size_t i = 0; !node->first_channel && i < sk_shape_size(node->shape); i++)
        output[i] += parameter(node->layer, SK_BIAS, i % channels);
    return output;
}

static double plain_value(const sk_node *node, const double *const *values, size_t i)
{
    const double *input = values[node->inputs[0]->index];
    sk_shape shape = node->inputs[0]->shape;
    size_t pixel = i / node->shape.channels, c = i % node->shape.channels, factor = node->shape.width / shape.width;
    sk_node *const *part = node->inputs;
    switch (node->op) {
    case SK_OP_RELU:
        return fmax(input[i], 0);
    case SK_OP_ADD:
        return input[i] + values[node->inputs[1]->index][i];
    case SK_OP_MEAN:
        return moment(input, shape, (int)i, 1, 0, 1);
    case SK_OP_CHANNEL_MEAN:
        return moment(input + i * shape.channels, (sk_shape){1, 1, shape.channels}, 0, shape.channels, 0, 1);
    case SK_OP_ENLARGE:
        return input[(pixel / node->shape.width / factor * shape.width + pixel % node->shape.width / factor) *
                         shape.channels +
                     c];
    case SK_OP_FLATTEN:
        return input[i % sk_shape_pixels(shape) * shape.channels + i / sk_shape_pixels(shape)];
    case SK_OP_CONCAT:
        for (; c >= (size_t)(*part)->shape.channels; part++)
            c -= (*part)->shape.channels;
        return values[(*part)->index][pixel * (*part)->shape.channels + c];
    default:
        return pooled(input, shape, node, i);
    }
}

static double *plain_node(const sk_node *node, const GPtrArray *values)
{
    if (sk_node_is_product(node))
        return plain_product(node, values->pdata[node->inputs[0]->index]);
    size_t size = sk_shape_size(node->shape);
    double *output = g_new0(double, size);
    if (node->layer)
        normalise(node->layer, values->pdata[node->inputs[0]->index], node->shape, output);
    for (size_t i = 0; !node->layer && node->op != SK_OP_ZEROS && i < size; i++)
        output[i] = plain_value(node, (const double *const *)values->pdata, i);
    return output;
}

double *plain_output(const sk_graph *graph, sk_output output, const uint8_t *pixels, int channels)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    size_t size = sk_shape_size(sk_graph_image(graph)->shape);
    double *image = g_new(double, size);
    for (size_t i = 0; i < size; i++)
        image[i] = (pixels[channels == 1 ? i / 3 : i] / 255.0 - graph->mean[i % 3]) / graph->sd[i % 3];
    g_ptr_array_add(values, image);
    while (values->len <= graph->outputs[output]->index)
        g_ptr_array_add(values, plain_node(sk_graph_node(graph, values->len), values));
    return g_ptr_array_steal_index(values, values->len - 1);
}

double plain_error(const float *got, const double *wanted, size_t count)
{
    double largest = 1e-30, worst = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(got[i] - wanted[i]))
            return NAN;
        largest = fmax(largest, fabs(wanted[i]));
        worst = fmax(worst, fabs(got[i] - wanted[i]));
    }
    return worst / largest;
}
