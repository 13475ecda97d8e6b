#include "eval/forward.h"

#include <math.h>

typedef struct {
    const sk_network *network;
    const sk_pass *pass;
    const char *maker;
} running_pass;

/* The image that takes a stimulus's place from the mask's step on, as sk_feed_read counts them. */
static size_t follower_of(const sk_pass *pass, size_t index)
{
    const sk_set *set = pass->feed->set;
    return pass->unmasked ? pass->stimuli[index] : set->stimulus_count + sk_mask_for(set, pass->stimuli[index]);
}

static bool read_stimulus(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = ((const running_pass *)context)->pass;
    return sk_keep_going(error) && sk_feed_read(pass->feed, pass->stimuli[index], worker, pixels, error);
}

static bool read_mask(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = ((const running_pass *)context)->pass;
    return sk_feed_read(pass->feed, follower_of(pass, index), worker, pixels, error);
}

static bool read_original(void *context, size_t index, int worker G_GNUC_UNUSED, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = ((const running_pass *)context)->pass;
    return sk_keep_going(error) && sk_feed_read_original(pass->feed, pass->stimuli[index], pixels, error);
}

static bool read_original_mask(void *context, size_t index, int worker G_GNUC_UNUSED, uint8_t *pixels, sk_error *error)
{
    const sk_pass *pass = ((const running_pass *)context)->pass;
    return sk_feed_read_original(pass->feed, follower_of(pass, index), pixels, error);
}

static bool record(void *context, size_t index, int worker G_GNUC_UNUSED, size_t recording, int step,
                   const float *values, sk_error *error)
{
    const running_pass *running = context;
    const sk_pass *pass = running->pass;
    const sk_recording *layer = &running->network->recordings[recording];
    return sk_check_finite(values, sk_recording_size(layer), pass->feed->set, pass->stimuli[index], running->maker,
                           error) &&
           sk_activations_write(pass->activations, recording, step, pass->stimuli[index], values, error);
}

bool sk_check_finite(const float *values, size_t count, const sk_set *set, size_t stimulus, const char *maker,
                     sk_error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return sk_bad_input(error,
                                "%s gave a value that is not finite for stimulus %s of %s. " SK_NOT_FINITE_REMEDY,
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
    g_autofree char *maker = g_strconcat(
        network->model, engine->device->precision == SK_FP16 ? " in fp16, which overflows at 65504," : "", NULL);
    sk_batch_job job = {.count = pass->count,
                        .channels = set->channels,
                        .read = read_stimulus,
                        .context = &(running_pass){network, pass, maker},
                        .logits = pass->kind == SK_LOGITS ? values : NULL,
                        .features = pass->kind == SK_FEATURES ? values : NULL,
                        .progress = pass->progress,
                        .read_mask = read_mask,
                        .record = pass->activations ? record : NULL,
                        .precision = engine->device->precision};
    if (sk_feed_offers_originals(pass->feed))
        job.originals = (sk_originals){read_original, read_original_mask, sk_feed_axis(pass->feed, set->width),
                                       sk_feed_axis(pass->feed, set->height)};
    bool ok = values && engine->device->backend->run(network, &job, engine->threads, error);
    for (size_t i = 0; ok && i < pass->count; i++)
        ok = sk_check_finite(values + i * row, row, set, pass->stimuli[i], maker, error);
    return ok ? g_steal_pointer(&values) : NULL;
}
