#include "models/graph_json.h"

enum { FORMAT_VERSION = 2 };

static const char *const OP_NAMES[] = {
    [SK_OP_IMAGE] = "image",
    [SK_OP_MASK] = "mask",
    [SK_OP_ZEROS] = "zeros",
    [SK_OP_CONV] = "conv",
    [SK_OP_TRANSPOSED_CONV] = "transposed_conv",
    [SK_OP_LINEAR] = "linear",
    [SK_OP_BATCH_NORM] = "batch_norm",
    [SK_OP_GROUP_NORM] = "group_norm",
    [SK_OP_LAYER_NORM] = "layer_norm",
    [SK_OP_RELU] = "relu",
    [SK_OP_ADD] = "add",
    [SK_OP_MAX_POOL] = "max_pool",
    [SK_OP_AVERAGE_POOL] = "average_pool",
    [SK_OP_MEAN] = "mean",
    [SK_OP_CHANNEL_MEAN] = "channel_mean",
    [SK_OP_ENLARGE] = "enlarge",
    [SK_OP_CONCAT] = "concat",
    [SK_OP_FLATTEN] = "flatten",
};

static void write_triple(sk_json_writer *json, const char *key, const double values[3])
{
    sk_json_open_array(json, key);
    for (int i = 0; i < 3; i++)
        sk_json_number(json, NULL, values[i]);
    sk_json_close_array(json);
}

static void write_integers(sk_json_writer *json, const char *key, const int *values, int count)
{
    sk_json_open_array(json, key);
    for (int i = 0; i < count; i++)
        sk_json_integer(json, NULL, values[i]);
    sk_json_close_array(json);
}

static void write_layer(sk_json_writer *json, const sk_layer *layer)
{
    sk_json_open_object(json, layer->name);
    sk_json_text(json, "op", OP_NAMES[layer->op]);
    sk_json_integer(json, "in_channels", layer->in_channels);
    sk_json_integer(json, "out_channels", layer->out_channels);
    sk_json_bool(json, "bias", layer->parameters[SK_BIAS] != NULL);
    write_integers(json, "weight_shape", layer->parameters[SK_WEIGHT]->shape, layer->parameters[SK_WEIGHT]->rank);
    if (layer->groups)
        sk_json_integer(json, "groups", layer->groups);
    if (layer->epsilon > 0)
        sk_json_number(json, "epsilon", layer->epsilon);
    if (layer->dropout > 0)
        sk_json_number(json, "dropout", layer->dropout);
    sk_json_close_object(json);
}

static void write_node(sk_json_writer *json, const sk_node *node)
{
    g_assert(node->op < G_N_ELEMENTS(OP_NAMES));
    sk_json_open_object(json, NULL);
    sk_json_text(json, "op", OP_NAMES[node->op]);
    sk_json_open_array(json, "inputs");
    for (size_t i = 0; i < G_N_ELEMENTS(node->inputs) && node->inputs[i]; i++)
        sk_json_integer(json, NULL, node->inputs[i]->index);
    sk_json_close_array(json);
    if (node->layer)
        sk_json_text(json, "layer", node->layer->name);
    if (node->first_channel)
        sk_json_integer(json, "first_channel", node->first_channel);
    if (node->op == SK_OP_AVERAGE_POOL)
        sk_json_bool(json, "padding_counts", node->padding_rule == SK_PADDING_COUNTS);
    if (node->op == SK_OP_CONV || node->op == SK_OP_TRANSPOSED_CONV || node->op == SK_OP_MAX_POOL ||
        node->op == SK_OP_AVERAGE_POOL) {
        sk_window down = sk_window_down(node->window), across = sk_window_across(node->window);
        write_integers(json, "kernel", (const int[]){down.kernel, across.kernel}, 2);
        sk_json_integer(json, "stride", node->window.stride);
        write_integers(json, "padding", (const int[]){down.padding, across.padding}, 2);
    }
    write_integers(json, "shape", (const int[]){node->shape.channels, node->shape.height, node->shape.width}, 3);
    sk_json_bool(json, "constant", node->constant);
    sk_json_close_object(json);
}

void sk_graph_write_json(const sk_graph *graph, sk_json_writer *json)
{
    sk_json_open_object(json, NULL);
    sk_json_integer(json, "format", FORMAT_VERSION);
    sk_json_text(json, "model", graph->model);
    sk_json_integer(json, "steps", graph->steps);
    sk_json_text(json, "schedule", sk_schedule_name(graph->schedule));
    sk_json_integer(json, "input_size", graph->input_size);
    write_triple(json, "mean", graph->mean);
    write_triple(json, "sd", graph->sd);
    sk_json_open_object(json, "layers");
    for (guint i = 0; i < graph->layers->len; i++)
        write_layer(json, g_ptr_array_index(graph->layers, i));
    sk_json_close_object(json);
    sk_json_open_array(json, "nodes");
    for (guint i = 0; i < graph->nodes->len; i++)
        write_node(json, sk_graph_node(graph, i));
    sk_json_close_array(json);
    sk_json_open_object(json, "outputs");
    sk_json_integer(json, "features", graph->outputs[SK_OUTPUT_FEATURES]->index);
    sk_json_integer(json, "logits", graph->outputs[SK_OUTPUT_LOGITS]->index);
    sk_json_close_object(json);
    sk_json_open_array(json, "step_logits");
    for (guint i = 0; graph->every_step && i < graph->probes->len; i++)
        if (sk_graph_probe(graph, i)->kind == SK_PROBE_LOGITS)
            sk_json_integer(json, NULL, sk_graph_probe(graph, i)->node->index);
    sk_json_close_array(json);
    sk_json_close_object(json);
}
