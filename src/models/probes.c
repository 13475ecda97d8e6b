/* The values of a graph that have names, and the choice of those to record. */
#include "base/text.h"
#include "models/graph.h"

sk_node *sk_name(sk_graph *graph, const char *name, sk_node *node)
{
    sk_probe probe = {.kind = SK_PROBE_UNREAD, .name = g_intern_string(name), .step = graph->step, .node = node};
    g_array_append_val(graph->probes, probe);
    return node;
}

static bool names_a_layer(const sk_graph *graph, const char *name)
{
    for (guint i = 0; i < graph->layers->len; i++)
        if (g_str_equal(((const sk_layer *)graph->layers->pdata[i])->name, name))
            return true;
    return false;
}

GPtrArray *sk_graph_named_probes(const sk_graph *graph)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *blocks = g_ptr_array_new(), *layers = g_ptr_array_new();
    for (guint i = 0; i < graph->probes->len; i++) {
        sk_probe *probe = sk_graph_probe(graph, i);
        if (probe->name && g_hash_table_add(seen, (void *)probe->name))
            g_ptr_array_add(names_a_layer(graph, probe->name) ? layers : blocks, probe);
    }
    g_ptr_array_extend_and_steal(blocks, layers);
    return blocks;
}

static bool refuse_layer(const sk_graph *graph, const char *name, sk_error *error)
{
    g_autoptr(GPtrArray) known = sk_graph_named_probes(graph);
    for (guint i = 0; i < known->len; i++)
        known->pdata[i] = (void *)((const sk_probe *)known->pdata[i])->name;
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
