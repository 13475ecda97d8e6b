/* The CORnets without top-down connections. */
#include "models/cornet.h"

const sk_area sk_cornet_areas[SK_AREA_COUNT] = {
    {"V1", 3, 64, 7, 4, 4}, {"V2", 64, 128, 3, 2, 8}, {"V4", 128, 256, 3, 2, 16}, {"IT", 256, 512, 3, 2, 32}};
static const sk_window POOL = {.kernel = 3, .stride = 2, .padding = 1};

sk_node *sk_cornet_rest(sk_graph *graph, const sk_area *area)
{
    int side = graph->input_size / area->shrinkage;
    return sk_zeros(graph, (sk_shape){side, side, area->out});
}

sk_layer *sk_cornet_decoder(sk_graph *graph, int classes)
{
    return sk_linear_layer(graph, "decoder", "linear", sk_cornet_areas[SK_AREA_IT].out, classes, SK_WITH_BIAS);
}

typedef struct {
    const sk_area *area;
    const sk_layer *conv_input, *norm_input, *conv1, *norm1;
    sk_node *state;
} recurrent_area;

static recurrent_area declare_recurrent_area(sk_graph *graph, const sk_area *a)
{
    recurrent_area declared = {.area = a, .state = sk_cornet_rest(graph, a)};
    declared.conv_input = sk_conv_layer(graph, a->name, "conv_input", a->in, a->out, a->kernel, SK_WITH_BIAS);
    declared.norm_input = sk_group_norm_layer(graph, a->name, "norm_input", a->out, SK_CORNET_GROUPS);
    declared.conv1 = sk_conv_layer(graph, a->name, "conv1", a->out, a->out, 3, SK_WITHOUT_BIAS);
    declared.norm1 = sk_group_norm_layer(graph, a->name, "norm1", a->out, SK_CORNET_GROUPS);
    return declared;
}

/* An area that nothing has reached yet, with `below` NULL, still updates its state. */
static sk_node *step_recurrent_area(sk_graph *graph, recurrent_area *a, sk_node *below)
{
    sk_node *x = a->state;
    if (below)
        x = sk_add(graph, sk_conv_unit(graph, a->conv_input, a->norm_input, below, a->area->stride), x);
    a->state = sk_conv_unit(graph, a->conv1, a->norm1, x, 1);
    return sk_name(graph, a->area->name, a->state);
}

/* From step `first_sweep` on, each area reads the one below at the same step. */
static void build_recurrent(sk_graph *graph, int classes, int first_sweep)
{
    recurrent_area areas[SK_AREA_COUNT];
    for (int a = 0; a < SK_AREA_COUNT; a++)
        areas[a] = declare_recurrent_area(graph, &sk_cornet_areas[a]);
    sk_layer *decoder = sk_cornet_decoder(graph, classes);
    for (graph->step = 0; graph->step < graph->steps; graph->step++) {
        sk_node *below = sk_graph_input(graph);
        for (int a = 0; a < SK_AREA_COUNT; a++) {
            sk_node *previous = graph->step ? areas[a].state : NULL;
            sk_node *current = step_recurrent_area(graph, &areas[a], below);
            below = graph->schedule == SK_SCHEDULE_SWEEP || graph->step >= first_sweep ? current : previous;
        }
        sk_pooled_head(graph, decoder, areas[SK_AREA_IT].state);
    }
}

void sk_build_cornet_rt(sk_graph *graph, int classes)
{
    build_recurrent(graph, classes, graph->steps);
}

void sk_build_cornet_r(sk_graph *graph, int classes)
{
    build_recurrent(graph, classes, 1);
}

/* V1 halves the map twice: in its first convolution and in its pool. */
static int stride_before_pool(int area)
{
    return sk_cornet_areas[area].stride / POOL.stride;
}

/* CORnet-Z, with the area `looped`, if there is one, taken from CORnet-RT. Each step is a whole pass. */
static void build_pooled(sk_graph *graph, int classes, int looped)
{
    const sk_layer *convs[SK_AREA_COUNT] = {0};
    recurrent_area loop = {0};
    for (int a = 0; a < SK_AREA_COUNT; a++) {
        const sk_area *area = &sk_cornet_areas[a];
        if (a == looped)
            loop = declare_recurrent_area(graph, area);
        else
            convs[a] = sk_conv_layer(graph, area->name, "conv", area->in, area->out, area->kernel, SK_WITH_BIAS);
    }
    sk_layer *decoder = sk_cornet_decoder(graph, classes);
    for (graph->step = 0; graph->step < graph->steps; graph->step++) {
        sk_node *x = sk_graph_input(graph);
        for (int a = 0; a < SK_AREA_COUNT; a++) {
            if (a == looped) {
                x = step_recurrent_area(graph, &loop, x);
                continue;
            }
            x = sk_relu(graph, sk_conv(graph, convs[a], x, stride_before_pool(a)));
            x = sk_name(graph, sk_cornet_areas[a].name, sk_max_pool(graph, x, POOL));
        }
        sk_pooled_head(graph, decoder, x);
    }
}

void sk_build_cornet_z(sk_graph *graph, int classes)
{
    build_pooled(graph, classes, SK_AREA_COUNT);
}

void sk_build_cornet_v1v1(sk_graph *graph, int classes)
{
    build_pooled(graph, classes, SK_AREA_V1);
}

void sk_build_cornet_itit(sk_graph *graph, int classes)
{
    build_pooled(graph, classes, SK_AREA_IT);
}

void sk_build_cornet_d(sk_graph *graph, int classes)
{
    enum { UNITS = 4 };
    sk_node *x = sk_graph_image(graph);
    for (int a = 0; a < SK_AREA_COUNT; a++) {
        const sk_area *area = &sk_cornet_areas[a];
        for (int unit = 0; unit < UNITS; unit++) {
            g_autofree char *scope = g_strdup_printf("%s.%d", area->name, unit);
            sk_layer *conv = sk_conv_layer(graph, scope, "conv", x->shape.channels, area->out, unit ? 3 : area->kernel,
                                           SK_WITH_BIAS);
            sk_layer *norm = sk_batch_norm_layer(graph, scope, "norm", area->out);
            x = sk_name(graph, scope, sk_conv_unit(graph, conv, norm, x, unit ? 1 : stride_before_pool(a)));
        }
        x = sk_name(graph, area->name, sk_max_pool(graph, x, POOL));
    }
    sk_pooled_head(graph, sk_cornet_decoder(graph, classes), x);
}

static sk_layer *norm_of_step(sk_graph *graph, const sk_area *a, int number, int step, int channels)
{
    g_autofree char *name = g_strdup_printf("norm%d_%d", number, step);
    return sk_batch_norm_layer(graph, a->name, name, channels);
}

/* The steps share their convolutions, but each has its own norms. The first halves the map. */
static sk_node *bottleneck_area(sk_graph *graph, const sk_area *a, sk_node *below, int steps)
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
    static const int steps[SK_AREA_COUNT] = {1, 2, 4, 2};
    const sk_area *v1 = &sk_cornet_areas[SK_AREA_V1];
    sk_layer *conv1 = sk_conv_layer(graph, v1->name, "conv1", v1->in, v1->out, v1->kernel, SK_WITHOUT_BIAS);
    sk_layer *norm1 = sk_batch_norm_layer(graph, v1->name, "norm1", v1->out);
    sk_layer *conv2 = sk_conv_layer(graph, v1->name, "conv2", v1->out, v1->out, 3, SK_WITHOUT_BIAS);
    sk_layer *norm2 = sk_batch_norm_layer(graph, v1->name, "norm2", v1->out);
    sk_node *x = sk_max_pool(graph, sk_conv_unit(graph, conv1, norm1, sk_graph_image(graph), 2), POOL);
    x = sk_name(graph, v1->name, sk_conv_unit(graph, conv2, norm2, x, 1));
    for (int a = 1; a < SK_AREA_COUNT; a++)
        x = bottleneck_area(graph, &sk_cornet_areas[a], x, steps[a]);
    sk_pooled_head(graph, sk_cornet_decoder(graph, classes), x);
}
