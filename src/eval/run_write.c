#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/safetensors.h"
#include "eval/run.h"

static bool write_outputs(const sk_evaluation *evaluation, const sk_outdir *outdir, sk_manifest *manifest,
                          sk_error *error)
{
    const sk_scores *scores = evaluation->scores;
    size_t stimuli = evaluation->readout->set->stimulus_count, count = sk_has_every_step(evaluation->options) ? 2 : 1;
    g_autofree float *last = count > 1 ? sk_alloc(stimuli, scores->width * sizeof *last, error) : NULL;
    if (count > 1 && !last)
        return false;
    for (size_t i = 0; last && i < stimuli; i++)
        memcpy(last + i * scores->width, sk_scores_at(scores, i, scores->steps - 1), scores->width * sizeof *last);
    sk_tensor tensors[] = {{"logits", "F32", 2, {stimuli, scores->width}, .data = last ? last : scores->values},
                           {"step_logits", "F32", 3, {stimuli, scores->steps, scores->width}, .data = scores->values}};
    g_autoptr(GString) header = sk_safetensors_header(tensors, count);
    g_autofree char *path = sk_outdir_path(outdir, SK_RUN_OUTPUTS, error);
    sk_hash hash;
    if (!path || !sk_safetensors_write(path, tensors, count, error) || !sk_hash_file(path, &hash, error))
        return false;
    sk_manifest_add(manifest, SK_RUN_OUTPUTS,
                    header->len + sk_tensor_bytes(&tensors[0]) + (count > 1 ? sk_tensor_bytes(&tensors[1]) : 0), hash);
    return true;
}

static char *seed_text(const sk_network *network)
{
    const sk_training *training = sk_network_training(network);
    if (training)
        return g_strdup_printf("%" PRId64, training->seed);
    return network->untrained ? g_strdup_printf("%" PRIu64, network->seed) : NULL;
}

static void append_trials(GString *csv, const sk_evaluation *evaluation, size_t index)
{
    enum { CONFIDENCE_DIGITS = 9 };
    const sk_network *network = evaluation->engine->network;
    const sk_set *set = evaluation->readout->set;
    const sk_stimulus *stimulus = &set->stimuli[index];
    double threshold = evaluation->options->threshold;
    int reaction = threshold ? sk_reaction_step(evaluation->scores, network, index, threshold) : -1;
    g_autofree char *seed = seed_text(network);
    g_autofree char *masking = network->mask_step ? g_strdup_printf("from step %d", network->mask_step) : NULL;
    for (size_t step = 0; step < evaluation->scores->steps; step++) {
        size_t response = sk_response(evaluation->scores, index, step);
        g_autofree char *step_text = sk_has_every_step(evaluation->options) ? g_strdup_printf("%zu", step) : NULL;
        const char *cells[] = {evaluation->observer,
                               seed,
                               stimulus->id,
                               set->categories[stimulus->category],
                               set->conditions[stimulus->condition],
                               masking,
                               step_text,
                               NULL,
                               evaluation->readout->classes->pdata[response],
                               response == stimulus->category ? "1" : "0",
                               NULL};
        for (size_t c = 0; c < G_N_ELEMENTS(cells); c++)
            sk_csv_text(csv, cells[c]);
        if (threshold) {
            sk_csv_number(csv, sk_confidence(evaluation->scores, index, step), CONFIDENCE_DIGITS);
            sk_csv_number(csv, reaction < 0 ? NAN : (double)reaction, CONFIDENCE_DIGITS);
        }
        sk_csv_end_row(csv);
    }
}

static bool write_trials(const sk_evaluation *evaluation, const sk_outdir *outdir, sk_manifest *manifest,
                         sk_error *error)
{
    g_autoptr(GString) csv =
        g_string_new("observer,seed,stimulus,category,condition,masking,step,distractor,response,correct,rt_ms");
    g_string_append(csv, evaluation->options->threshold ? ",confidence,rt_step\n" : "\n");
    for (size_t i = 0; i < evaluation->readout->set->stimulus_count; i++)
        append_trials(csv, evaluation, i);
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

static bool write_masks(const sk_set *set, const sk_outdir *outdir, sk_manifest *manifest, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new("stimulus,mask\n");
    for (size_t i = 0; i < set->stimulus_count; i++) {
        sk_csv_text(csv, set->stimuli[i].id);
        sk_csv_integer(csv, (int64_t)sk_mask_for(set, i));
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(manifest, outdir, "masks.csv", csv, error);
}

bool sk_run_write(const sk_evaluation *evaluation, sk_outdir *outdir, sk_error *error)
{
    const sk_readout *readout = evaluation->readout;
    g_autoptr(sk_manifest) manifest = sk_manifest_new();
    if (!write_outputs(evaluation, outdir, manifest, error) ||
        (readout->classes->len && !write_trials(evaluation, outdir, manifest, error)) ||
        (readout->object_folds && !write_folds(readout, outdir, manifest, error)) ||
        (evaluation->options->mask_step && !write_masks(readout->set, outdir, manifest, error)) ||
        !sk_activations_finish(evaluation->activations, manifest, error))
        return false;
    g_autoptr(sk_json_writer) index = sk_index_begin("run", SK_RUN_FORMAT);
    sk_run_describe(evaluation, outdir, index);
    return sk_index_commit(index, "run", manifest, outdir, error);
}
