#include "eval/scores.h"

#include <math.h>
#include <string.h>

#include "base/parallel.h"

/* The network's outputs are scored and dropped this much at a time. Each part pays for preparing the network again. */
enum { PART_BYTES = 128 << 20 };

typedef struct {
    const sk_readout *readout;
    sk_scores *scores;
    const sk_pass *pass;
    const float *outputs; /* of the pass */
    size_t dimensions;
} pass_result;

static const float *output_at(const pass_result *result, size_t index, size_t step)
{
    return result->outputs + (index * result->scores->steps + step) * result->dimensions;
}

static size_t fold_of(const sk_readout *readout, const sk_stimulus *stimulus)
{
    return readout->object_folds ? readout->object_folds[stimulus->object] : 0;
}

static bool fit_ridge(void *context, size_t number, int worker G_GNUC_UNUSED, sk_error *error)
{
    const pass_result *result = context;
    const sk_readout *readout = result->readout;
    const sk_set *training = result->pass->feed->set;
    size_t step = number / readout->fold_count, fold = number % readout->fold_count;
    g_autofree const float **rows = g_new(const float *, result->pass->count);
    g_autofree size_t *labels = g_new(size_t, result->pass->count);
    sk_examples examples = {rows, labels, 0, result->dimensions, readout->classes->len};
    for (size_t i = 0; i < result->pass->count; i++) {
        const sk_stimulus *stimulus = &training->stimuli[result->pass->stimuli[i]];
        if (!sk_readout_learns_from(readout, stimulus) || (readout->object_folds && fold_of(readout, stimulus) == fold))
            continue;
        rows[examples.count] = output_at(result, i, step);
        labels[examples.count++] = readout->taught_classes[stimulus->category];
    }
    result->scores->ridges[number] = sk_ridge_fit(&examples, error);
    return result->scores->ridges[number];
}

static bool score_stimulus(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const pass_result *result = context;
    const sk_readout *readout = result->readout;
    const sk_scores *scores = result->scores;
    size_t stimulus = result->pass->stimuli[index], fold = fold_of(readout, &readout->set->stimuli[stimulus]);
    for (size_t step = 0; step < scores->steps; step++) {
        const float *output = output_at(result, index, step);
        float *to = sk_scores_at(scores, stimulus, step);
        if (readout->fold_count)
            sk_ridge_score(scores->ridges[step * readout->fold_count + fold], output, to);
        else if (readout->pooling)
            sk_pooling_score(readout->pooling, output, to);
        else
            memcpy(to, output, scores->width * sizeof *to);
    }
    return sk_check_finite(sk_scores_at(scores, stimulus, 0), scores->steps * scores->width, readout->set, stimulus,
                           "the readout", error);
}

static bool fit_ridges(pass_result *result, int threads, sk_error *error)
{
    const sk_readout *readout = result->readout;
    size_t bytes = sk_ridge_fit_bytes(readout->teacher_count, result->dimensions, readout->classes->len);
    return sk_parallel_for(NULL, result->scores->ridge_count, sk_threads_that_fit(threads, (double)bytes), fit_ridge,
                           result, error);
}

enum { TO_FIT = 1, TO_SCORE = 2 };

static bool run_pass(const sk_scoring *scoring, const sk_pass *pass, int uses, sk_scores *scores, sk_error *error)
{
    const sk_engine *engine = scoring->engine;
    g_autofree float *outputs = sk_forward(engine, pass, error);
    pass_result result = {scoring->readout, scores, pass, outputs, sk_output_width(engine->network, pass->kind)};
    return outputs && (!(uses & TO_FIT) || fit_ridges(&result, engine->threads, error)) &&
           (!(uses & TO_SCORE) || sk_parallel_for(NULL, pass->count, engine->threads, score_stimulus, &result, error));
}

/* All of a set's stimuli, with those that the readout learns from first. */
static size_t *teachers_first(const sk_readout *readout, const sk_set *set)
{
    size_t *order = g_new(size_t, set->stimulus_count), count = 0;
    for (int teaches = 1; teaches >= 0; teaches--)
        for (size_t i = 0; i < set->stimulus_count; i++)
            if (sk_readout_learns_from(readout, &set->stimuli[i]) == teaches)
                order[count++] = i;
    return order;
}

/* A readout never learns from a masked trial. */
static bool fit_beforehand(const sk_scoring *scoring, sk_scores *scores, sk_error *error)
{
    sk_pass pass = {.feed = scoring->training_feed,
                    .count = scoring->readout->teacher_count,
                    .kind = SK_FEATURES,
                    .unmasked = true};
    g_autofree size_t *order = teachers_first(scoring->readout, pass.feed->set);
    g_autofree char *label = g_strconcat(scoring->label, ", training images", NULL);
    g_autoptr(sk_progress) progress = sk_progress_start(label, pass.count);
    pass.stimuli = order;
    pass.progress = progress;
    return run_pass(scoring, &pass, TO_FIT, scores, error);
}

static bool score_in_parts(const sk_scoring *scoring, bool fit_first_part, sk_scores *scores, sk_error *error)
{
    const sk_set *set = scoring->readout->set;
    g_autofree size_t *order = teachers_first(scoring->readout, set);
    g_autoptr(sk_progress) progress = sk_progress_start(scoring->label, set->stimulus_count);
    sk_pass pass = {.feed = scoring->feed,
                    .kind = scoring->readout->fold_count ? SK_FEATURES : SK_LOGITS,
                    .activations = scoring->activations,
                    .progress = progress};
    size_t part =
        1 + PART_BYTES / (scores->steps * sk_output_width(scoring->engine->network, pass.kind) * sizeof(float));
    for (size_t done = 0; done < set->stimulus_count; done += pass.count) {
        bool fit = fit_first_part && !done;
        pass.stimuli = order + done;
        pass.count = MIN(set->stimulus_count - done, fit ? MAX(part, scoring->readout->teacher_count) : part);
        if (!run_pass(scoring, &pass, fit ? TO_FIT | TO_SCORE : TO_SCORE, scores, error))
            return false;
    }
    return true;
}

sk_scores *sk_score(const sk_scoring *scoring, sk_error *error)
{
    const sk_readout *readout = scoring->readout;
    const sk_network *network = scoring->engine->network;
    g_autoptr(sk_scores) scores = g_new0(sk_scores, 1);
    scores->steps = (size_t)network->output_steps;
    scores->width = readout->classes->len ? readout->classes->len : (size_t)network->classes;
    scores->ridge_count = scores->steps * readout->fold_count;
    scores->ridges = g_new0(sk_ridge *, scores->ridge_count);
    scores->values = sk_alloc(readout->set->stimulus_count, scores->steps * scores->width * sizeof(float), error);
    bool learns_from_trials = readout->kind == SK_READOUT_CV && !network->mask_step;
    bool ok = scores->values &&
              (!readout->fold_count || learns_from_trials || fit_beforehand(scoring, scores, error)) &&
              score_in_parts(scoring, learns_from_trials, scores, error);
    return ok ? g_steal_pointer(&scores) : NULL;
}

void sk_scores_free(sk_scores *scores)
{
    for (size_t i = 0; i < scores->ridge_count; i++)
        g_clear_pointer(&scores->ridges[i], sk_ridge_free);
    g_free(scores->ridges);
    g_free(scores->values);
    g_free(scores);
}

float *sk_scores_at(const sk_scores *scores, size_t stimulus, size_t step)
{
    return scores->values + (stimulus * scores->steps + step) * scores->width;
}

size_t sk_response(const sk_scores *scores, size_t stimulus, size_t step)
{
    const float *row = sk_scores_at(scores, stimulus, step);
    size_t best = 0;
    for (size_t k = 1; k < scores->width; k++)
        best = row[k] > row[best] ? k : best;
    return best;
}

double sk_confidence(const sk_scores *scores, size_t stimulus, size_t step)
{
    const float *row = sk_scores_at(scores, stimulus, step);
    double highest = row[sk_response(scores, stimulus, step)], sum = 0;
    for (size_t k = 0; k < scores->width; k++)
        sum += exp(row[k] - highest);
    return 1 / sum;
}

int sk_reaction_step(const sk_scores *scores, const sk_network *network, size_t stimulus, double threshold)
{
    for (size_t step = 0; step < scores->steps; step++)
        if (network->output_sources[step] & SK_FROM_STIMULUS && sk_confidence(scores, stimulus, step) >= threshold)
            return (int)step;
    return -1;
}
