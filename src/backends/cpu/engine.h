/* A fused graph made ready to run: weights packed, memory planned and constants computed. Threads share one. */
#ifndef SK_BACKENDS_CPU_ENGINE_H
#define SK_BACKENDS_CPU_ENGINE_H

#include <stdint.h>

#include "models/graph.h"

enum { SK_LARGEST_BATCH = 16 };

typedef struct sk_cpu_engine sk_cpu_engine;

/* It will see about `images` images of 1 or 3 `channels`, at most `batch` together. The graph must outlive the
   engine. */
SK_MUST_USE sk_cpu_engine *sk_cpu_engine_new(const sk_graph *graph, int channels, size_t images, size_t batch,
                                             int threads, sk_error *error);
void sk_cpu_engine_free(sk_cpu_engine *engine);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_cpu_engine, sk_cpu_engine_free)

/* As many as fit in the engine's limit on memory. */
int sk_cpu_engine_most_threads(const sk_cpu_engine *engine);

/* All the memory that one thread needs. Free with g_free. */
SK_MUST_USE float *sk_cpu_engine_workspace(const sk_cpu_engine *engine, sk_error *error);

/* Where one thread's results go. `map` is laid out as kernels.h says, and valid only during the call. */
typedef struct {
    bool (*take)(void *context, const sk_probe *probe, size_t image, const float *map, sk_error *error);
    void *context;
} sk_cpu_sink;

/* Takes the images of a batch in order: in `pixels` the stimulus and then, if the graph has one, the mask. By the end
   of the last, the sink has had every probe of every image. */
SK_MUST_USE bool sk_cpu_engine_feed(const sk_cpu_engine *engine, float *workspace, const uint8_t *pixels, size_t image,
                                    size_t count, const sk_cpu_sink *sink, sk_error *error);

#endif
