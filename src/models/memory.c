#include "models/memory.h"

typedef struct {
    guint first, last;
} lifetime;

static size_t end_of(const sk_placement *placement)
{
    return placement->offset + placement->capacity * placement->image_size;
}

/* Also sets each capacity. Free with g_free. */
static lifetime *find_lifetimes(const sk_graph *graph, sk_placement *placements)
{
    guint count = graph->nodes->len;
    lifetime *lives = g_new0(lifetime, count);
    for (guint index = 0; index < count; index++) {
        const sk_node *node = sk_graph_node(graph, index);
        lives[index] = (lifetime){index, index};
        for (size_t i = 0; i < G_N_ELEMENTS(node->inputs); i++)
            if (node->inputs[i])
                lives[node->inputs[i]->index].last = index;
    }
    for (guint index = 0; index < count; index++) {
        placements[index].capacity = placements[lives[index].last].group;
        /* While it fills for a larger group, all the nodes before it run again. */
        if (placements[index].capacity > placements[index].group)
            lives[index].first = 0;
    }
    return lives;
}

static bool collides(const sk_placement *a, lifetime a_life, const sk_placement *b, lifetime b_life)
{
    return a_life.first <= b_life.last && b_life.first <= a_life.last && a->offset < end_of(b) && b->offset < end_of(a);
}

sk_memory_sizes sk_plan_memory(const sk_graph *graph, sk_placement *placements)
{
    g_autofree lifetime *lives = find_lifetimes(graph, placements);
    sk_memory_sizes sizes = {0};
    for (guint index = 0; index < graph->nodes->len; index++) {
        sk_placement *placement = &placements[index];
        if (sk_graph_node(graph, index)->constant) {
            placement->capacity = 1;
            placement->offset = sizes.constants;
            sizes.constants = end_of(placement);
            continue;
        }
        placement->offset = 0;
        for (guint other = 0; other < index;) {
            if (!sk_graph_node(graph, other)->constant &&
                collides(placement, lives[index], &placements[other], lives[other])) {
                placement->offset = end_of(&placements[other]);
                other = 0;
            } else {
                other++;
            }
        }
        sizes.working = MAX(sizes.working, end_of(placement));
    }
    return sizes;
}
