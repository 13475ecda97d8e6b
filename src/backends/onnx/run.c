/* Each thread runs whole images, one at a time unless the model fixes its batch, so that an image's outputs depend on
   nothing else. */
#include <string.h>

#include "backends/onnx/model.h"
#include "base/counts.h"
#include "base/parallel.h"

typedef struct {
    const sk_network *network;
    const sk_onnx_model *model;
    const sk_batch_job *job;
    size_t first, count;
    int worker;
} batch;

static void normalise(const batch *work, const uint8_t *pixels, float *input)
{
    const sk_network *network = work->network;
    size_t area = (size_t)network->input_size * network->input_size, channels = (size_t)work->job->channels;
    size_t pixel_stride = work->model->channels_last ? 3 : 1, channel_stride = work->model->channels_last ? 1 : area;
    for (size_t c = 0; c < 3; c++) {
        const uint8_t *from = pixels + c % channels;
        float *to = input + (work->model->blue_first ? 2 - c : c) * channel_stride;
        for (size_t i = 0; i < area; i++)
            to[i * pixel_stride] = ((float)from[i * channels] / 255 - network->mean[c]) / network->sd[c];
    }
}

static bool deliver(const batch *work, size_t part, size_t image, const float *values, size_t count, sk_error *error)
{
    const sk_batch_job *job = work->job;
    if (part >= SK_ONNX_FIRST_RECORDING)
        return !job->record ||
               job->record(job->context, image, work->worker, part - SK_ONNX_FIRST_RECORDING, 0, values, error);
    float *rows = part == SK_ONNX_LOGITS ? job->logits : job->features;
    if (rows)
        memcpy(rows + image * count, values, count * sizeof *values);
    return true;
}

static bool take_output(void *context, size_t number, const sk_onnx_shape *shape, const float *values, sk_error *error)
{
    const batch *work = context;
    const sk_onnx_model *model = work->model;
    size_t count = sk_onnx_count(shape, 0) / (size_t)model->input.sides[0];
    bool ok = !memcmp(shape, &model->shapes[number], sizeof *shape) ||
              sk_bad_input(error, "%s: the shape of '%s' differs between images", model->file->path,
                           (const char *)model->outputs->pdata[number]);
    for (guint part = 0; part < model->places->len; part++)
        for (size_t i = 0; ok && g_array_index(model->places, guint, part) == number && i < work->count; i++)
            ok = deliver(work, part, work->first + i, values + i * count, count, error);
    return ok;
}

static bool run_batch(void *context, size_t number, int worker, sk_error *error)
{
    batch work = *(const batch *)context;
    const sk_batch_job *job = work.job;
    const sk_onnx_shape *shape = &work.model->input;
    size_t size = (size_t)shape->sides[0], values = sk_onnx_count(shape, 1);
    work.first = number * size;
    work.count = MIN(size, job->count - work.first);
    work.worker = worker;
    g_autofree uint8_t *pixels = sk_alloc(values, 1, error);
    g_autofree float *input = pixels ? sk_alloc(size * values, sizeof *input, error) : NULL;
    if (!input)
        return false;
    for (size_t i = 0; i < size; i++) { /* the last image fills a short batch */
        if (i < work.count && !job->read(job->context, work.first + i, worker, pixels, error))
            return false;
        normalise(&work, pixels, input + i * values);
    }
    bool ok = sk_onnx_session_run(work.model->session, shape, input, work.model->outputs, take_output, &work, error);
    sk_progress_add(job->progress, work.count);
    return ok;
}

static bool run(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error)
{
    g_assert(network->features || !job->features);
    batch work = {network, (const sk_onnx_model *)network->foreign, job};
    size_t size = (size_t)work.model->input.sides[0];
    return sk_parallel_for(NULL, sk_ceil_div(job->count, size), threads, run_batch, &work, error);
}

const sk_backend sk_onnx_backend = {.name = "cpu", .run = run};
