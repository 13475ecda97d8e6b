#include <inttypes.h>
#include <stdlib.h>

#include "base/csv.h"
#include "base/isa.h"
#include "base/safetensors.h"
#include "eval/run.h"

static bool write_outputs(const sk_readout *readout, const sk_outdir *outdir, sk_manifest *manifest, sk_error *error)
{
    sk_tensor logits = {.name = "logits",
                        .dtype = "F32",
                        .rank = 2,
                        .shape = {readout->set->stimulus_count, readout->width},
                        .data = readout->scores};
    g_autoptr(GString) header = sk_safetensors_header(&logits, 1);
    g_autofree char *path = sk_outdir_path(outdir, SK_RUN_OUTPUTS, error);
    sk_hash hash;
    if (!path || !sk_safetensors_write(path, &logits, 1, error) || !sk_hash_file(path, &hash, error))
        return false;
    sk_manifest_add(manifest, SK_RUN_OUTPUTS, header->len + sk_tensor_bytes(&logits), hash);
    return true;
}

static bool write_trials(const sk_evaluation *evaluation, const sk_outdir *outdir, sk_manifest *manifest,
                         sk_error *error)
{
    const sk_readout *readout = evaluation->readout;
    const sk_network *network = evaluation->engine->network;
    const sk_set *set = readout->set;
    g_autofree char *seed = network->untrained ? g_strdup_printf("%" PRIu64, network->seed) : NULL;
    g_autoptr(GString) csv =
        g_string_new("observer,seed,stimulus,category,condition,masking,step,distractor,response,correct,rt_ms\n");
    for (size_t i = 0; i < set->stimulus_count; i++) {
        const sk_stimulus *stimulus = &set->stimuli[i];
        size_t response = sk_readout_response(readout, i);
        const char *cells[] = {evaluation->observer,
                               seed,
                               stimulus->id,
                               set->categories[stimulus->category],
                               set->conditions[stimulus->condition],
                               NULL,
                               NULL,
                               NULL,
                               readout->classes->pdata[response],
                               response == stimulus->category ? "1" : "0",
                               NULL};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            sk_csv_text(csv, cells[c]);
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(manifest, outdir, SK_RUN_TRIALS, csv, error);
}

static bool write_folds(const sk_readout *readout, const sk_outdir *outdir, sk_manifest *manifest, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new("object,fold\n");
    for (size_t i = 0; i < readout->set->object_count; i++) {
        sk_csv_text(csv, readout->set->objects[i].id);
        sk_csv_integer(csv, (int64_t)readout->object_folds[i]);
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(manifest, outdir, "folds.csv", csv, error);
}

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

static void describe_network(sk_json_writer *json, const sk_evaluation *evaluation)
{
    const sk_network *network = evaluation->engine->network;
    sk_json_text(json, "observer", evaluation->observer);
    sk_json_text(json, "model", network->model);
    sk_json_open_object(json, "schedule");
    sk_json_text(json, "name", "default");
    sk_json_integer(json, "steps", network->steps);
    sk_json_close_object(json);
    sk_json_open_object(json, "weights");
    sk_json_text(json, "source", evaluation->weights);
    sk_json_text(json, "hash", network->weights_hash.text);
    sk_json_bool(json, "untrained", network->untrained);
    sk_json_close_object(json);
    sk_json_open_object(json, "preprocessing");
    sk_json_integer(json, "input_size", network->input_size);
    sk_json_text(json, "resize", "bilinear, anti-aliased");
    sk_json_text(json, "crop", "none");
    describe_channels(json, "mean", network->mean);
    describe_channels(json, "sd", network->sd);
    sk_json_close_object(json);
    sk_json_text(json, "device", evaluation->engine->backend->name);
    sk_json_text(json, "instruction_set", sk_isa_name(sk_isa_current()));
    sk_json_text(json, "precision", "float32");
}

static void describe_task(sk_json_writer *json, const sk_readout *readout, const sk_outdir *outdir)
{
    const sk_set *set = readout->set;
    describe_set(json, "set", set, outdir);
    sk_json_open_object(json, "readout");
    sk_readout_describe(readout, json);
    if (readout->training)
        describe_set(json, "training_set", readout->training, outdir);
    sk_json_close_object(json);
    sk_json_texts(json, "categories", set->categories, set->category_count);
    sk_json_texts(json, "conditions", set->conditions, set->condition_count);
    if (readout->classes->len)
        sk_json_texts(json, "classes", (const char *const *)readout->classes->pdata, readout->classes->len);
}

bool sk_run_write(const sk_evaluation *evaluation, sk_outdir *outdir, sk_error *error)
{
    const sk_readout *readout = evaluation->readout;
    g_autoptr(sk_manifest) manifest = sk_manifest_new();
    if (!write_outputs(readout, outdir, manifest, error) ||
        (readout->classes->len && !write_trials(evaluation, outdir, manifest, error)) ||
        (readout->object_folds && !write_folds(readout, outdir, manifest, error)))
        return false;
    g_autoptr(sk_json_writer) index = sk_index_begin("run", SK_RUN_FORMAT);
    describe_network(index, evaluation);
    describe_task(index, readout, outdir);
    return sk_index_commit(index, "run", manifest, outdir, error);
}
