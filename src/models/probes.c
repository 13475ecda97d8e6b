/* The values of a graph that have names, and the choice of those to record. */
#include "base/text.h"
#include "models/graph.h"

sk_node *sk_name(sk_graph *graph, const char *name, sk_node *node)
{
    sk_probe probe = {.kind = SK_PROBE_UNREAD, .name = g_intern_string(name), .step = graph->step, .node = node};
    g_array_append_val(graph->probes, probe);
    return node;
}

/* Blocks come first: there are few of them, and they are what most people want. */
static bool refuse_layer(const sk_graph *graph, const char *name, sk_error *error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (int of_layer = 0; of_layer <= 1; of_layer++)
        for (guint i = 0; i < graph->probes->len; i++) {
            const sk_probe *probe = sk_graph_probe(graph, i);
            bool is_layer = probe->name && probe->node->layer && g_str_equal(probe->node->layer->name, probe->name);
            if (probe->name && is_layer == of_layer && !g_ptr_array_find(known, probe->name, NULL))
                g_ptr_array_add(known, (void *)probe->name);
        }
    const size_t room = sizeof error->message * 2 / 3;
    g_autoptr(GString) list = g_string_new(NULL);
    guint listed = 0;
    for (; listed < known->len && list->len < room; listed++)
        g_string_append_printf(list, "%s%s", listed ? ", " : "", (const char *)known->pdata[listed]);
    if (listed < known->len)
        g_string_append_printf(list, " and %u more, which `stimkiln models %s` lists", known->len - listed,
                               graph->model);
    return sk_bad_input(error, "%s computes no layer '%s'. Did you mean '%s'? It has: %s", graph->model, name,
                        sk_nearest_name((const char *const *)known->pdata, known->len, name), list->str);
}

bool sk_graph_record(sk_graph *graph, const char *const *names, size_t count, sk_error *error)
{
    for (size_t recording = 0; recording < count; recording++) {
        size_t size = 0;
        if (sk_find_name(names, recording, names[recording]) >= 0)
            return sk_bad_input(error, "layer '%s' is asked for twice", names[recording]);
        for (guint i = 0; i < graph->probes->len; i++) {
            sk_probe *probe = sk_graph_probe(graph, i);
            if (g_strcmp0(probe->name, names[recording]) != 0)
                continue;
            if (size && size != sk_shape_size(probe->node->shape))
                return sk_bad_input(error, "layer '%s' of %s changes its size between steps. Record another layer",
                                    probe->name, graph->model);
            probe->kind = SK_PROBE_LAYER;
            probe->slot = recording;
            size = sk_shape_size(probe->node->shape);
        }
        if (!size)
            return refuse_layer(graph, names[recording], error);
    }
    return true;
}
