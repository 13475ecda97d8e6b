#include <inttypes.h>

#include "base/outfile.h"
#include "models/network.h"
#include "models/weights.h"

static char *channels_text(const double values[3])
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_json_open_array(json, NULL);
    for (int c = 0; c < 3; c++)
        sk_json_number(json, NULL, values[c]);
    sk_json_close_array(json);
    return g_strdup(sk_json_written(json)->str);
}

static char *names_text(const GPtrArray *names)
{
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_json_texts(json, NULL, (const char *const *)names->pdata, names->len);
    return g_strdup(sk_json_written(json)->str);
}

static bool write_parameters(const sk_network *network, const char *path, sk_error *error)
{
    const sk_graph *graph = network->graph;
    const sk_training *training = &network->checkpoint->training;
    g_autofree sk_tensor *tensors = g_new(sk_tensor, graph->parameters->len);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const sk_parameter *parameter = graph->parameters->pdata[i];
        tensors[i] = (sk_tensor){parameter->key, "F32", parameter->rank, .data = parameter->values};
        for (int axis = 0; axis < parameter->rank; axis++)
            tensors[i].shape[axis] = (uint64_t)parameter->shape[axis];
    }
    g_autofree char *classes = network->checkpoint->classes ? names_text(network->checkpoint->classes) : NULL;
    bool known = network->published || network->checkpoint->normalised; /* a guess must not become a record */
    g_autofree char *mean = known ? channels_text(graph->mean) : NULL, *sd = known ? channels_text(graph->sd) : NULL;
    g_autofree char *seed = training->seed < 0 ? NULL : g_strdup_printf("%" PRId64, training->seed);
    const sk_metadata metadata[] = {{"model", network->model},
                                    {"classes", classes},
                                    {"mean", mean},
                                    {"sd", sd},
                                    {"seed", seed},
                                    {"regimen", training->regimen},
                                    {"training", training->settings},
                                    {"photographs", training->photographs},
                                    {"converted_from", network->weights_hash.text},
                                    {0}};
    return sk_safetensors_write_described(path, tensors, graph->parameters->len, metadata, error);
}

bool sk_network_write(const sk_network *network, const char *path, sk_error *error)
{
    g_autoptr(sk_outfile) file = sk_outfile_begin(path, error);
    return file && write_parameters(network, file->partial, error) && sk_outfile_commit(file, error);
}
