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
                        .mean = {0.485, 0.456, 0.406},
                        .sd = {0.229, 0.224, 0.225},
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
    int margin = 2 * window.padding - window.kernel;
    return (sk_shape){(input.height + margin) / window.stride + 1, (input.width + margin) / window.stride + 1,
                      channels};
}

static void add_parameter(sk_graph *graph, sk_layer *layer, sk_role role)
{
    static const char *const names[SK_ROLE_COUNT] = {"weight", "bias", "running_mean", "running_var"};
    const int shape[] = {layer->out_channels, layer->in_channels, layer->kernel, layer->kernel};
    int weight_rank = layer->op == SK_OP_CONV ? 4 : layer->op == SK_OP_LINEAR ? 2 : 1;
    sk_parameter *parameter = g_new(sk_parameter, 1);
    *parameter = (sk_parameter){.key = g_strjoin(".", layer->name, names[role], NULL),
                                .role = role,
                                .rank = role == SK_WEIGHT ? weight_rank : 1,
                                .count = 1};
    for (int axis = 0; axis < parameter->rank; axis++) {
        parameter->shape[axis] = shape[axis];
        parameter->count *= (size_t)shape[axis];
    }
    layer->parameters[role] = parameter;
    g_ptr_array_add(graph->parameters, parameter);
}

/* The layer gets every role up to `last_role`. */
static sk_layer *add_layer(sk_graph *graph, const char *scope, const char *name, sk_layer layer, sk_role last_role)
{
    sk_layer *added = g_memdup2(&layer, sizeof layer);
    added->name = scope ? g_strjoin(".", scope, name, NULL) : g_strdup(name);
    for (sk_role role = SK_WEIGHT; role <= last_role; role++)
        add_parameter(graph, added, role);
    g_ptr_array_add(graph->layers, added);
    return added;
}

sk_layer *sk_conv_layer(sk_graph *graph, const char *scope, const char *name, int in, int out, int kernel, sk_bias bias)
{
    sk_layer layer = {.op = SK_OP_CONV, .in_channels = in, .out_channels = out, .kernel = kernel};
    return add_layer(graph, scope, name, layer, bias == SK_WITH_BIAS ? SK_BIAS : SK_WEIGHT);
}

sk_layer *sk_linear_layer(sk_graph *graph, const char *scope, const char *name, int in, int out)
{
    sk_layer layer = {.op = SK_OP_LINEAR, .in_channels = in, .out_channels = out, .kernel = 1};
    return add_layer(graph, scope, name, layer, SK_BIAS);
}

static sk_layer norm_layer(sk_op op, int channels, int groups)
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

static sk_node *apply_layer(sk_graph *graph, const sk_layer *layer, sk_node *input, sk_window window)
{
    g_assert(layer->in_channels == input->shape.channels);
    sk_node node = {.op = layer->op,
                    .inputs = {input},
                    .layer = layer,
                    .window = window,
                    .shape = sk_window_output(window, input->shape, layer->out_channels)};
    return sk_name(graph, layer->name, add_node(graph, node));
}

static const sk_window ONE_PIXEL = {.kernel = 1, .stride = 1};

sk_node *sk_zeros(sk_graph *graph, sk_shape shape)
{
    return add_node(graph, (sk_node){.op = SK_OP_ZEROS, .shape = shape});
}

sk_node *sk_conv(sk_graph *graph, const sk_layer *layer, sk_node *input, int stride)
{
    return apply_layer(graph, layer, input, (sk_window){layer->kernel, stride, layer->kernel / 2});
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

void sk_head(sk_graph *graph, const sk_layer *linear, sk_node *features)
{
    g_assert(sk_shape_pixels(features->shape) == 1);
    g_assert(graph->step == (int)graph->output_sources->len);
    g_array_append_val(graph->output_sources, features->sources);
    if (!graph->every_step && graph->step < graph->steps - 1)
        return;
    sk_node *logits = apply_layer(graph, linear, features, ONE_PIXEL);
    size_t slot = graph->every_step ? (size_t)graph->step : 0;
    const sk_probe probes[] = {{SK_PROBE_FEATURES, NULL, graph->step, slot, features},
                               {SK_PROBE_LOGITS, NULL, graph->step, slot, logits}};
    g_array_append_vals(graph->probes, probes, G_N_ELEMENTS(probes));
    graph->outputs[SK_OUTPUT_FEATURES] = features;
    graph->outputs[SK_OUTPUT_LOGITS] = logits;
}

sk_node *sk_conv_unit(sk_graph *graph, const sk_layer *conv, const sk_layer *norm, sk_node *input, int stride)
{
    return sk_relu(graph, sk_norm(graph, norm, sk_conv(graph, conv, input, stride)));
}
