#include "backends/cpu/engine.h"

#include "backends/cpu/conv.h"
#include "backends/cpu/map_ops.h"
#include "models/memory.h"
#include "models/passes.h"

/* What the weights in all their forms and the threads' workspaces may take together. */
static const size_t MEMORY_LIMIT = 2500000000;
/* Set aside for each thread before its real need is known. */
static const size_t USUAL_WORKSPACE = 100000000;

typedef struct {
    const sk_cpu_conv *conv;
    float *scale, *shift;
    GSList *probes;
} prepared_node;

struct sk_cpu_engine {
    const sk_graph *graph;
    int channels;
    size_t images, shared_bytes;
    float normalised[3][256];
    sk_grey grey;
    GPtrArray *convs;
    GHashTable *factors; /* owns the nodes' scales and shifts: by layer for layer norms, else by node */
    prepared_node *nodes;
    sk_placement *placements;
    size_t map_floats, scratch_bytes; /* a workspace holds the maps, then the scratch memory of one node */
    float *constants;
};

static size_t pitch_of(const sk_cpu_engine *engine, const sk_node *node)
{
    return sk_node_is_input(node) ? (size_t)engine->channels : sk_pitch(node->shape.channels);
}

static float *map_of(const sk_cpu_engine *engine, float *workspace, const sk_node *node, size_t image)
{
    const sk_placement *place = &engine->placements[node->index];
    return (node->constant ? engine->constants : workspace) + place->offset +
           image % place->capacity * place->image_size;
}

static sk_operands operands_of(const sk_cpu_engine *engine, float *workspace, const sk_node *node, size_t first,
                               size_t count)
{
    const sk_node *addend = node->inputs[1];
    return (sk_operands){.count = count,
                         .input = map_of(engine, workspace, node->inputs[0], first),
                         .addend = addend ? map_of(engine, workspace, addend, first) : NULL,
                         .addend_step = addend && !addend->constant ? engine->placements[addend->index].image_size : 0,
                         .output = map_of(engine, workspace, node, first)};
}

static void run_node(const sk_cpu_engine *engine, float *workspace, const sk_node *node, size_t first, size_t count)
{
    const prepared_node *prepared = &engine->nodes[node->index];
    sk_finish finish = {prepared->scale, prepared->shift, node->tail.relu_before_add, node->tail.relu};
    void *scratch = workspace + engine->map_floats;
    if (prepared->conv) {
        sk_operands operands = operands_of(engine, workspace, node, first, count);
        prepared->conv->run(prepared->conv, &operands, &finish, scratch);
        return;
    }
    for (size_t image = first; image < first + count; image++) {
        const float *inputs[SK_MAX_INPUTS] = {0};
        for (int i = 0; i < SK_MAX_INPUTS && node->inputs[i]; i++)
            inputs[i] = map_of(engine, workspace, node->inputs[i], image);
        sk_run_map_op(node, inputs, map_of(engine, workspace, node, image), finish, scratch);
    }
}

static void normalise_input(const sk_cpu_engine *engine, const sk_node *node, const uint8_t *pixels, float *map)
{
    size_t channels = (size_t)engine->channels, size = sk_shape_pixels(node->shape) * channels;
    pixels += node->op == SK_OP_MASK ? size : 0;
    for (size_t c = 0; c < channels; c++)
        for (size_t i = c; i < size; i += channels)
            map[i] = engine->normalised[c][pixels[i]];
}

bool sk_cpu_engine_feed(const sk_cpu_engine *engine, float *workspace, const uint8_t *pixels, size_t image,
                        size_t count, const sk_cpu_sink *sink, sk_error *error)
{
    size_t arrived = image + 1;
    for (guint index = 0; index < engine->graph->nodes->len; index++) {
        const sk_node *node = sk_graph_node(engine->graph, index);
        size_t group = engine->placements[index].group, first = image / group * group;
        if (arrived % group && arrived < count)
            break;
        if (sk_node_is_input(node))
            normalise_input(engine, node, pixels, map_of(engine, workspace, node, image));
        else if (!node->constant)
            run_node(engine, workspace, node, first, arrived - first);
        for (const GSList *probe = engine->nodes[index].probes; probe; probe = probe->next)
            for (size_t done = first; done < arrived; done++)
                if (!sink->take(sink->context, probe->data, done, map_of(engine, workspace, node, done), error))
                    return false;
    }
    return true;
}

/* A grey image is normalised as the red channel is, and the first layer derives the other two. */
static void prepare_input(sk_cpu_engine *engine)
{
    const double *mean = engine->graph->mean, *sd = engine->graph->sd;
    for (int c = 0; c < 3; c++) {
        for (int byte = 0; byte < 256; byte++)
            engine->normalised[c][byte] = (float)((byte / 255.0 - mean[c]) / sd[c]);
        engine->grey.gain[c] = sd[0] / sd[c];
        engine->grey.offset[c] = (mean[0] - mean[c]) / sd[c];
    }
}

/* How many maps the node's weights will be applied to, over all steps and images. */
static size_t count_uses(const sk_cpu_engine *engine, const sk_node *node)
{
    size_t uses = 0;
    for (guint index = 0; index < engine->graph->nodes->len; index++) {
        const sk_node *other = sk_graph_node(engine->graph, index);
        if (other->layer == node->layer && other->first_channel == node->first_channel &&
            other->window.stride == node->window.stride)
            uses += other->constant ? 1 : engine->images;
    }
    return uses;
}

static size_t bytes_left(const sk_cpu_engine *engine, size_t reserved)
{
    return MEMORY_LIMIT - MIN(engine->shared_bytes + reserved, MEMORY_LIMIT);
}

/* Steps that apply the same weights in the same way share one packed copy. */
static const sk_cpu_conv *prepare_conv(sk_cpu_engine *engine, const sk_node *node, int threads, sk_error *error)
{
    const sk_node *input = node->inputs[0];
    size_t taps = sk_window_taps(node->window);
    sk_conv_spec spec = {.weights = node->layer->parameters[SK_WEIGHT]->values + node->first_channel * taps,
                         .layer_inputs = node->layer->in_channels,
                         .transposed = node->op == SK_OP_TRANSPOSED_CONV,
                         .input = input->shape,
                         .output = node->shape,
                         .window = node->window,
                         .input_pitch = pitch_of(engine, input),
                         .images = count_uses(engine, node),
                         .spare_bytes =
                             bytes_left(engine, MIN((size_t)threads * USUAL_WORKSPACE, MEMORY_LIMIT * 3 / 4)),
                         .grey = sk_node_is_input(input) && engine->channels == 1 ? &engine->grey : NULL};
    for (guint i = 0; i < engine->convs->len; i++) {
        const sk_cpu_conv *conv = g_ptr_array_index(engine->convs, i);
        if (conv->spec.weights == spec.weights && conv->spec.input_pitch == spec.input_pitch &&
            memcmp(&conv->spec.input, &spec.input, sizeof spec.input) == 0 &&
            memcmp(&conv->spec.window, &spec.window, sizeof spec.window) == 0)
            return conv;
    }
    sk_cpu_conv *conv = sk_cpu_conv_new(&spec, threads, error);
    if (conv) {
        g_ptr_array_add(engine->convs, conv);
        engine->shared_bytes += conv->weight_bytes;
    }
    return conv;
}

static bool prepare_node(sk_cpu_engine *engine, const sk_node *node, int threads, sk_error *error)
{
    prepared_node *prepared = &engine->nodes[node->index];
    size_t pitch = sk_pitch(node->shape.channels), scratch_bytes = sk_map_op_scratch_bytes(node);
    bool product = sk_node_is_product(node);
    /* The image's channels are not padded, which only a convolution can read. */
    g_assert(!node->inputs[1] || !sk_node_is_input(node->inputs[1]));
    g_assert(!node->inputs[0] || !sk_node_is_input(node->inputs[0]) || product);
    if (product || node->op == SK_OP_COPY) {
        prepared->scale = g_new0(float, 2 * pitch);
        prepared->shift = prepared->scale + pitch;
        sk_fold_norm(node, prepared->scale, prepared->shift);
        g_hash_table_insert(engine->factors, (void *)node, prepared->scale);
    }
    if (node->op == SK_OP_LAYER_NORM) {
        if (!g_hash_table_contains(engine->factors, node->layer))
            g_hash_table_insert(engine->factors, (void *)node->layer, sk_layer_norm_factors(node, error));
        prepared->scale = g_hash_table_lookup(engine->factors, node->layer);
        if (!prepared->scale)
            return false;
        prepared->shift = prepared->scale + sk_shape_pixels(node->shape) * pitch;
    }
    if (product) {
        prepared->conv = prepare_conv(engine, node, threads, error);
        if (!prepared->conv)
            return false;
        scratch_bytes = prepared->conv->scratch_bytes;
    }
    engine->scratch_bytes = MAX(engine->scratch_bytes, scratch_bytes);
    return true;
}

/* Large maps go image by image and stay in the cache. Small ones wait for company, to share the fetching of weights. */
static bool plan_memory(sk_cpu_engine *engine, size_t batch, sk_error *error)
{
    size_t group = 1;
    for (guint index = 0; index < engine->graph->nodes->len; index++) {
        const sk_node *node = sk_graph_node(engine->graph, index);
        const sk_cpu_conv *conv = node->constant ? NULL : engine->nodes[index].conv;
        size_t pixels = sk_shape_pixels(node->shape);
        while (conv && group < batch && group < conv->images_wanted)
            group *= 2;
        engine->placements[index] = (sk_placement){.image_size = pixels * pitch_of(engine, node), .group = group};
    }
    sk_memory_sizes sizes = sk_plan_memory(engine->graph, engine->placements);
    engine->map_floats = sk_ceil_div(sizes.working, SK_WIDEST_VECTOR) * SK_WIDEST_VECTOR;
    engine->constants = sk_alloc(sizes.constants, sizeof(float), error);
    if (engine->constants)
        memset(engine->constants, 0, sizes.constants * sizeof(float));
    return engine->constants != NULL;
}

static bool compute_constants(sk_cpu_engine *engine, sk_error *error)
{
    g_autofree float *workspace = sk_cpu_engine_workspace(engine, error);
    for (guint index = 0; workspace && index < engine->graph->nodes->len; index++) {
        const sk_node *node = sk_graph_node(engine->graph, index);
        if (node->constant && node->op != SK_OP_ZEROS)
            run_node(engine, workspace, node, 0, 1);
    }
    return workspace != NULL;
}

sk_cpu_engine *sk_cpu_engine_new(const sk_graph *graph, int channels, size_t images, size_t batch, int threads,
                                 sk_error *error)
{
    g_autoptr(sk_cpu_engine) engine = g_new(sk_cpu_engine, 1);
    *engine = (sk_cpu_engine){.graph = graph,
                              .factors = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .channels = channels,
                              .images = images,
                              .shared_bytes = sk_graph_trainable_values(graph) * sizeof(float),
                              .convs = g_ptr_array_new_with_free_func((GDestroyNotify)sk_cpu_conv_free),
                              .nodes = g_new0(prepared_node, graph->nodes->len),
                              .placements = g_new0(sk_placement, graph->nodes->len)};
    prepare_input(engine);
    for (guint i = 0; i < graph->probes->len; i++) {
        sk_probe *probe = sk_graph_probe(graph, i);
        prepared_node *probed = &engine->nodes[probe->node->index];
        probed->probes = g_slist_prepend(probed->probes, probe);
    }
    for (guint index = 0; index < graph->nodes->len; index++)
        if (!prepare_node(engine, sk_graph_node(graph, index), threads, error))
            return NULL;
    return plan_memory(engine, batch, error) && compute_constants(engine, error) ? g_steal_pointer(&engine) : NULL;
}

void sk_cpu_engine_free(sk_cpu_engine *engine)
{
    for (guint index = 0; index < engine->graph->nodes->len; index++)
        g_slist_free(engine->nodes[index].probes);
    g_hash_table_unref(engine->factors);
    g_ptr_array_unref(engine->convs);
    g_free(engine->nodes);
    g_free(engine->placements);
    g_free(engine->constants);
    g_free(engine);
}

static size_t workspace_bytes(const sk_cpu_engine *engine)
{
    return engine->map_floats * sizeof(float) + engine->scratch_bytes;
}

int sk_cpu_engine_most_threads(const sk_cpu_engine *engine)
{
    /* A thread also has a stack, its pixels and a recorded layer, and memory comes in huge pages. */
    const size_t besides = 16 << 20;
    return (int)MAX(bytes_left(engine, 0) / (workspace_bytes(engine) + besides), 1);
}

float *sk_cpu_engine_workspace(const sk_cpu_engine *engine, sk_error *error)
{
    return sk_alloc(workspace_bytes(engine), 1, error);
}
