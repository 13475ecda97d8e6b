/* The CPU back end: each thread takes whole batches, so threads never wait for one another. */
#include "backends/backend.h"
#include "backends/cpu/engine.h"
#include "backends/cpu/kernels.h"
#include "base/parallel.h"

typedef struct {
    float *workspace, *recorded;
    uint8_t *pixels;
} worker_memory;

typedef struct {
    const sk_network *network;
    const sk_batch_job *job;
    const sk_cpu_engine *engine;
    size_t batches;
    worker_memory *workers;
} shared_work;

typedef struct {
    const shared_work *work;
    size_t first;
    int worker;
} batch_place;

static bool take_probe(void *context, const sk_probe *probe, size_t image, const float *map, sk_error *error)
{
    const batch_place *place = context;
    const sk_batch_job *job = place->work->job;
    size_t index = place->first + image;
    sk_shape shape = probe->node->shape;
    if (probe->kind == SK_PROBE_LAYER) {
        float *values = place->work->workers[place->worker].recorded;
        if (!job->record)
            return true;
        sk_channels_first(map, shape, values);
        return job->record(job->context, index, place->worker, probe->slot, probe->step, values, error);
    }
    float *row = sk_job_row(job, place->work->network, probe, index);
    if (row)
        sk_channels_first(map, shape, row);
    return true;
}

static size_t image_bytes(const shared_work *work)
{
    return (size_t)work->network->input_size * work->network->input_size * work->job->channels;
}

static bool equip(const shared_work *work, worker_memory *own, sk_error *error)
{
    size_t largest = 0;
    for (size_t i = 0; i < work->network->recording_count; i++)
        largest = MAX(largest, sk_recording_size(&work->network->recordings[i]));
    own->pixels = sk_alloc(2, image_bytes(work), error);
    own->recorded = own->pixels ? sk_alloc(largest, sizeof(float), error) : NULL;
    own->workspace = own->recorded ? sk_cpu_engine_workspace(work->engine, error) : NULL;
    return own->workspace != NULL;
}

static bool run_batch(void *context, size_t batch, int worker, sk_error *error)
{
    const shared_work *work = context;
    const sk_batch_job *job = work->job;
    worker_memory *own = &work->workers[worker];
    if (!own->workspace && !equip(work, own, error))
        return false;
    size_t first = job->count * batch / work->batches, count = job->count * (batch + 1) / work->batches - first;
    sk_cpu_sink sink = {take_probe, &(batch_place){work, first, worker}};
    for (size_t image = 0; image < count; image++)
        if (!sk_keep_going(error) || !job->read(job->context, first + image, worker, own->pixels, error) ||
            (work->network->mask_step &&
             !job->read_mask(job->context, first + image, worker, own->pixels + image_bytes(work), error)) ||
            !sk_cpu_engine_feed(work->engine, own->workspace, own->pixels, image, count, &sink, error))
            return false;
    sk_progress_add(job->progress, count);
    return true;
}

/* Every thread gets the same number of batches, of nearly the same size. */
static size_t count_batches(size_t images, int threads)
{
    return MIN(sk_ceil_div(images, (size_t)threads * SK_LARGEST_BATCH) * threads, images);
}

static bool run(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error)
{
    g_assert(job->read_mask || !network->mask_step);
    if (job->count == 0)
        return true;
    threads = (int)MIN((size_t)sk_thread_count(threads), job->count);
    size_t batch = sk_ceil_div(job->count, count_batches(job->count, threads));
    g_autoptr(sk_cpu_engine) engine =
        sk_cpu_engine_new(network->graph, job->channels, job->count, batch, threads, error);
    if (!engine)
        return false;
    threads = MIN(threads, sk_cpu_engine_most_threads(engine));
    size_t batches = count_batches(job->count, threads);
    g_autofree worker_memory *workers = g_new0(worker_memory, threads);
    bool ok = sk_parallel_for(NULL, batches, threads, run_batch, &(shared_work){network, job, engine, batches, workers},
                              error);
    for (int worker = 0; worker < threads; worker++) {
        g_free(workers[worker].workspace);
        g_free(workers[worker].recorded);
        g_free(workers[worker].pixels);
    }
    return ok;
}

const sk_backend sk_cpu_backend = {"cpu", run};
