#include "models/network.h"

#include "models/passes.h"
#include "models/weights.h"
#include "models/zoo.h"

static const char RANDOM_PREFIX[] = "random:";

static bool load_random(sk_network *network, const char *seed, sk_error *error)
{
    guint64 value = 0;
    /* Seeds are recorded in JSON and CSV, whose readers hold them as signed numbers. */
    if (!g_ascii_string_to_unsigned(seed, 10, 0, G_MAXINT64, &value, NULL))
        return sk_bad_input(error, "the seed in '%s%s' must be a whole number from 0 to 2^63 - 1, as in %s1",
                            RANDOM_PREFIX, seed, RANDOM_PREFIX);
    network->untrained = true;
    network->seed = value;
    if (!sk_weights_draw(network->graph, value, error))
        return false;
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (guint i = 0; i < network->graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(network->graph->parameters, i);
        sk_hasher_add(hasher, parameter->values, parameter->count * sizeof(float));
    }
    network->weights_hash = sk_hasher_result(hasher);
    return true;
}

static bool load_file(sk_network *network, const char *path, const sk_network_options *options, sk_error *error)
{
    g_autoptr(sk_safetensors) file = sk_safetensors_open(path, error);
    if (!file)
        return false;
    g_autoptr(sk_graph) with_default_head = network->graph;
    network->graph =
        sk_zoo_graph(with_default_head->model, sk_weights_classes(with_default_head, file), options, error);
    return network->graph && sk_weights_read(network->graph, file, error) &&
           sk_hash_file(path, &network->weights_hash, error);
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

sk_network *sk_network_load(const char *model, const char *weights, const sk_network_options *options, sk_error *error)
{
    g_autoptr(sk_network) network = g_new0(sk_network, 1);
    network->graph = sk_zoo_graph(model, SK_DEFAULT_CLASSES, options, error);
    if (!network->graph)
        return NULL;
    if (!(g_str_has_prefix(weights, RANDOM_PREFIX) ? load_random(network, weights + strlen(RANDOM_PREFIX), error)
                                                   : load_file(network, weights, options, error)))
        return NULL;

    sk_graph *graph = network->graph;
    sk_graph_prune(graph);
    sk_graph_fuse(graph);
    network->model = graph->model;
    network->input_size = graph->input_size;
    describe_time(network, sk_zoo_find(model, error));
    describe_recordings(network, options ? options->layer_count : 0);
    network->classes = graph->outputs[SK_OUTPUT_LOGITS]->shape.channels;
    network->features = graph->outputs[SK_OUTPUT_FEATURES]->shape.channels;
    for (int c = 0; c < 3; c++) {
        network->mean[c] = (float)graph->mean[c];
        network->sd[c] = (float)graph->sd[c];
    }
    return g_steal_pointer(&network);
}

void sk_network_free(sk_network *network)
{
    g_clear_pointer(&network->graph, sk_graph_free);
    g_free(network->recordings);
    g_free(network);
}
