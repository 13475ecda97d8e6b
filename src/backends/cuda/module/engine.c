/* The module's entry. Two batches are under way at a time: while the GPU computes one, the host hands on the results of
   the one before and reads the next. */
#include <string.h>

#include "backends/cuda/module/program.h"
#include "base/counts.h"
#include "base/parallel.h"

enum { SLOTS = 2 };

typedef struct {
    uint8_t *pixels, *pixels_on_device;
    float *results;
    cudaEvent_t uploaded, done;
    size_t first, count; /* of the job's images */
} slot;

struct sk_cuda_engine {
    const sk_network *network;
    sk_card card;
    sk_gpu_layout layout;
    sk_gpu_program *program;
    cudaStream_t upload_stream;
    slot slots[SLOTS];
};

typedef struct {
    const sk_cuda_engine *engine;
    const sk_batch_job *job;
    const slot *slot;
} batch;

static bool read_image(void *context, size_t image, int worker, sk_error *error)
{
    const batch *b = context;
    const sk_batch_job *job = b->job;
    const sk_gpu_layout *layout = &b->engine->layout;
    sk_image_reader *read = job->originals.read ? job->originals.read : job->read;
    sk_image_reader *read_mask = job->originals.read ? job->originals.read_mask : job->read_mask;
    size_t index = b->slot->first + image, bytes = sk_gpu_image_bytes(layout);
    return read(job->context, index, worker, b->slot->pixels + image * bytes, error) &&
           (!layout->graph->mask_step ||
            read_mask(job->context, index, worker, b->slot->pixels + (layout->batch + image) * bytes, error));
}

static bool deliver_image(void *context, size_t image, int worker, sk_error *error)
{
    const batch *b = context;
    const sk_batch_job *job = b->job;
    const sk_gpu_layout *layout = &b->engine->layout;
    size_t index = b->slot->first + image;
    for (guint i = 0; i < layout->graph->probes->len; i++) {
        const sk_probe *probe = sk_graph_probe(layout->graph, i);
        const float *values = b->slot->results + image * sk_gpu_result_floats(layout) + layout->probe_offsets[i];
        float *row = sk_job_row(job, b->engine->network, probe, index);
        if (row)
            memcpy(row, values, sk_shape_size(probe->node->shape) * sizeof *row);
        if (probe->kind == SK_PROBE_LAYER && job->record &&
            !job->record(job->context, index, worker, probe->slot, probe->step, values, error))
            return false;
    }
    return true;
}

/* A short batch runs whole, with old images in its spare places. */
static bool start_batch(sk_cuda_engine *engine, const sk_batch_job *job, slot *own, int threads)
{
    sk_card *card = &engine->card;
    return sk_parallel_for(NULL, own->count, threads, read_image, &(batch){engine, job, own}, card->error) &&
           SK_CUDA(card, cudaMemcpyAsync, own->pixels_on_device, own->pixels, sk_gpu_upload_bytes(&engine->layout),
                   cudaMemcpyHostToDevice, engine->upload_stream) &&
           SK_CUDA(card, cudaEventRecord, own->uploaded, engine->upload_stream) &&
           SK_CUDA(card, cudaStreamWaitEvent, card->stream, own->uploaded, 0) &&
           sk_gpu_program_queue(engine->program, own->pixels_on_device, own->results) &&
           SK_CUDA(card, cudaEventRecord, own->done, card->stream);
}

static bool end_batch(sk_cuda_engine *engine, const sk_batch_job *job, const slot *own, int threads)
{
    bool ok = SK_CUDA(&engine->card, cudaEventSynchronize, own->done) &&
              sk_parallel_for(NULL, own->count, job->record ? threads : 1, deliver_image, &(batch){engine, job, own},
                              engine->card.error);
    sk_progress_add(job->progress, own->count);
    return ok;
}

static bool run(sk_cuda_engine *engine, const sk_batch_job *job, int threads, sk_error *error)
{
    size_t size = engine->layout.batch, batches = sk_ceil_div(job->count, size);
    engine->card.error = error;
    for (size_t number = 0; number < batches + SLOTS; number++) {
        slot *own = &engine->slots[number % SLOTS];
        if (number >= SLOTS && !end_batch(engine, job, own, threads))
            return false;
        if (number >= batches)
            continue;
        own->first = number * size;
        own->count = MIN(size, job->count - own->first);
        if (!start_batch(engine, job, own, threads))
            return false;
    }
    return true;
}

static bool equip_slot(sk_cuda_engine *engine, slot *own)
{
    sk_card *card = &engine->card;
    size_t upload_bytes = sk_gpu_upload_bytes(&engine->layout);
    own->pixels_on_device = sk_card_alloc(card, upload_bytes);
    if (!own->pixels_on_device || !SK_CUDA(card, cudaMallocHost, (void **)&own->pixels, upload_bytes))
        return false;
    memset(own->pixels, 0, upload_bytes);
    return SK_CUDA(card, cudaMallocHost, (void **)&own->results,
                   engine->layout.batch * sk_gpu_result_floats(&engine->layout) * sizeof(float)) &&
           SK_CUDA(card, cudaEventCreateWithFlags, &own->uploaded, cudaEventDisableTiming) &&
           SK_CUDA(card, cudaEventCreateWithFlags, &own->done, cudaEventDisableTiming | cudaEventBlockingSync);
}

/* With `batch_size` at 0, it is chosen here. Making the program waits for the stream, so the slots are then zeroed. */
static bool equip(sk_cuda_engine *engine, const sk_batch_job *job, const sk_cuda_settings *settings, size_t *batch_size,
                  sk_error *error)
{
    sk_card *card = &engine->card;
    size_t free_bytes = 0, all_bytes = 0;
    if (!sk_card_open(card, job->precision, error) || !SK_CUDA(card, cudaMemGetInfo, &free_bytes, &all_bytes) ||
        !SK_CUDA(card, cudaStreamCreateWithFlags, &engine->upload_stream, cudaStreamNonBlocking))
        return false;
    if (!*batch_size)
        *batch_size = sk_gpu_batch_size(engine->network->graph, job, free_bytes);
    sk_gpu_layout_init(&engine->layout, engine->network->graph, job, *batch_size);
    for (int i = 0; i < SLOTS; i++)
        if (!equip_slot(engine, &engine->slots[i]))
            return false;
    engine->program = sk_gpu_program_new(card, &engine->layout, job, settings);
    return engine->program != NULL;
}

static void release(sk_cuda_engine *engine)
{
    cudaDeviceSynchronize();
    g_clear_pointer(&engine->program, sk_gpu_program_free);
    for (slot *own = engine->slots; own < engine->slots + SLOTS; own++) {
        g_clear_pointer(&own->pixels, cudaFreeHost);
        g_clear_pointer(&own->results, cudaFreeHost);
        g_clear_pointer(&own->uploaded, cudaEventDestroy);
        g_clear_pointer(&own->done, cudaEventDestroy);
    }
    g_clear_pointer(&engine->upload_stream, cudaStreamDestroy);
    sk_card_close(&engine->card);
    sk_gpu_layout_clear(&engine->layout);
    g_free(engine);
}

static sk_cuda_engine *prepare_largest(const sk_network *network, const sk_batch_job *job,
                                       const sk_cuda_settings *settings, bool *out_of_memory, sk_error *error)
{
    size_t size = 0;
    do {
        sk_cuda_engine *engine = g_new0(sk_cuda_engine, 1);
        engine->network = network;
        if (equip(engine, job, settings, &size, error))
            return engine;
        *out_of_memory = engine->card.out_of_memory;
        release(engine);
        size /= 2;
    } while (*out_of_memory && size);
    return NULL;
}

static sk_cuda_engine *prepare(const sk_network *network, const sk_batch_job *job, const sk_cuda_settings *settings,
                               sk_error *error)
{
    /* Winograd's weights take up to nine times the room, whatever the batch. */
    const sk_cuda_settings frugal = {settings->verdicts, "cudnn"};
    bool out_of_memory = false;
    sk_cuda_engine *engine = prepare_largest(network, job, settings, &out_of_memory, error);
    if (!engine && out_of_memory)
        engine = prepare_largest(network, job, &frugal, &out_of_memory, error);
    if (!engine && out_of_memory)
        sk_error_set(error, SK_FAILURE,
                     "the GPU has too little free memory for %s, even one image at a time. End other jobs on it, "
                     "choose another with CUDA_VISIBLE_DEVICES, or use --device cpu",
                     network->model);
    return engine;
}

static size_t batch_size(const sk_cuda_engine *engine)
{
    return engine->layout.batch;
}

__attribute__((visibility("default")))
const sk_cuda_module sk_cuda_entry = {SK_CUDA_BUILD, sk_card_describe, prepare, batch_size, run, release};
