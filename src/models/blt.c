/* The B family: bottom-up, lateral and top-down connections that add, as in KietzmannLab/BLT-pytorch-CCN23. */
#include "models/zoo.h"

enum { AREA_COUNT = 4, KERNEL = 5, RETINA_CHANNELS = 32, DEEP_CONVS = 3 };
enum { LATERAL = 1, TOP_DOWN = 2, DEEP = 4 };

static const char *const AREA_NAMES[AREA_COUNT] = {"v1", "v2", "v4", "it"};
static const sk_window POOL = {.kernel = 2, .stride = 2};

/* Layers that the variant lacks are NULL. */
typedef struct {
    const sk_layer *bottom_up[DEEP_CONVS], *lateral, *top_down, *norm;
    sk_node *state;
} area;

static area declare_area(sk_graph *graph, int index, unsigned variant)
{
    const char *name = AREA_NAMES[index];
    int in = RETINA_CHANNELS << index, out = 2 * in, side = graph->input_size >> index;
    area a = {0};
    for (int i = 0; i < (variant & DEEP ? DEEP_CONVS : 1); i++) {
        g_autofree char *scope = variant & DEEP ? g_strdup_printf("%s.%d", name, i) : g_strdup(name);
        a.bottom_up[i] = sk_conv_layer(graph, scope, "bottom_up", i ? out : in, out, KERNEL, SK_WITHOUT_BIAS);
    }
    if (variant & LATERAL)
        a.lateral = sk_conv_layer(graph, name, "lateral", out, out, KERNEL, SK_WITHOUT_BIAS);
    if (variant & TOP_DOWN && index < AREA_COUNT - 1)
        a.top_down = sk_transposed_conv_layer(graph, name, "top_down", 2 * out, out, KERNEL);
    g_autofree char *norm_name = g_strconcat(name, "_ln", NULL);
    a.norm = sk_layer_norm_layer(graph, norm_name, (sk_shape){side, side, out});
    return a;
}

/* The areas step from v1 upwards, so the state of the one above is still that of the step before. */
static sk_node *step_area(sk_graph *graph, area *areas, int index, sk_node *below)
{
    area *a = &areas[index];
    sk_node *x = index ? sk_max_pool(graph, below, POOL) : below;
    for (int i = 0; i < DEEP_CONVS && a->bottom_up[i]; i++)
        x = sk_conv(graph, a->bottom_up[i], x, 1);
    /* The authors' code holds v1's lateral and top-down weights, but never applies them. */
    bool recurs = graph->step > 0 && index > 0;
    if (recurs && a->lateral)
        x = sk_add(graph, sk_conv(graph, a->lateral, a->state, 1), x);
    if (recurs && a->top_down)
        x = sk_add(graph, sk_top_down(sk_transposed_conv(graph, a->top_down, a[1].state)), x);
    a->state = sk_relu(graph, sk_norm(graph, a->norm, x));
    return sk_name(graph, AREA_NAMES[index], a->state);
}

static void build(sk_graph *graph, int classes, unsigned variant)
{
    const int width = RETINA_CHANNELS << AREA_COUNT;
    sk_layer *retina = sk_conv_layer(graph, NULL, "retina", 3, RETINA_CHANNELS, KERNEL, SK_WITH_BIAS);
    area areas[AREA_COUNT];
    for (int a = 0; a < AREA_COUNT; a++)
        areas[a] = declare_area(graph, a, variant);
    sk_layer *lateral =
        variant & LATERAL ? sk_linear_layer(graph, "gap", "lateral", width, width, SK_WITHOUT_BIAS) : NULL;
    sk_layer *norm = sk_layer_norm_layer(graph, "gap_ln", (sk_shape){1, 1, width});
    sk_layer *readout = sk_linear_layer(graph, NULL, "readout", width, classes, SK_WITH_BIAS);
    sk_node *gap = NULL, *seen = NULL;
    for (graph->step = 0; graph->step < graph->steps; graph->step++) {
        /* The authors' code applies the retina once for each picture, outside its loop. */
        sk_node *input = sk_graph_input(graph);
        seen = seen && seen->inputs[0] == input ? sk_name(graph, retina->name, seen) : sk_conv(graph, retina, input, 1);
        sk_node *x = sk_relu(graph, seen);
        for (int a = 0; a < AREA_COUNT; a++)
            x = step_area(graph, areas, a, x);
        x = sk_mean(graph, x);
        if (gap && lateral)
            x = sk_add(graph, sk_linear(graph, lateral, gap), x);
        gap = sk_name(graph, "gap", sk_relu(graph, sk_norm(graph, norm, x)));
        sk_head(graph, readout, gap);
    }
}

void sk_build_b(sk_graph *graph, int classes)
{
    build(graph, classes, 0);
}

void sk_build_bl(sk_graph *graph, int classes)
{
    build(graph, classes, LATERAL);
}

void sk_build_bt(sk_graph *graph, int classes)
{
    build(graph, classes, TOP_DOWN);
}

void sk_build_blt(sk_graph *graph, int classes)
{
    build(graph, classes, LATERAL | TOP_DOWN);
}

void sk_build_bd(sk_graph *graph, int classes)
{
    build(graph, classes, DEEP);
}
