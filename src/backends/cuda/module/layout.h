/* Where a graph's maps lie on the GPU, and how many images go at once. It calls nothing on the device. */
#ifndef SK_CUDA_LAYOUT_H
#define SK_CUDA_LAYOUT_H

#include "backends/backend.h"
#include "backends/cuda/kernels/kernels.h"
#include "models/memory.h"

typedef struct {
    const sk_graph *graph;
    bool half;
    size_t batch;
    sk_placement *placements; /* by node. Its whole batch counts as one image, and sizes are in bytes */
    sk_memory_sizes bytes;
    size_t *probe_offsets; /* in an image's row of results, by probe; one more gives the row's length */
    sk_gpu_bytes pixels;   /* the shape of a batch of stimuli as they are uploaded; a batch of masks may follow */
} sk_gpu_layout;

void sk_gpu_layout_init(sk_gpu_layout *layout, const sk_graph *graph, const sk_batch_job *job, size_t batch);
void sk_gpu_layout_clear(sk_gpu_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_gpu_layout, sk_gpu_layout_clear)

/* A power of two. It depends on `free_bytes` only when those are few, so that results repeat. */
size_t sk_gpu_batch_size(const sk_graph *graph, const sk_batch_job *job, size_t free_bytes);

/* `memory` holds the constants, then the working maps. */
sk_gpu_map sk_gpu_map_of(const sk_gpu_layout *layout, char *memory, const sk_node *node);

static inline size_t sk_gpu_result_floats(const sk_gpu_layout *layout)
{
    return layout->probe_offsets[layout->graph->probes->len];
}

static inline size_t sk_gpu_image_bytes(const sk_gpu_layout *layout)
{
    return (size_t)layout->pixels.height * layout->pixels.width * layout->pixels.channels;
}

static inline size_t sk_gpu_upload_bytes(const sk_gpu_layout *layout)
{
    return (layout->graph->mask_step ? 2 : 1) * layout->batch * sk_gpu_image_bytes(layout);
}

#endif
