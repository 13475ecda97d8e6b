/* CT and CLT of Maniquet et al. 2025, from the paper's equations. docs/models.md gives what is assumed. */
#include "models/cornet.h"

typedef struct {
    const sk_layer *conv, *norm;
} unit;

typedef struct {
    unit forward, lateral, top_down, merge; /* CT has no lateral unit */
} area_units;

static unit declare_unit(sk_graph *graph, const sk_area *area, const char *suffix, int in, int kernel)
{
    g_autofree char *conv_name = g_strconcat("conv_", suffix, NULL), *norm_name = g_strconcat("norm_", suffix, NULL);
    const sk_layer *conv = sk_conv_layer(graph, area->name, conv_name, in, area->out, kernel, SK_WITH_BIAS);
    return (unit){conv, sk_group_norm_layer(graph, area->name, norm_name, area->out, SK_CORNET_GROUPS)};
}

static int top_down_channels(int area)
{
    return MAX(SK_AREA_IT - area, 1);
}

static area_units declare_area(sk_graph *graph, int a, bool lateral)
{
    const sk_area *area = &sk_cornet_areas[a];
    area_units units = {.forward = declare_unit(graph, area, "ff", area->in, area->kernel)};
    if (lateral)
        units.lateral = declare_unit(graph, area, "rr", area->out, 1);
    units.top_down = declare_unit(graph, area, "td", top_down_channels(a), area->kernel);
    units.merge = declare_unit(graph, area, "out", (2 + lateral) * area->out, area->kernel);
    return units;
}

/* A channel for each higher area, nearest first, at the size of this area's input. */
static sk_node *top_down_maps(sk_graph *graph, int a, sk_node *const *previous)
{
    int side = previous[a]->shape.width * sk_cornet_areas[a].stride;
    if (graph->step == 0 || a == SK_AREA_IT)
        return sk_zeros(graph, (sk_shape){side, side, top_down_channels(a)});
    sk_node *maps[SK_AREA_COUNT];
    for (int above = a + 1; above < SK_AREA_COUNT; above++)
        maps[above] = sk_enlarge(graph, sk_channel_mean(graph, previous[above]), side / previous[above]->shape.width);
    return sk_top_down(sk_concat(graph, maps + a + 1, top_down_channels(a)));
}

/* `below` is NULL while nothing has reached the area. */
static sk_node *step_area(sk_graph *graph, int a, const area_units *units, sk_node *below, sk_node *const *previous)
{
    const sk_area *area = &sk_cornet_areas[a];
    sk_node *parts[3];
    int count = 0;
    parts[count++] = below ? sk_conv_unit(graph, units->forward.conv, units->forward.norm, below, area->stride)
                           : sk_cornet_rest(graph, area);
    if (units->lateral.conv)
        parts[count++] = sk_conv_unit(graph, units->lateral.conv, units->lateral.norm, previous[a], 1);
    parts[count++] = sk_conv_unit(graph, units->top_down.conv, units->top_down.norm, top_down_maps(graph, a, previous),
                                  area->stride);
    sk_node *merged = sk_conv_of_stack(graph, units->merge.conv, parts, count);
    return sk_name(graph, area->name, sk_relu(graph, sk_norm(graph, units->merge.norm, merged)));
}

static void build(sk_graph *graph, int classes, bool lateral)
{
    area_units units[SK_AREA_COUNT];
    sk_node *previous[SK_AREA_COUNT], *current[SK_AREA_COUNT];
    for (int a = 0; a < SK_AREA_COUNT; a++) {
        units[a] = declare_area(graph, a, lateral);
        previous[a] = sk_cornet_rest(graph, &sk_cornet_areas[a]);
    }
    sk_layer *decoder = sk_cornet_decoder(graph, classes);
    for (graph->step = 0; graph->step < graph->steps; graph->step++) {
        sk_node *below = sk_graph_input(graph);
        for (int a = 0; a < SK_AREA_COUNT; a++) {
            current[a] = step_area(graph, a, &units[a], below, previous);
            below = graph->schedule == SK_SCHEDULE_SWEEP ? current[a] : graph->step ? previous[a] : NULL;
        }
        sk_pooled_head(graph, decoder, current[SK_AREA_IT]);
        memcpy(previous, current, sizeof previous);
    }
}

void sk_build_cornet_t(sk_graph *graph, int classes)
{
    build(graph, classes, false);
}

void sk_build_cornet_lt(sk_graph *graph, int classes)
{
    build(graph, classes, true);
}
