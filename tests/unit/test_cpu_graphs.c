/* Small graphs through the passes and the CPU back end, against the plain network. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/backend.h"
#include "base/isa.h"
#include "models/passes.h"
#include "models/weights.h"
#include "plain_network.h"

enum { SIDE = 21, WIDTH = 20, CLASSES = 7, IMAGES = 37, IMAGE_BYTES = SIDE * SIDE * 3 };

static uint8_t images[IMAGES][IMAGE_BYTES];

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

/* Two stages of random nodes, with a link from the first to the end. */
static sk_graph *random_graph(guint32 seed)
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
    assert_true(sk_weights_allocate(graph, 1, &error));
    sk_weights_draw(graph, seed);
    return graph;
}

/* Every operation that the random graphs lack, on channels that fill no vector. */
static sk_graph *branching_graph(guint32 seed)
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
    assert_true(sk_weights_allocate(graph, 1, &error));
    sk_weights_draw(graph, seed);
    return graph;
}

static sk_graph *optimised(sk_graph *graph)
{
    sk_graph_prune(graph);
    sk_graph_fuse(graph);
    return graph;
}

typedef struct {
    size_t first, bytes;
} image_source;

static bool read_image(void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels, sk_error *error)
{
    const image_source *source = context;
    if (source->first + index >= IMAGES)
        return sk_bad_input(error, "no image %zu", source->first + index);
    memcpy(pixels, images[source->first + index], source->bytes);
    return true;
}

typedef struct {
    float features[IMAGES][WIDTH], logits[IMAGES][CLASSES];
    sk_error error;
} outputs;

static bool run(sk_graph *graph, size_t first, size_t count, int channels, int threads, outputs *out)
{
    sk_network network = {.input_size = SIDE, .classes = CLASSES, .features = WIDTH, .output_steps = 1, .graph = graph};
    image_source source = {first, (size_t)SIDE * SIDE * channels};
    sk_batch_job job = {count, channels, read_image, &source, out->logits[first], out->features[first]};
    return sk_cpu_backend.run(&network, &job, threads, &out->error);
}

static void check_against_plain(const sk_graph *plain, sk_graph *graph, int channels, guint32 seed)
{
    size_t image = seed % 11; /* of a batch that fills some groups and leaves others short */
    g_autofree double *features = plain_output(plain, SK_OUTPUT_FEATURES, images[image], channels);
    g_autofree double *logits = plain_output(plain, SK_OUTPUT_LOGITS, images[image], channels);
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        outputs out;
        assert_true(sk_isa_use(sk_isa_name(isa), &out.error) && run(graph, 0, 11, channels, 1, &out));
        if (!(plain_error(out.features[image], features, WIDTH) < 2e-5) ||
            !(plain_error(out.logits[image], logits, CLASSES) < 2e-5))
            fail_msg("graph %u differs on %s with %d channels", seed, sk_isa_name(isa), channels);
    }
}

static void random_graphs_match_the_plain_network(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 80; seed++) {
        g_autoptr(sk_graph) plain = random_graph(seed), graph = optimised(random_graph(seed));
        check_against_plain(plain, graph, seed % 4 < 2 ? 1 : 3, seed);
    }
}

static void a_branching_graph_matches_the_plain_network(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 3; seed <= 10; seed += 7) {
        g_autoptr(sk_graph) plain = branching_graph(seed), graph = optimised(branching_graph(seed));
        check_against_plain(plain, graph, seed % 2 ? 1 : 3, seed);
    }
}

static void outputs_ignore_threads_and_batch(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 15; seed++) {
        g_autoptr(sk_graph) graph = optimised(seed < 12 ? random_graph(seed) : branching_graph(seed));
        outputs alone, together;
        assert_true(sk_isa_use(sk_isa_name(seed % (sk_isa_best() + 1)), &alone.error));
        for (size_t image = 0; image < IMAGES; image++)
            assert_true(run(graph, image, 1, 1, 1, &alone));
        for (int threads = 1; threads <= 7; threads += 2) {
            assert_true(run(graph, 0, IMAGES, 1, threads, &together));
            assert_memory_equal(alone.logits, together.logits, sizeof alone.logits);
            assert_memory_equal(alone.features, together.features, sizeof alone.features);
        }
    }
}

static void a_failed_read_ends_the_run(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = optimised(random_graph(0));
    outputs out;
    assert_false(run(graph, IMAGES - 1, 2, 3, 2, &out));
    assert_string_equal(out.error.message, "no image 37");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_match_the_plain_network),
        cmocka_unit_test(a_branching_graph_matches_the_plain_network),
        cmocka_unit_test(outputs_ignore_threads_and_batch),
        cmocka_unit_test(a_failed_read_ends_the_run),
    };
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (size_t i = 0; i < sizeof images; i++)
        images[i / IMAGE_BYTES][i % IMAGE_BYTES] = (uint8_t)g_rand_int(dice);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
