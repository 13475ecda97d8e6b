#include "plain_network.h"

#include <math.h>

static size_t size_of(sk_shape shape)
{
    return sk_shape_pixels(shape) * shape.channels;
}

/* The input pixel under one tap of the window for an output pixel; NULL in the padding. */
static const double *under_tap(const double *input, sk_shape shape, sk_window window, size_t pixel, int tap)
{
    int width = sk_window_output(window, shape, 1).width;
    int y = (int)pixel / width * window.stride - window.padding + tap / window.kernel;
    int x = (int)pixel % width * window.stride - window.padding + tap % window.kernel;
    return y < 0 || y >= shape.height || x < 0 || x >= shape.width ? NULL
                                                                   : input + (y * shape.width + x) * shape.channels;
}

double *plain_conv(const double *input, sk_shape shape, const float *weights, int out_channels, sk_window window)
{
    size_t size = size_of(sk_window_output(window, shape, out_channels));
    int taps = window.kernel * window.kernel;
    double *output = g_new0(double, size);
    for (size_t i = 0; i < size; i++)
        for (int tap = 0; tap < taps; tap++) {
            const double *pixel = under_tap(input, shape, window, i / out_channels, tap);
            for (int c = 0; pixel && c < shape.channels; c++)
                output[i] += pixel[c] * weights[(i % out_channels * shape.channels + c) * taps + tap];
        }
    return output;
}

static double pooled(const double *input, sk_shape shape, sk_window window, size_t i)
{
    double largest = -INFINITY;
    for (int tap = 0; tap < window.kernel * window.kernel; tap++) {
        const double *pixel = under_tap(input, shape, window, i / shape.channels, tap);
        if (pixel)
            largest = fmax(largest, pixel[i % shape.channels]);
    }
    return largest;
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

static double parameter(const sk_layer *layer, sk_role role, size_t channel)
{
    return layer->parameters[role] ? layer->parameters[role]->values[channel] : 0;
}

static void normalise(const sk_layer *norm, const double *input, sk_shape shape, double *output)
{
    for (int c = 0; c < shape.channels; c++) {
        double mean = parameter(norm, SK_RUNNING_MEAN, c), variance = parameter(norm, SK_RUNNING_VAR, c);
        if (norm->op == SK_OP_GROUP_NORM) {
            int size = shape.channels / norm->groups;
            mean = moment(input, shape, c / size * size, size, 0, 1);
            variance = moment(input, shape, c / size * size, size, mean, 2);
        }
        for (size_t i = c; i < size_of(shape); i += shape.channels)
            output[i] =
                (input[i] - mean) / sqrt(variance + 1e-5) * parameter(norm, SK_WEIGHT, c) + parameter(norm, SK_BIAS, c);
    }
}

static double *plain_node(const sk_node *node, const GPtrArray *values)
{
    size_t size = size_of(node->shape), channels = node->shape.channels;
    if (node->op == SK_OP_ZEROS)
        return g_new0(double, size);
    const double *input = values->pdata[node->inputs[0]->index];
    sk_shape shape = node->inputs[0]->shape;
    bool product = node->op == SK_OP_CONV || node->op == SK_OP_LINEAR;
    double *output =
        product ? plain_conv(input, shape, node->layer->parameters[SK_WEIGHT]->values, (int)channels, node->window)
                : g_new0(double, size);
    if (node->op == SK_OP_BATCH_NORM || node->op == SK_OP_GROUP_NORM)
        normalise(node->layer, input, shape, output);
    for (size_t i = 0; i < size; i++) {
        if (product)
            output[i] += parameter(node->layer, SK_BIAS, i % channels);
        else if (node->op == SK_OP_RELU)
            output[i] = fmax(input[i], 0);
        else if (node->op == SK_OP_ADD)
            output[i] = input[i] + ((const double *)values->pdata[node->inputs[1]->index])[i];
        else if (node->op == SK_OP_MAX_POOL)
            output[i] = pooled(input, shape, node->window, i);
        else if (node->op == SK_OP_MEAN)
            output[i] = moment(input, shape, (int)i, 1, 0, 1);
    }
    return output;
}

double *plain_output(const sk_graph *graph, sk_output output, const uint8_t *pixels, int channels)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    size_t size = size_of(sk_graph_image(graph)->shape);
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
