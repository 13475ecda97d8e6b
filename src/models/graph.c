#include "models/graph.h"

static const double NORM_EPSILON = 1e-5;

static void free_layer(void *item)
{
    sk_layer *layer = item;
    g_free(layer->name);
    g_free(layer);
}

static void free_parameter(void *item)
{
    sk_parameter *parameter = item;
    g_free(parameter->key);
    g_free(parameter->values);
    g_free(parameter);
}

static sk_node *add_node(sk_graph *graph, sk_node node)
{
    sk_node *added = g_memdup2(&node, sizeof node);
    added->index = graph->nodes->len;
    for (size_t i = 0; i < G_N_ELEMENTS(node.inputs); i++)
        added->sources |= node.inputs[i] ? node.inputs[i]->sources : 0;
    added->constant = !added->sources;
    g_ptr_array_add(graph->nodes, added);
    return added;
}

sk_graph *sk_graph_new(const char *model, int input_size)
{
    sk_graph *graph = g_new(sk_graph, 1);
    *graph = (sk_graph){.model = model,
                        .input_size = input_size,
                        .steps = 1,
                        .mean = SK_IMAGENET_MEAN,
                        .sd = SK_IMAGENET_SD,
                        .layers = g_ptr_array_new_with_free_func(free_layer),
                        .parameters = g_ptr_array_new_with_free_func(free_parameter),
                        .nodes = g_ptr_array_new_with_free_func(g_free),
                        .probes = g_array_new(FALSE, FALSE, sizeof(sk_probe)),
                        .output_sources = g_array_new(FALSE, FALSE, sizeof(unsigned))};
    add_node(graph, (sk_node){.op = SK_OP_IMAGE, .shape = {input_size, input_size, 3}, .sources = SK_FROM_STIMULUS});
    return graph;
}

void sk_graph_add_mask(sk_graph *graph, int first_step)
{
    g_assert(graph->nodes->len == 1);
    graph->mask_step = first_step;
    add_node(graph, (sk_node){.op = SK_OP_MASK, .shape = sk_graph_image(graph)->shape, .sources = SK_FROM_MASK});
}

void sk_graph_free(sk_graph *graph)
{
    g_ptr_array_unref(graph->layers);
    g_ptr_array_unref(graph->parameters);
    g_ptr_array_unref(graph->nodes);
    g_array_unref(graph->probes);
    g_array_unref(graph->output_sources);
    g_free(graph);
}

sk_shape sk_window_output(sk_window window, sk_shape input, int channels)
{
    sk_window down = sk_window_down(window), across = sk_window_across(window);
    return (sk_shape){(input.height + 2 * down.padding - down.kernel) / window.stride + 1,
                      (input.width + 2 * across.padding - across.kernel) / window.stride + 1, channels};
}

size_t sk_graph_trainable_values(const sk_graph *graph)
{
    size_t total = 0;
    for (guint i = 0; i < graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        total += parameter->role <= SK_BIAS ? parameter->count : 0;
    }
    return total;
}

size_t sk_graph_multiply_adds(const sk_graph *graph)
{
    size_t total = 0;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const sk_node *node = sk_graph_node(graph, i);
        if (!sk_node_is_product(node) || node->constant)
            continue;
        sk_shape input = node->inputs[0]->shape;
        size_t positions = sk_shape_pixels(node->op == SK_OP_TRANSPOSED_CONV ? input : node->shape);
        total += positions * sk_window_taps(node->window) * input.channels * node->shape.channels;
    }
    return total;
}

/* With its rank and shape as PyTorch has them. */
static sk_parameter shaped_parameter(const sk_layer *layer, sk_weight_role role)
{
    int in = layer->in_channels, out = layer->out_channels;
    sk_window window = {.kernel = layer->kernel, .extent = layer->extent};
    if (layer->op == SK_OP_LAYER_NORM && layer->height * layer->width > 1)
        return (sk_parameter){.rank = 3, .shape = {out, layer->height, layer->width}};
    if (role == SK_WEIGHT && layer->op == SK_OP_CONV)
        return (sk_parameter){.rank = 4,
                              .shape = {out, in, sk_window_down(window).kernel, sk_window_across(window).kernel}};
    if (role == SK_WEIGHT && layer->op == SK_OP_TRANSPOSED_CONV)
        return (sk_parameter){.rank = 4, .shape = {in, out, layer->kernel, layer->kernel}};
    if (role == SK_WEIGHT && layer->op == SK_OP_LINEAR)
        return (sk_parameter){.rank = 2, .shape = {out, in}};
    return (sk_parameter){.rank = 1, .shape = {out}};
}

static void add_parameter(sk_graph *graph, sk_layer *layer, sk_weight_role role)
{
    static const char *const names[SK_ROLE_COUNT] = {"weight", "bias", "running_mean", "running_var"};
    sk_parameter *parameter = g_new(sk_parameter, 1);
    *parameter = shaped_parameter(layer, role);
    parameter->key = g_strjoin(".", layer->name, names[role], NULL);
    parameter->role = role;
    parameter->count = 1;
    for (int axis = 0; axis < parameter->rank; axis++)
        parameter->count *= (size_t)parameter->shape[axis];
    layer->parameters[role] = parameter;
    g_ptr_array_add(graph->parameters, parameter);
}

/* The layer gets every role up to `last_role`. */
static sk_layer *add_layer(sk_graph *graph, const char *scope, const char *name, sk_layer layer,
                           sk_weight_role last_role)
{
    sk_layer *added = g_memdup2(&layer, sizeof layer);
    added->name = scope ? g_strjoin(".", scope, name, NULL) : g_strdup(name);
    for (sk_weight_role role = SK_WEIGHT; role <= last_role; role++)
        add_parameter(graph, added, role);
    g_ptr_array_add(graph->layers, added);
    return added;
}

sk_layer *sk_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, int kernel, sk_bias bias)
{
    sk_layer layer = {.op = SK_OP_CONV, .in_channels = in, .out_channels = out, .kernel = kernel};
    return add_layer(graph, scope, name, layer, bias == SK_WITH_BIAS ? SK_BIAS : SK_WEIGHT);
}

sk_layer *sk_windowed_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out,
                                 sk_window window)
{
    sk_layer layer = {
        .op = SK_OP_CONV, .in_channels = in, .out_channels = out, .kernel = window.kernel, .extent = window.extent};
    return add_layer(graph, scope, name, layer, SK_WEIGHT);
}

sk_layer *sk_transposed_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, int kernel)
{
    sk_layer layer = {.op = SK_OP_TRANSPOSED_CONV, .in_channels = in, .out_channels = out, .kernel = kernel};
    return add_layer(graph, scope, name, layer, SK_WEIGHT);
}

sk_layer *sk_linear_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, sk_bias bias)
{
    sk_layer layer = {.op = SK_OP_LINEAR, .in_channels = in, .out_channels = out, .kernel = 1};
    return add_layer(graph, scope, name, layer, bias == SK_WITH_BIAS ? SK_BIAS : SK_WEIGHT);
}

static sk_layer norm_layer(sk_node_op op, int channels, int groups)
{
    return (sk_layer){
        .op = op, .in_channels = channels, .out_channels = channels, .groups = groups, .epsilon = NORM_EPSILON};
}

sk_layer *sk_batch_norm_layer(sk_graph *graph, const char *scope, const char *name, int channels)
{
    return add_layer(graph, scope, name, norm_layer(SK_OP_BATCH_NORM, channels, 0), SK_RUNNING_VAR);
}

sk_layer *sk_group_norm_layer(sk_graph *graph, const char *scope, const char *name, int channels, int groups)
{
    g_assert(channels % groups == 0);
    return add_layer(graph, scope, name, norm_layer(SK_OP_GROUP_NORM, channels, groups), SK_BIAS);
}

sk_layer *sk_layer_norm_layer(sk_graph *graph, const char *name, sk_shape map)
{
    sk_layer layer = norm_layer(SK_OP_LAYER_NORM, map.channels, 0);
    layer.height = map.height;
    layer.width = map.width;
    return add_layer(graph, NULL, name, layer, SK_BIAS);
}

static sk_node *add_layer_node(sk_graph *graph, const sk_layer *layer, sk_node *input, sk_window window)
{
    sk_shape shape = sk_window_output(window, input->shape, layer->out_channels);
    return add_node(graph,
                    (sk_node){.op = layer->op, .inputs = {input}, .layer = layer, .window = window, .shape = shape});
}

static sk_node *apply_layer(sk_graph *graph, const sk_layer *layer, sk_node *input, sk_window window)
{
    g_assert(layer->in_channels == input->shape.channels);
    return sk_name(graph, layer->name, add_layer_node(graph, layer, input, window));
}

static const sk_window ONE_PIXEL = {.kernel = 1, .stride = 1};

sk_node *sk_zeros(sk_graph *graph, sk_shape shape)
{
    return add_node(graph, (sk_node){.op = SK_OP_ZEROS, .shape = shape});
}

sk_node *sk_conv(sk_graph *graph, const sk_layer *layer, sk_node *input, int stride)
{
    return sk_padded_conv(graph, layer, input, stride, layer->kernel / 2);
}

sk_node *sk_padded_conv(sk_graph *graph, const sk_layer *layer, sk_node *input, int stride, int padding)
{
    return apply_layer(graph, layer, input, (sk_window){layer->kernel, stride, padding, layer->extent});
}

/* From the last map to the first: the later ones are the likelier to be constant, and then so is their sum. */
sk_node *sk_conv_of_stack(sk_graph *graph, const sk_layer *layer, sk_node *const *maps, int count)
{
    sk_node *sum = NULL;
    int first_channel = layer->in_channels;
    for (int i = count - 1; i >= 0; i--) {
        sk_node *term =
            add_layer_node(graph, layer, maps[i], (sk_window){layer->kernel, 1, layer->kernel / 2, layer->extent});
        first_channel -= maps[i]->shape.channels;
        term->first_channel = first_channel;
        sum = sum ? sk_add(graph, term, sum) : term;
    }
    g_assert(first_channel == 0);
    return sk_name(graph, layer->name, sum);
}

sk_node *sk_transposed_conv(sk_graph *graph, const sk_layer *layer, sk_node *input)
{
    sk_node *node = apply_layer(graph, layer, input, (sk_window){layer->kernel, 2, layer->kernel / 2});
    node->shape = (sk_shape){2 * input->shape.height, 2 * input->shape.width, layer->out_channels};
    return node;
}

sk_node *sk_linear(sk_graph *graph, const sk_layer *layer, sk_node *input)
{
    g_assert(sk_shape_pixels(input->shape) == 1);
    return apply_layer(graph, layer, input, ONE_PIXEL);
}

sk_node *sk_norm(sk_graph *graph, const sk_layer *layer, sk_node *input)
{
    return apply_layer(graph, layer, input, ONE_PIXEL);
}

sk_node *sk_relu(sk_graph *graph, sk_node *input)
{
    return add_node(graph, (sk_node){.op = SK_OP_RELU, .inputs = {input}, .shape = input->shape});
}

sk_node *sk_add(sk_graph *graph, sk_node *a, sk_node *b)
{
    g_assert(memcmp(&a->shape, &b->shape, sizeof a->shape) == 0);
    return add_node(graph, (sk_node){.op = SK_OP_ADD, .inputs = {a, b}, .shape = a->shape});
}

sk_node *sk_max_pool(sk_graph *graph, sk_node *input, sk_window window)
{
    sk_shape shape = sk_window_output(window, input->shape, input->shape.channels);
    return add_node(graph, (sk_node){.op = SK_OP_MAX_POOL, .inputs = {input}, .window = window, .shape = shape});
}

sk_node *sk_mean(sk_graph *graph, sk_node *input)
{
    return add_node(graph, (sk_node){.op = SK_OP_MEAN, .inputs = {input}, .shape = {1, 1, input->shape.channels}});
}

sk_node *sk_average_pool(sk_graph *graph, sk_node *input, sk_window window, sk_padding_rule rule)
{
    sk_node *node = sk_max_pool(graph, input, window);
    node->op = SK_OP_AVERAGE_POOL;
    node->padding_rule = rule;
    return node;
}

sk_node *sk_channel_mean(sk_graph *graph, sk_node *input)
{
    sk_shape shape = {input->shape.height, input->shape.width, 1};
    return add_node(graph, (sk_node){.op = SK_OP_CHANNEL_MEAN, .inputs = {input}, .shape = shape});
}

sk_node *sk_enlarge(sk_graph *graph, sk_node *input, int factor)
{
    sk_shape shape = {input->shape.height * factor, input->shape.width * factor, input->shape.channels};
    return add_node(graph, (sk_node){.op = SK_OP_ENLARGE, .inputs = {input}, .shape = shape});
}

sk_node *sk_concat(sk_graph *graph, sk_node *const *maps, int count)
{
    g_assert(count >= 1 && count <= SK_MAX_INPUTS);
    sk_node node = {.op = SK_OP_CONCAT, .shape = {maps[0]->shape.height, maps[0]->shape.width, 0}};
    for (int i = 0; i < count; i++) {
        g_assert(maps[i]->shape.height == node.shape.height && maps[i]->shape.width == node.shape.width);
        node.inputs[i] = maps[i];
        node.shape.channels += maps[i]->shape.channels;
    }
    return count == 1 ? maps[0] : add_node(graph, node);
}

sk_node *sk_flatten(sk_graph *graph, sk_node *input)
{
    sk_shape shape = {1, 1, (int)sk_shape_size(input->shape)};
    return add_node(graph, (sk_node){.op = SK_OP_FLATTEN, .inputs = {input}, .shape = shape});
}

sk_node *sk_top_down(sk_node *node)
{
    node->sources |= node->constant ? 0 : SK_FROM_TOP_DOWN;
    return node;
}

void sk_head(sk_graph *graph, const sk_layer *linear, sk_node *features)
{
    g_assert(graph->step == (int)graph->output_sources->len);
    g_array_append_val(graph->output_sources, features->sources);
    if (!graph->every_step && graph->step < graph->steps - 1)
        return;
    sk_node *logits = sk_linear(graph, linear, features);
    size_t slot = graph->every_step ? (size_t)graph->step : 0;
    const sk_probe probes[] = {{SK_PROBE_FEATURES, NULL, graph->step, slot, features},
                               {SK_PROBE_LOGITS, NULL, graph->step, slot, logits}};
    g_array_append_vals(graph->probes, probes, G_N_ELEMENTS(probes));
    graph->outputs[SK_OUTPUT_FEATURES] = features;
    graph->outputs[SK_OUTPUT_LOGITS] = logits;
}

void sk_pooled_head(sk_graph *graph, const sk_layer *linear, sk_node *map)
{
    sk_head(graph, linear, sk_name(graph, "avgpool", sk_mean(graph, map)));
}

sk_node *sk_conv_unit(sk_graph *graph, const sk_layer *conv, const sk_layer *norm, sk_node *input, int stride)
{
    return sk_relu(graph, sk_norm(graph, norm, sk_conv(graph, conv, input, stride)));
}
