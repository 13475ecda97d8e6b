#include "sample_graphs.h"

#include "models/passes.h"
#include "models/weights.h"

/* Any of the last few nodes, so that most are read and some are read twice. */
static sk_node *recent(GRand *dice, const sk_graph *graph, guint first)
{
    int end = (int)graph->nodes->len;
    return sk_graph_node(graph, g_rand_int_range(dice, MAX((int)first, end - 3), end));
}

/* Nodes from `first` on all have one shape. The layers are tied across the graph. */
static void add_random_nodes(GRand *dice, sk_graph *graph, guint first, sk_layer *const layers[4])
{
    for (int count = 0; count < 10; count++) {
        sk_node *input = recent(dice, graph, first);
        int choice = g_rand_int_range(dice, 0, 10);
        if (choice < 2)
            sk_conv(graph, layers[choice], input, 1);
        else if (choice < 4)
            sk_norm(graph, layers[choice], input);
        else if (choice < 6)
            sk_relu(graph, input);
        else if (choice < 9)
            sk_add(graph, input, sk_graph_node(graph, g_rand_int_range(dice, (int)first, (int)graph->nodes->len)));
        else
            sk_zeros(graph, input->shape);
    }
}

sk_graph *random_graph(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    sk_error error;
    sk_graph *graph = sk_graph_new("random", SIDE);
    sk_layer *stem = sk_conv_layer(graph, NULL, "stem", 3, WIDTH, 3 + 2 * (int)(seed % 3), SK_WITH_BIAS);
    sk_layer *layers[4];
    layers[0] = sk_conv_layer(graph, NULL, "wide", WIDTH, WIDTH, 3, SK_WITHOUT_BIAS);
    layers[1] = sk_conv_layer(graph, NULL, "narrow", WIDTH, WIDTH, 1, SK_WITH_BIAS);
    layers[2] = sk_batch_norm_layer(graph, NULL, "batch", WIDTH);
    layers[3] = sk_group_norm_layer(graph, NULL, "group", WIDTH, 4);
    sk_node *early = sk_conv(graph, stem, sk_graph_image(graph), 2);
    add_random_nodes(dice, graph, early->index, layers);
    sk_node *x = recent(dice, graph, early->index);
    x = seed % 2 ? sk_conv(graph, layers[0], x, 2) : sk_max_pool(graph, x, (sk_window){3, 2, 1});
    add_random_nodes(dice, graph, x->index, layers);
    x = recent(dice, graph, x->index);
    x = sk_add(graph, x, sk_conv(graph, layers[1], early, 2));
    sk_head(graph, sk_linear_layer(graph, NULL, "head", WIDTH, CLASSES, SK_WITH_BIAS), sk_mean(graph, x));
    g_assert_true(sk_weights_allocate(graph, 1, &error));
    sk_weights_draw(graph, seed);
    return graph;
}

sk_graph *branching_graph(guint32 seed)
{
    sk_error error;
    sk_graph *graph = sk_graph_new("branching", SIDE);
    const sk_window column = {7, 1, 3, SK_ONE_COLUMN};
    sk_node *fine = sk_padded_conv(graph, sk_conv_layer(graph, NULL, "stem", 3, WIDTH, 3, SK_WITH_BIAS),
                                   sk_graph_image(graph), 2, 0);
    sk_node *coarse = sk_max_pool(graph, fine, (sk_window){2, 2, 0});
    sk_node *branches[] = {
        sk_transposed_conv(graph, sk_transposed_conv_layer(graph, NULL, "down", WIDTH, 17, 5), coarse),
        sk_enlarge(graph, sk_channel_mean(graph, coarse), 2),
        sk_zeros(graph, (sk_shape){10, 10, 2}),
        sk_average_pool(graph, fine, (sk_window){3, 1, 1}, SK_PADDING_COUNTS),
        sk_average_pool(graph, fine, (sk_window){3, 1, 1}, SK_PADDING_IGNORED),
        sk_conv(graph, sk_windowed_conv_layer(graph, NULL, "column", WIDTH, 5, column), fine, 1)};
    sk_node *parts[] = {sk_concat(graph, branches, G_N_ELEMENTS(branches)), branches[1], fine, branches[2]};
    sk_node *x = sk_conv_of_stack(graph, sk_conv_layer(graph, NULL, "merge", 88, WIDTH, 5, SK_WITH_BIAS), parts, 4);
    x = sk_relu(graph, sk_add(graph, sk_norm(graph, sk_layer_norm_layer(graph, "norm", x->shape), x), fine));
    x = sk_linear(graph, sk_linear_layer(graph, NULL, "hidden", 100 * WIDTH, WIDTH, SK_WITHOUT_BIAS),
                  sk_flatten(graph, x));
    sk_head(graph, sk_linear_layer(graph, NULL, "head", WIDTH, CLASSES, SK_WITH_BIAS), x);
    g_assert_true(sk_weights_allocate(graph, 1, &error));
    sk_weights_draw(graph, seed);
    return graph;
}

sk_graph *optimised(sk_graph *graph)
{
    sk_graph_prune(graph);
    sk_graph_fuse(graph);
    return graph;
}
