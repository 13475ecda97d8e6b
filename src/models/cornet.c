/* The CORnet family (Kubilius et al. 2018): four areas named after the ventral stream, and a linear decoder. */
#include "models/zoo.h"

enum { AREA_COUNT = 4, NORM_GROUPS = 32 };

typedef struct {
    const char *name;
    int in, out, kernel;
} area;

static const area AREAS[AREA_COUNT] = {{"V1", 3, 64, 7}, {"V2", 64, 128, 3}, {"V4", 128, 256, 3}, {"IT", 256, 512, 3}};
static const sk_window POOL = {.kernel = 3, .stride = 2, .padding = 1};

static sk_layer *declare_decoder(sk_graph *graph, int classes)
{
    return sk_linear_layer(graph, "decoder", "linear", AREAS[AREA_COUNT - 1].out, classes);
}

void sk_build_cornet_z(sk_graph *graph, int classes)
{
    sk_node *x = sk_graph_image(graph);
    for (const area *a = AREAS; a < AREAS + AREA_COUNT; a++) {
        sk_layer *conv = sk_conv_layer(graph, a->name, "conv", a->in, a->out, a->kernel, SK_WITH_BIAS);
        x = sk_max_pool(graph, sk_relu(graph, sk_conv(graph, conv, x, a == AREAS ? 2 : 1)), POOL);
        sk_name(graph, a->name, x);
    }
    sk_head(graph, declare_decoder(graph, classes), sk_mean(graph, x));
}

typedef struct {
    const sk_layer *conv_input, *norm_input, *conv1, *norm1;
    int stride;
    sk_node *state;
} recurrent_area;

static recurrent_area declare_recurrent_area(sk_graph *graph, const area *a, sk_shape below)
{
    recurrent_area declared = {.stride = a == AREAS ? 4 : 2};
    declared.conv_input = sk_conv_layer(graph, a->name, "conv_input", a->in, a->out, a->kernel, SK_WITH_BIAS);
    declared.norm_input = sk_group_norm_layer(graph, a->name, "norm_input", a->out, NORM_GROUPS);
    declared.conv1 = sk_conv_layer(graph, a->name, "conv1", a->out, a->out, 3, SK_WITHOUT_BIAS);
    declared.norm1 = sk_group_norm_layer(graph, a->name, "norm1", a->out, NORM_GROUPS);
    declared.state =
        sk_zeros(graph, sk_window_output((sk_window){a->kernel, declared.stride, a->kernel / 2}, below, a->out));
    return declared;
}

/* An area that nothing has reached yet, with `below` NULL, still updates its state. */
static void step_recurrent_area(sk_graph *graph, recurrent_area *a, sk_node *below)
{
    sk_node *x = a->state;
    if (below)
        x = sk_add(graph, sk_conv_unit(graph, a->conv_input, a->norm_input, below, a->stride), x);
    a->state = sk_conv_unit(graph, a->conv1, a->norm1, x, 1);
}

void sk_build_cornet_rt(sk_graph *graph, int classes)
{
    recurrent_area areas[AREA_COUNT];
    sk_node *image = sk_graph_image(graph);
    for (int a = 0; a < AREA_COUNT; a++)
        areas[a] = declare_recurrent_area(graph, &AREAS[a], (a ? areas[a - 1].state : image)->shape);
    sk_layer *decoder = declare_decoder(graph, classes);
    for (graph->step = 0; graph->step < graph->steps; graph->step++) {
        sk_node *below = sk_graph_input(graph);
        for (int a = 0; a < AREA_COUNT; a++) {
            sk_node *previous = graph->step ? areas[a].state : NULL;
            step_recurrent_area(graph, &areas[a], below);
            sk_name(graph, AREAS[a].name, areas[a].state);
            below = graph->schedule == SK_SCHEDULE_SWEEP ? areas[a].state : previous;
        }
        sk_head(graph, decoder, sk_mean(graph, areas[AREA_COUNT - 1].state));
    }
}

static sk_layer *norm_of_step(sk_graph *graph, const area *a, int number, int step, int channels)
{
    g_autofree char *name = g_strdup_printf("norm%d_%d", number, step);
    return sk_batch_norm_layer(graph, a->name, name, channels);
}

/* The steps share their convolutions, but each has its own norms. The first halves the map. */
static sk_node *bottleneck_area(sk_graph *graph, const area *a, sk_node *below, int steps)
{
    int wide = 4 * a->out;
    sk_layer *conv_input = sk_conv_layer(graph, a->name, "conv_input", a->in, a->out, 1, SK_WITHOUT_BIAS);
    sk_layer *skip = sk_conv_layer(graph, a->name, "skip", a->out, a->out, 1, SK_WITHOUT_BIAS);
    sk_layer *norm_skip = sk_batch_norm_layer(graph, a->name, "norm_skip", a->out);
    sk_layer *conv1 = sk_conv_layer(graph, a->name, "conv1", a->out, wide, 1, SK_WITHOUT_BIAS);
    sk_layer *conv2 = sk_conv_layer(graph, a->name, "conv2", wide, wide, 3, SK_WITHOUT_BIAS);
    sk_layer *conv3 = sk_conv_layer(graph, a->name, "conv3", wide, a->out, 1, SK_WITHOUT_BIAS);
    sk_node *x = sk_conv(graph, conv_input, below, 1);
    for (int step = 0; step < steps; step++) {
        graph->step = step;
        sk_node *shortcut = step ? x : sk_norm(graph, norm_skip, sk_conv(graph, skip, x, 2));
        x = sk_conv_unit(graph, conv1, norm_of_step(graph, a, 1, step, wide), x, 1);
        x = sk_conv_unit(graph, conv2, norm_of_step(graph, a, 2, step, wide), x, step ? 1 : 2);
        x = sk_norm(graph, norm_of_step(graph, a, 3, step, a->out), sk_conv(graph, conv3, x, 1));
        x = sk_name(graph, a->name, sk_relu(graph, sk_add(graph, x, shortcut)));
    }
    graph->step = 0;
    return x;
}

void sk_build_cornet_s(sk_graph *graph, int classes)
{
    static const int steps[AREA_COUNT] = {1, 2, 4, 2};
    const area *v1 = &AREAS[0];
    sk_layer *conv1 = sk_conv_layer(graph, v1->name, "conv1", v1->in, v1->out, v1->kernel, SK_WITHOUT_BIAS);
    sk_layer *norm1 = sk_batch_norm_layer(graph, v1->name, "norm1", v1->out);
    sk_layer *conv2 = sk_conv_layer(graph, v1->name, "conv2", v1->out, v1->out, 3, SK_WITHOUT_BIAS);
    sk_layer *norm2 = sk_batch_norm_layer(graph, v1->name, "norm2", v1->out);
    sk_node *x = sk_max_pool(graph, sk_conv_unit(graph, conv1, norm1, sk_graph_image(graph), 2), POOL);
    x = sk_name(graph, v1->name, sk_conv_unit(graph, conv2, norm2, x, 1));
    for (int a = 1; a < AREA_COUNT; a++)
        x = bottleneck_area(graph, &AREAS[a], x, steps[a]);
    sk_head(graph, declare_decoder(graph, classes), sk_mean(graph, x));
}
