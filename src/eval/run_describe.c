/* What run.json says. */
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "eval/run.h"

/* Both paths are absolute and free of links. */
static char *relative_path(const char *from_folder, const char *to)
{
    g_auto(GStrv) from_parts = g_strsplit(from_folder, "/", -1);
    g_auto(GStrv) to_parts = g_strsplit(to, "/", -1);
    size_t shared = 0;
    while (from_parts[shared] && g_strcmp0(from_parts[shared], to_parts[shared]) == 0)
        shared++;
    GString *path = g_string_new(NULL);
    for (size_t i = shared; from_parts[i]; i++)
        g_string_append(path, "../");
    g_autofree char *rest = g_strjoinv("/", to_parts + shared);
    return g_string_free(g_string_append(path, rest), FALSE);
}

static void describe_set(sk_json_writer *json, const char *key, const sk_set *set, const sk_outdir *outdir)
{
    g_autofree char *real = realpath(set->path, NULL);
    g_autofree char *absolute = g_canonicalize_filename(real ? real : set->path, NULL);
    g_autofree char *relative = relative_path(sk_outdir_final(outdir), absolute);
    sk_json_open_object(json, key);
    sk_json_text(json, "name", set->name);
    sk_json_text(json, "hash", set->hash);
    sk_json_text(json, "relative_path", relative);
    sk_json_text(json, "absolute_path", absolute);
    sk_json_integer(json, "stimuli", (int64_t)set->stimulus_count);
    sk_json_close_object(json);
}

static void describe_channels(sk_json_writer *json, const char *key, const float values[3])
{
    sk_json_open_array(json, key);
    for (int channel = 0; channel < 3; channel++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE]; /* 0.485, not the 0.48500001430511475 of its double */
        sk_json_number(json, NULL, g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.7g", values[channel]), NULL));
    }
    sk_json_close_array(json);
}

static void describe_schedule(sk_json_writer *json, const sk_network *network, const sk_eval_options *options)
{
    sk_json_open_object(json, "schedule");
    sk_json_text(json, "name", sk_schedule_name(network->schedule));
    sk_json_integer(json, "steps", network->steps);
    sk_json_bool(json, "every_step", sk_has_every_step(options));
    if (network->mask_step)
        sk_json_integer(json, "mask_step", network->mask_step);
    if (network->steps_for_top_down)
        sk_json_integer(json, "steps_for_top_down", network->steps_for_top_down);
    if (options->threshold)
        sk_json_number(json, "threshold", options->threshold);
    sk_json_open_array(json, "blind_steps");
    for (int step = 0; step < network->steps; step++)
        if (!(network->output_sources[step] & SK_FROM_STIMULUS))
            sk_json_integer(json, NULL, step);
    sk_json_close_array(json);
    sk_json_close_object(json);
}

static void describe_training(sk_json_writer *json, const sk_network *network, const sk_set *set)
{
    const sk_training *training = sk_network_training(network);
    const char *photographs = network->checkpoint ? network->checkpoint->training.photographs : NULL;
    if (photographs)
        sk_json_bool(json, "photographs_unknown", sk_overlap_is_unknown(photographs, set));
    if (!training)
        return;
    sk_json_open_object(json, "training");
    sk_json_integer(json, "seed", training->seed);
    if (training->settings) {
        const char *regimen = training->regimen ? training->regimen : "training";
        g_autofree char *identity = g_strconcat(regimen, "\n", training->settings, NULL);
        sk_json_text(json, "regimen", regimen);
        sk_json_text(json, "settings", training->settings);
        sk_json_text(json, "hash", sk_hash_bytes(identity, strlen(identity)).text);
    }
    sk_json_close_object(json);
}

static void describe_network(sk_json_writer *json, const sk_evaluation *evaluation)
{
    const sk_network *network = evaluation->engine->network;
    sk_json_text(json, "observer", evaluation->observer);
    sk_json_text(json, "model", network->model);
    sk_json_bool(json, "reconstructed", network->reconstructed);
    describe_schedule(json, network, evaluation->options);
    sk_json_open_object(json, "weights");
    sk_json_text(json, "source", evaluation->weights);
    g_autofree char *address = network->published ? sk_pretrained_address(network->published) : NULL;
    if (address)
        sk_json_text(json, "address", address);
    sk_json_text(json, "hash", network->weights_hash.text);
    sk_json_bool(json, "untrained", network->untrained);
    describe_training(json, network, evaluation->readout->set);
    sk_json_close_object(json);
    sk_json_open_object(json, "preprocessing");
    sk_json_integer(json, "input_size", network->input_size);
    sk_json_text(json, "resize", "bilinear, anti-aliased");
    if (evaluation->options->crop)
        sk_json_number(json, "crop", evaluation->options->crop);
    else
        sk_json_text(json, "crop", "none");
    describe_channels(json, "mean", network->mean);
    describe_channels(json, "sd", network->sd);
    sk_json_close_object(json);
    const sk_device *device = evaluation->engine->device;
    bool on_gpu = device->backend == &sk_cuda_backend;
    sk_json_text(json, "device", device->backend->name);
    sk_json_text(json, "instruction_set", on_gpu ? device->gpu.architecture : sk_isa_name(sk_isa_current()));
    if (on_gpu)
        sk_json_text(json, "gpu", device->gpu.description);
    if (network->foreign)
        sk_json_text(json, "runtime", network->foreign->runtime);
    sk_json_text(json, "precision", sk_precision_name(device->precision));
}

static void describe_ridges(sk_json_writer *json, const sk_readout *readout, const sk_scores *scores)
{
    sk_json_text(json, "classifier",
                 "ridge regression on z-scored features (SD at least 0.1 of the mean SD), classes weighted equally");
    if (readout->kind == SK_READOUT_CV) {
        sk_json_text(json, "training_condition", readout->set->conditions[readout->set->control]);
        sk_json_integer(json, "folds", (int64_t)readout->fold_count);
        sk_json_integer(json, "objects_without_control", (int64_t)readout->objects_without_control);
    }
    sk_json_open_array(json, "penalty_grid");
    for (int p = 0; p < SK_RIDGE_PENALTIES; p++)
        sk_json_number(json, NULL, sk_ridge_penalty(p));
    sk_json_close_array(json);
    sk_json_open_array(json, "penalties");
    for (size_t i = 0; i < scores->ridge_count; i++)
        sk_json_number(json, NULL, scores->ridges[i]->penalty);
    sk_json_close_array(json);
}

static void describe_pooling(sk_json_writer *json, const sk_readout *readout)
{
    sk_json_open_object(json, "pooling");
    sk_json_text(json, "name", readout->origin);
    sk_json_text(json, "hash", readout->pooling->hash.text);
    sk_json_open_array(json, "outputs");
    for (guint class = 0; class < readout->classes->len; class ++) {
        const GArray *members = readout->pooling->members->pdata[class];
        sk_json_open_array(json, NULL);
        for (guint i = 0; i < members->len; i++)
            sk_json_integer(json, NULL, (int64_t)g_array_index(members, size_t, i));
        sk_json_close_array(json);
    }
    sk_json_close_array(json);
    sk_json_close_object(json);
}

void sk_run_describe(const sk_evaluation *evaluation, const sk_outdir *outdir, sk_json_writer *json)
{
    const sk_readout *readout = evaluation->readout;
    const sk_set *set = readout->set;
    describe_network(json, evaluation);
    describe_set(json, "set", set, outdir);
    sk_json_open_object(json, "readout");
    sk_json_text(json, "kind", sk_readout_name(readout->kind));
    if (readout->fold_count)
        describe_ridges(json, readout, evaluation->scores);
    if (readout->training) {
        describe_set(json, "training_set", readout->training, outdir);
        sk_json_bool(json, "photographs_unknown", readout->photographs_unknown);
    }
    if (readout->pooling)
        describe_pooling(json, readout);
    sk_json_close_object(json);
    sk_json_texts(json, "categories", set->categories, set->category_count);
    sk_json_texts(json, "conditions", set->conditions, set->condition_count);
    if (readout->classes->len)
        sk_json_texts(json, "classes", (const char *const *)readout->classes->pdata, readout->classes->len);
}
