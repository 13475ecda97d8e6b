#include "eval/forward.h"

#include <math.h>

static bool read_stimulus(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = context;
    return sk_feed_read(pass->feed, pass->stimuli[index], worker, pixels, error);
}

static bool read_mask(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = context;
    const sk_set *set = pass->feed->set;
    return sk_feed_read(pass->feed, set->stimulus_count + sk_mask_for(set, pass->stimuli[index]), worker, pixels,
                        error);
}

static bool record(void *context, size_t index, int worker G_GNUC_UNUSED, size_t recording, int step,
                   const float *values, sk_error *error)
{
    const sk_pass *pass = context;
    return sk_activations_write(pass->activations, recording, step, pass->stimuli[index], values, error);
}

bool sk_check_finite(const float *values, size_t count, const sk_set *set, size_t stimulus, const char *maker,
                     sk_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return sk_bad_input(error,
                                "%s gave a value that is not finite for stimulus %s of %s. Check the weights for "
                                "NaN, huge values or negative variances",
                                maker, set->stimuli[stimulus].id, set->path);
    return true;
}

size_t sk_output_width(const sk_network *network, sk_output_kind kind)
{
    return (size_t)(kind == SK_LOGITS ? network->classes : network->features);
}

float *sk_forward(const sk_engine *engine, const sk_pass *pass, sk_error *error)
{
    const sk_network *network = engine->network;
    const sk_set *set = pass->feed->set;
    size_t row = sk_output_width(network, pass->kind) * network->output_steps;
    g_autofree float *values = sk_alloc(pass->count, row * sizeof(float), error);
    sk_batch_job job = {.count = pass->count,
                        .channels = set->channels,
                        .read = read_stimulus,
                        .context = (void *)pass,
                        .logits = pass->kind == SK_LOGITS ? values : NULL,
                        .features = pass->kind == SK_FEATURES ? values : NULL,
                        .progress = pass->progress,
                        .read_mask = pass->unmasked ? read_stimulus : read_mask,
                        .record = pass->activations ? record : NULL};
    bool ok = values && engine->backend->run(network, &job, engine->threads, error);
    for (size_t i = 0; ok && i < pass->count; i++)
        ok = sk_check_finite(values + i * row, row, set, pass->stimuli[i], network->model, error);
    return ok ? g_steal_pointer(&values) : NULL;
}
