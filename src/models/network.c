#include "models/network.h"

#include "base/parallel.h"
#include "models/passes.h"
#include "models/weights.h"
#include "models/zoo.h"

static bool read_seed(sk_network *network, const char *seed, sk_error *error)
{
    guint64 value = 0;
    /* Seeds are recorded in JSON and CSV, whose readers hold them as signed numbers. */
    if (!g_ascii_string_to_unsigned(seed, 10, 0, G_MAXINT64, &value, NULL))
        return sk_bad_input(error, "the seed in '%s%s' must be a whole number from 0 to 2^63 - 1, as in %s1",
                            SK_RANDOM_PREFIX, seed, SK_RANDOM_PREFIX);
    network->untrained = true;
    network->seed = value;
    return true;
}

static void draw_weights(sk_network *network)
{
    sk_weights_draw(network->graph, network->seed);
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (guint i = 0; i < network->graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(network->graph->parameters, i);
        sk_hasher_add(hasher, parameter->values, parameter->count * sizeof(float));
    }
    network->weights_hash = sk_hasher_result(hasher);
}

static bool open_file(sk_network *network, const char *path, const sk_network_options *options, sk_error *error)
{
    network->checkpoint = sk_checkpoint_open(path, error);
    if (!network->checkpoint)
        return false;
    g_autoptr(sk_graph) with_default_head = network->graph;
    network->graph = sk_zoo_graph(with_default_head->model, sk_weights_classes(with_default_head, network->checkpoint),
                                  options, error);
    return network->graph && sk_weights_check(network->graph, network->checkpoint, error);
}

static bool open_weights(sk_network *network, const char *weights, const sk_network_options *options, sk_error *error)
{
    if (g_str_has_prefix(weights, SK_RANDOM_PREFIX))
        return read_seed(network, weights + strlen(SK_RANDOM_PREFIX), error);
    if (g_str_equal(weights, "random"))
        return sk_bad_input(error,
                            "random weights need a seed: write " SK_RANDOM_PREFIX "SEED, as in " SK_RANDOM_PREFIX "1");
    if (!g_str_equal(weights, SK_PRETRAINED))
        return open_file(network, weights, options, error);
    network->published = sk_pretrained_of(network->graph->model);
    g_autofree char *path = sk_pretrained_fetch(network->graph->model, error);
    return path && open_file(network, path, options, error);
}

static void describe_recordings(sk_network *network, size_t count)
{
    network->recordings = g_new0(sk_recording, count);
    network->recording_count = count;
    for (guint i = 0; i < network->graph->probes->len; i++) {
        const sk_probe *probe = sk_graph_probe(network->graph, i);
        if (probe->kind != SK_PROBE_LAYER)
            continue;
        sk_recording *recording = &network->recordings[probe->slot];
        sk_shape shape = probe->node->shape;
        if (!recording->name)
            *recording = (sk_recording){probe->name, shape.channels, shape.height, shape.width, probe->step, 0};
        g_assert(probe->step == recording->first_step + recording->steps);
        recording->steps++;
    }
}

static void describe_time(sk_network *network, const sk_model *model)
{
    const sk_graph *graph = network->graph;
    network->steps = graph->steps;
    network->output_steps = graph->every_step ? graph->steps : 1;
    network->schedule = graph->schedule;
    network->mask_step = graph->mask_step;
    for (int step = 0; step < graph->steps; step++)
        network->output_sources[step] = sk_graph_output_sources(graph, step);
    network->steps_for_top_down =
        sk_zoo_steps_needed(model, &(sk_network_options){.schedule = graph->schedule}, SK_FROM_TOP_DOWN);
    network->reconstructed = model->reconstructed;
}

sk_network *sk_network_open(const char *model, const char *weights, const sk_network_options *options, sk_error *error)
{
    static const double halves[3] = {0.5, 0.5, 0.5};
    g_autoptr(sk_network) network = g_new0(sk_network, 1);
    network->graph = sk_zoo_graph(model, SK_DEFAULT_CLASSES, options, error);
    if (!network->graph || !open_weights(network, weights, options, error))
        return NULL;

    const sk_graph *graph = network->graph;
    network->model = graph->model;
    network->input_size = graph->input_size;
    describe_time(network, sk_zoo_find(model, error));
    describe_recordings(network, options ? options->layer_count : 0);
    network->classes = graph->outputs[SK_OUTPUT_LOGITS]->shape.channels;
    network->features = graph->outputs[SK_OUTPUT_FEATURES]->shape.channels;
    bool centred = network->published && network->published->centred;
    sk_network_normalise(network, centred ? halves : graph->mean, centred ? halves : graph->sd);
    if (network->checkpoint && network->checkpoint->normalised)
        sk_network_normalise(network, network->checkpoint->mean, network->checkpoint->sd);
    return g_steal_pointer(&network);
}

void sk_network_normalise(sk_network *network, const double mean[3], const double sd[3])
{
    for (int c = 0; c < 3; c++) {
        network->mean[c] = (float)mean[c];
        network->sd[c] = (float)sd[c];
        if (network->graph) {
            network->graph->mean[c] = mean[c];
            network->graph->sd[c] = sd[c];
        }
    }
}

static bool read_or_hash(void *context, size_t task, G_GNUC_UNUSED int worker, sk_error *error)
{
    sk_network *network = context;
    return task == 0 ? sk_weights_read(network->graph, network->checkpoint, error)
                     : sk_hash_file(network->checkpoint->path, &network->weights_hash, error);
}

bool sk_network_fill(sk_network *network, int threads, sk_error *error)
{
    if (network->foreign)
        return true;
    if (!sk_weights_allocate(network->graph, threads, error))
        return false;
    if (network->untrained)
        draw_weights(network);
    else if (!sk_parallel_for(NULL, 2, threads, read_or_hash, network, error))
        return false;
    sk_graph_prune(network->graph);
    sk_graph_fuse(network->graph);
    return true;
}

sk_network *sk_network_load(const char *model, const char *weights, const sk_network_options *options, sk_error *error)
{
    g_autoptr(sk_network) network = sk_network_open(model, weights, options, error);
    return network && sk_network_fill(network, sk_thread_count(0), error) ? g_steal_pointer(&network) : NULL;
}

void sk_network_free(sk_network *network)
{
    if (network->foreign)
        network->foreign->free(network->foreign);
    g_clear_pointer(&network->graph, sk_graph_free);
    g_clear_pointer(&network->checkpoint, sk_checkpoint_close);
    g_free(network->recordings);
    g_free(network);
}
