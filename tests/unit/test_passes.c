/* What the passes remove. That they keep a graph's values is tested in test_cpu_graphs.c. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "models/memory.h"
#include "models/passes.h"
#include "models/zoo.h"

static sk_graph *graph_of(const char *model)
{
    sk_error error;
    sk_graph *graph = sk_zoo_graph(model, SK_DEFAULT_CLASSES, NULL, &error);
    assert_non_null(graph);
    return graph;
}

static size_t count_ops(const sk_graph *graph, sk_node_op op)
{
    size_t count = 0;
    for (guint i = 0; i < graph->nodes->len; i++)
        count += sk_graph_node(graph, i)->op == op;
    return count;
}

/* In units of 100,000 multiply-adds for each image. */
static size_t work(const sk_graph *graph, bool with_constants)
{
    size_t total = 0;
    for (guint i = 0; i < graph->nodes->len; i++) {
        const sk_node *node = sk_graph_node(graph, i);
        if ((node->op == SK_OP_CONV || node->op == SK_OP_LINEAR) && (with_constants || !node->constant))
            total += node->layer->parameters[SK_WEIGHT]->count * sk_shape_pixels(node->shape);
    }
    return (total + 50000) / 100000;
}

/* Of five steps, each area needs two that depend on the image, and V1's input is the same in both. */
static void pruning_leaves_the_work_that_reaches_the_logits(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = graph_of("cornet_rt");
    assert_int_equal(work(graph, true), 31538);
    sk_graph_prune(graph);
    assert_int_equal(work(graph, false), 13017);
}

static void fusion_absorbs_every_norm_sum_and_relu_of_a_resnet(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = graph_of("resnet18");
    sk_graph_fuse(graph);
    assert_int_equal(count_ops(graph, SK_OP_CONV), 20);
    assert_int_equal(graph->nodes->len, 20 + 4); /* with the image, the pool, the mean and the head */
}

static void fusion_leaves_a_recorded_layer_as_it_was(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = sk_graph_new("tiny", 1);
    sk_node *conv = sk_conv(graph, sk_conv_layer(graph, NULL, "conv", 3, 4, 1, SK_WITH_BIAS), sk_graph_image(graph), 1);
    sk_head(graph, sk_linear_layer(graph, NULL, "head", 4, 2, SK_WITH_BIAS), sk_relu(graph, conv));
    sk_error error;
    assert_true(sk_graph_record(graph, (const char *[]){"conv"}, 1, &error));
    sk_graph_fuse(graph);
    assert_int_equal(sk_graph_probe(graph, 0)->kind, SK_PROBE_LAYER);
    assert_false(sk_graph_probe(graph, 0)->node->tail.relu);
    assert_true(graph->outputs[SK_OUTPUT_LOGITS]->inputs[0]->tail.relu);
}

static void a_chain_needs_room_for_two_maps(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = graph_of("cornet_z");
    g_autofree sk_placement *placements = g_new(sk_placement, graph->nodes->len);
    for (guint i = 0; i < graph->nodes->len; i++)
        placements[i] = (sk_placement){.image_size = 10, .group = 4};
    assert_int_equal(sk_plan_memory(graph, placements).working, 2 * 10 * 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_leaves_the_work_that_reaches_the_logits),
        cmocka_unit_test(fusion_absorbs_every_norm_sum_and_relu_of_a_resnet),
        cmocka_unit_test(fusion_leaves_a_recorded_layer_as_it_was),
        cmocka_unit_test(a_chain_needs_room_for_two_maps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
