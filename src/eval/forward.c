#include "eval/forward.h"

#include <math.h>

#include "image/resize.h"

typedef struct {
    sk_resizer *resizer;
    sk_image stimulus;
} scratch;

typedef struct {
    const sk_set *set;
    int input_size, threads;
    scratch *workers; /* each is filled on its first use */
} reader;

static void reader_clear(reader *from)
{
    for (int i = 0; i < from->threads; i++) {
        g_clear_pointer(&from->workers[i].resizer, sk_resizer_free);
        sk_image_clear(&from->workers[i].stimulus);
    }
    g_free(from->workers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

static bool read_resized(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const reader *from = context;
    const sk_set *set = from->set;
    scratch *own = &from->workers[worker];
    if (set->width == from->input_size && set->height == from->input_size)
        return sk_set_read(set, index, pixels, error);
    if (!own->stimulus.pixels && !sk_image_alloc(&own->stimulus, set->width, set->height, set->channels, error))
        return false;
    if (!own->resizer)
        own->resizer =
            sk_resizer_new(set->width, set->height, from->input_size, from->input_size, set->channels, error);
    if (!own->resizer || !sk_set_read(set, index, own->stimulus.pixels, error))
        return false;
    sk_resizer_run(own->resizer, own->stimulus.pixels, pixels);
    return true;
}

bool sk_check_finite(const float *values, size_t width, const sk_set *set, const char *maker, sk_error *error)
{
    for (size_t i = 0; i < set->stimulus_count * width; i++)
        if (!isfinite(values[i]))
            return sk_bad_input(error,
                                "%s gave a value that is not finite for stimulus %s of %s. Check the weights for "
                                "NaN, huge values or negative variances",
                                maker, set->stimuli[i / width].id, set->path);
    return true;
}

float *sk_forward(const sk_engine *engine, const sk_set *set, sk_output_kind kind, const char *label, sk_error *error)
{
    const sk_network *network = engine->network;
    size_t width = (size_t)(kind == SK_LOGITS ? network->classes : network->features);
    g_autofree float *values = sk_alloc(set->stimulus_count, width * sizeof(float), error);
    if (!values)
        return NULL;
    g_auto(reader) from = {set, network->input_size, engine->threads, g_new0(scratch, engine->threads)};
    g_autoptr(sk_progress) progress = sk_progress_start(label, set->stimulus_count);
    sk_batch_job job = {.count = set->stimulus_count,
                        .channels = set->channels,
                        .read = read_resized,
                        .context = &from,
                        .logits = kind == SK_LOGITS ? values : NULL,
                        .features = kind == SK_FEATURES ? values : NULL,
                        .progress = progress};
    if (!engine->backend->run(network, &job, engine->threads, error) ||
        !sk_check_finite(values, width, set, network->model, error))
        return NULL;
    return g_steal_pointer(&values);
}
