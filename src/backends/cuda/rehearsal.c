#include "backends/cuda/rehearsal.h"

#include <math.h>
#include <string.h>

enum { PAIR = 2 };

typedef struct {
    const sk_network *network;
    const sk_batch_job *job;
    float *layers;         /* the CPU's, as [image of the pair][recording][step][value] */
    size_t *layer_offsets; /* by recording; one more gives the size for an image */
} rehearsal;

static double tolerance_of(sk_precision precision)
{
    return precision == SK_FP32 ? 1e-4 : 2e-2;
}

/* Neighbours mostly differ, and so do places that are a whole batch apart. */
static size_t pair_member(size_t index)
{
    return (size_t)__builtin_parityl(index);
}

static bool read_with(sk_image_reader *read, const rehearsal *r, size_t index, int worker, uint8_t *pixels,
                      sk_error *error)
{
    return read(r->job->context, pair_member(index) * (r->job->count - 1), worker, pixels, error);
}

#define DEFINE_READER(name, member)                                                                                    \
    static bool name(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)                        \
    {                                                                                                                  \
        return read_with(((const rehearsal *)context)->job->member, context, index, worker, pixels, error);            \
    }
DEFINE_READER(read_stimulus, read)
DEFINE_READER(read_mask, read_mask)
DEFINE_READER(read_original, originals.read)
DEFINE_READER(read_original_mask, originals.read_mask)

/* The tolerance is a share of the CPU's largest value, or of `largest` if that is more. */
static bool compare(const rehearsal *r, const char *what, const float *gpu, const float *cpu, size_t count,
                    float largest, sk_error *error)
{
    const char *precision = sk_precision_name(r->job->precision);
    double tolerance = tolerance_of(r->job->precision);
    float worst = 0;
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(cpu[i]))
            return sk_bad_input(error, "%s gave a value that is not finite. " SK_NOT_FINITE_REMEDY, r->network->model);
        finite &= isfinite(gpu[i]);
        largest = MAX(largest, fabsf(cpu[i]));
        worst = MAX(worst, fabsf(gpu[i] - cpu[i]));
    }
    const char *remedy =
        r->job->precision == SK_FP32 ? "Use --device cpu, and report this with the GPU's name" : "Use --precision fp32";
    if (!finite)
        return sk_fail(error, "%s in %s gave a value that is not finite on the GPU, in %s, and the CPU did not. %s",
                       r->network->model, precision, what, remedy);
    return worst <= tolerance * largest ||
           sk_fail(error,
                   "the GPU disagrees with the CPU on %s, in %s, by %.1e of the largest value; %s allows %.0e. %s",
                   r->network->model, what, worst / largest, precision, tolerance, remedy);
}

static float *cpu_layer(const rehearsal *r, size_t index, size_t recording, int step)
{
    const sk_recording *layer = &r->network->recordings[recording];
    return r->layers + pair_member(index) * r->layer_offsets[r->network->recording_count] +
           r->layer_offsets[recording] + (step - layer->first_step) * sk_recording_size(layer);
}

static bool keep_layer(void *context, size_t index, int worker G_GNUC_UNUSED, size_t recording, int step,
                       const float *values, sk_error *error G_GNUC_UNUSED)
{
    const rehearsal *r = context;
    memcpy(cpu_layer(r, index, recording, step), values,
           sk_recording_size(&r->network->recordings[recording]) * sizeof *values);
    return true;
}

static bool compare_layer(void *context, size_t index, int worker G_GNUC_UNUSED, size_t recording, int step,
                          const float *values, sk_error *error)
{
    const rehearsal *r = context;
    const sk_recording *layer = &r->network->recordings[recording];
    return compare(r, layer->name, values, cpu_layer(r, index, recording, step), sk_recording_size(layer), 0, error);
}

/* A logit's rounding grows with the terms of its sum. In a head of few classes, they can all but cancel. */
static float size_of_terms(const sk_network *network, const float *features)
{
    const float *weights = network->graph->outputs[SK_OUTPUT_LOGITS]->layer->parameters[SK_WEIGHT]->values;
    double most = 0;
    for (int k = 0; k < network->classes; k++) {
        double squares = 0;
        for (int i = 0; i < network->features; i++) {
            double term = (double)*weights++ * features[i];
            squares += term * term;
        }
        most = MAX(most, squares);
    }
    return (float)sqrt(most);
}

static bool compare_outputs(const rehearsal *r, const sk_batch_job *gpu, const sk_batch_job *cpu, sk_error *error)
{
    size_t steps = (size_t)r->network->output_steps;
    size_t width = (size_t)r->network->features, classes = (size_t)r->network->classes;
    for (size_t wanted = 0; wanted < PAIR * steps; wanted++) {
        const float *features = cpu->features + wanted * width, *logits = cpu->logits + wanted * classes;
        float terms = size_of_terms(r->network, features);
        for (size_t row = wanted % steps; row < gpu->count * steps; row += steps)
            if (pair_member(row / steps) == wanted / steps &&
                !(compare(r, "the features", gpu->features + row * width, features, width, 0, error) &&
                  compare(r, "the logits", gpu->logits + row * classes, logits, classes, terms, error)))
                return false;
    }
    return true;
}

bool sk_cuda_rehearse(const sk_cuda_module *module, sk_cuda_engine *engine, const sk_network *network,
                      const sk_batch_job *job, int threads, sk_error *error)
{
    size_t count = 2 * module->batch_size(engine), steps = (size_t)network->output_steps;
    g_autofree size_t *offsets = g_new0(size_t, network->recording_count + 1);
    for (size_t i = 0; job->record && i < network->recording_count; i++)
        offsets[i + 1] = offsets[i] + network->recordings[i].steps * sk_recording_size(&network->recordings[i]);
    g_autofree float *layers = sk_alloc(PAIR * offsets[network->recording_count], sizeof(float), error);
    g_autofree float *logits = sk_alloc((PAIR + count) * steps, network->classes * sizeof(float), error);
    g_autofree float *features = sk_alloc((PAIR + count) * steps, network->features * sizeof(float), error);
    if (!layers || !logits || !features)
        return false;

    rehearsal r = {network, job, layers, offsets};
    sk_batch_job on_cpu = {PAIR,   job->channels, read_stimulus,          &r,
                           logits, features,      .read_mask = read_mask, .record = job->record ? keep_layer : NULL};
    sk_batch_job on_gpu = on_cpu;
    on_gpu.count = count;
    on_gpu.logits += PAIR * steps * network->classes;
    on_gpu.features += PAIR * steps * network->features;
    on_gpu.record = job->record ? compare_layer : NULL;
    if (job->originals.read)
        on_gpu.originals = (sk_originals){read_original, read_original_mask};
    return sk_cpu_backend.run(network, &on_cpu, threads, error) && module->run(engine, &on_gpu, threads, error) &&
           compare_outputs(&r, &on_gpu, &on_cpu, error);
}
