#include "models/passes.h"

#include <math.h>

/* How often each node is read by a probe or by a node that leads to one. Free with g_free. */
static int *count_readers(const sk_graph *graph)
{
    int *readers = g_new0(int, graph->nodes->len);
    for (guint i = 0; i < graph->probes->len; i++)
        readers[sk_graph_probe(graph, i)->node->index] += sk_graph_probe(graph, i)->kind != SK_PROBE_UNREAD;
    for (guint index = graph->nodes->len; index-- > 0;) {
        const sk_node *node = sk_graph_node(graph, index);
        for (size_t i = 0; readers[index] && i < G_N_ELEMENTS(node->inputs); i++)
            if (node->inputs[i])
                readers[node->inputs[i]->index]++;
    }
    return readers;
}

static void drop_unread(sk_graph *graph)
{
    g_autofree int *readers = count_readers(graph);
    for (guint i = graph->probes->len; i-- > 0;)
        if (sk_graph_probe(graph, i)->kind == SK_PROBE_UNREAD)
            g_array_remove_index(graph->probes, i);
    for (guint index = graph->nodes->len; index-- > 0;)
        if (!readers[index] && !sk_node_is_input(sk_graph_node(graph, index)))
            g_ptr_array_remove_index(graph->nodes, index);
    for (guint index = 0; index < graph->nodes->len; index++)
        sk_graph_node(graph, index)->index = index;
}

static bool repeats(const sk_node *a, const sk_node *b)
{
    return a->op == b->op && a->layer == b->layer && a->first_channel == b->first_channel &&
           a->padding_rule == b->padding_rule && memcmp(a->inputs, b->inputs, sizeof a->inputs) == 0 &&
           memcmp(&a->window, &b->window, sizeof a->window) == 0 && memcmp(&a->shape, &b->shape, sizeof a->shape) == 0;
}

/* The first node that has the same value. */
static sk_node *first_equal(const sk_graph *graph, sk_node *node)
{
    for (int i = 0; node->op == SK_OP_ADD && i < 2; i++)
        if (node->inputs[i] && node->inputs[i]->op == SK_OP_ZEROS)
            return node->inputs[1 - i];
    for (guint index = 0; index < node->index; index++)
        if (repeats(sk_graph_node(graph, index), node))
            return sk_graph_node(graph, index);
    return node;
}

void sk_graph_prune(sk_graph *graph)
{
    g_autofree sk_node **replacements = g_new(sk_node *, graph->nodes->len);
    for (guint index = 0; index < graph->nodes->len; index++) {
        sk_node *node = sk_graph_node(graph, index);
        for (size_t i = 0; i < G_N_ELEMENTS(node->inputs); i++)
            if (node->inputs[i])
                node->inputs[i] = replacements[node->inputs[i]->index];
        replacements[index] = first_equal(graph, node);
    }
    for (int output = 0; output < SK_OUTPUT_COUNT; output++)
        graph->outputs[output] = replacements[graph->outputs[output]->index];
    for (guint i = 0; i < graph->probes->len; i++)
        sk_graph_probe(graph, i)->node = replacements[sk_graph_probe(graph, i)->node->index];
    drop_unread(graph);
}

static bool tail_has_room(const sk_node *host, sk_node_op op)
{
    bool product = sk_node_is_product(host);
    if (!product && host->op != SK_OP_GROUP_NORM && host->op != SK_OP_LAYER_NORM && host->op != SK_OP_COPY)
        return false;
    if (op == SK_OP_BATCH_NORM)
        return product && !host->tail.batch_norm && !host->inputs[1] && !host->tail.relu;
    return op == SK_OP_RELU || !host->inputs[1];
}

static bool can_extend(const sk_node *node, int input, const int *readers)
{
    const sk_node *host = node->inputs[input];
    return host->constant == node->constant && readers[host->index] == 1 && tail_has_room(host, node->op);
}

/* The node takes over the work of the input that it extends, so an addend is still computed before it. */
static void fuse_node(sk_node *node, const int *readers)
{
    int first = node->op == SK_OP_ADD && !can_extend(node, 0, readers) &&
                (can_extend(node, 1, readers) || node->inputs[0]->constant);
    sk_node fused = {.op = SK_OP_COPY, .inputs = {node->inputs[first]}, .shape = node->shape};
    if (can_extend(node, first, readers))
        fused = *node->inputs[first];
    if (node->op == SK_OP_BATCH_NORM) {
        fused.tail.batch_norm = node->layer;
    } else if (node->op == SK_OP_ADD) {
        fused.inputs[1] = node->inputs[1 - first];
        fused.tail.relu_before_add = fused.tail.relu;
    }
    fused.tail.relu = node->op == SK_OP_RELU;
    fused.index = node->index;
    fused.sources = node->sources;
    fused.constant = node->constant;
    *node = fused;
}

void sk_graph_fuse(sk_graph *graph)
{
    g_autofree int *readers = count_readers(graph);
    for (guint index = 0; index < graph->nodes->len; index++) {
        sk_node *node = sk_graph_node(graph, index);
        if (node->op == SK_OP_BATCH_NORM || node->op == SK_OP_ADD || node->op == SK_OP_RELU)
            fuse_node(node, readers);
    }
    drop_unread(graph);
}

static double value_of(const sk_layer *layer, sk_weight_role role, int channel)
{
    return layer && layer->parameters[role] ? layer->parameters[role]->values[channel] : 0;
}

void sk_fold_norm(const sk_node *node, float *scale, float *shift)
{
    const sk_layer *norm = node->tail.batch_norm;
    for (int c = 0; c < node->shape.channels; c++) {
        double gain = norm ? value_of(norm, SK_WEIGHT, c) / sqrt(value_of(norm, SK_RUNNING_VAR, c) + norm->epsilon) : 1;
        double bias = node->first_channel ? 0 : value_of(node->layer, SK_BIAS, c);
        double centred_bias = bias - value_of(norm, SK_RUNNING_MEAN, c);
        scale[c] = (float)gain;
        shift[c] = (float)(gain * centred_bias + value_of(norm, SK_BIAS, c));
    }
}
