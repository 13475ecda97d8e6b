/* The CPU back end: each thread takes whole batches, so threads never wait for one another. */
#include "backends/backend.h"
#include "backends/cpu/engine.h"
#include "backends/cpu/kernels.h"
#include "base/parallel.h"

typedef struct {
    float *workspace;
    uint8_t *pixels;
} worker_memory;

typedef struct {
    const sk_network *network;
    const sk_batch_job *job;
    const sk_cpu_engine *engine;
    size_t batches;
    worker_memory *workers;
} shared_work;

static bool run_batch(void *context, size_t batch, int worker, sk_error *error)
{
    const shared_work *work = context;
    const sk_network *network = work->network;
    const sk_batch_job *job = work->job;
    worker_memory *own = &work->workers[worker];
    if (!own->workspace) {
        own->pixels = sk_alloc((size_t)network->input_size * network->input_size, job->channels, error);
        own->workspace = own->pixels ? sk_cpu_engine_workspace(work->engine, error) : NULL;
        if (!own->workspace)
            return false;
    }
    size_t first = job->count * batch / work->batches, count = job->count * (batch + 1) / work->batches - first;
    float *const outputs[SK_OUTPUT_COUNT] = {
        [SK_OUTPUT_FEATURES] = job->features ? job->features + first * network->features : NULL,
        [SK_OUTPUT_LOGITS] = job->logits ? job->logits + first * network->classes : NULL};
    for (size_t image = 0; image < count; image++) {
        if (!sk_keep_going(error) || !job->read(job->context, first + image, worker, own->pixels, error))
            return false;
        sk_cpu_engine_feed(work->engine, own->workspace, own->pixels, image, count, outputs);
    }
    sk_progress_add(job->progress, count);
    return true;
}

static bool run(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error)
{
    if (job->count == 0)
        return true;
    /* Every thread gets the same number of batches, of nearly the same size. */
    threads = (int)MIN((size_t)sk_thread_count(threads), job->count);
    size_t batches = MIN(sk_ceil_div(job->count, (size_t)threads * SK_LARGEST_BATCH) * threads, job->count);
    g_autoptr(sk_cpu_engine) engine =
        sk_cpu_engine_new(network->graph, job->channels, job->count, sk_ceil_div(job->count, batches), threads, error);
    if (!engine)
        return false;
    g_autofree worker_memory *workers = g_new0(worker_memory, threads);
    bool ok = sk_parallel_for(NULL, batches, threads, run_batch, &(shared_work){network, job, engine, batches, workers},
                              error);
    for (int worker = 0; worker < threads; worker++) {
        g_free(workers[worker].workspace);
        g_free(workers[worker].pixels);
    }
    return ok;
}

const sk_backend sk_cpu_backend = {"cpu", run};
