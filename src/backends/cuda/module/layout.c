#include "backends/cuda/module/layout.h"

#include "backends/cuda/module/card.h"

enum { LARGEST_BATCH = 256 };
/* Maps and scratch memory. It also keeps a map under 2^31 values, which is cuDNN's limit and the kernels'. */
static const size_t WORKING_BYTES = (size_t)8 << 30;
/* Pinned memory for one batch. */
static const size_t TRANSFER_BYTES = 128 << 20;
/* Scratch memory is not known until the methods are chosen. Winograd's is about this many of the largest map. */
enum { MAPS_OF_SCRATCH = 4, COPIES_OF_WEIGHTS = 3 };

/* Tensor cores want multiples of 16 bytes. An image's three channels are not worth padding that far. */
static int pitch_of(const sk_node *node)
{
    return node->shape.channels <= 4 ? 4 : (int)sk_ceil_div(node->shape.channels, 8) * 8;
}

static size_t image_values(const sk_node *node)
{
    return sk_shape_pixels(node->shape) * pitch_of(node);
}

void sk_gpu_layout_init(sk_gpu_layout *layout, const sk_graph *graph, const sk_batch_job *job, size_t batch)
{
    *layout = (sk_gpu_layout){graph,
                              job->precision == SK_FP16,
                              batch,
                              g_new0(sk_placement, graph->nodes->len),
                              .probe_offsets = g_new0(size_t, graph->probes->len + 1),
                              {NULL, (int)batch, graph->input_size, graph->input_size, job->channels}};
    if (job->originals.read) {
        layout->pixels.height = job->originals.down.inputs;
        layout->pixels.width = job->originals.across.inputs;
    }
    for (guint index = 0; index < graph->nodes->len; index++) {
        const sk_node *node = sk_graph_node(graph, index);
        size_t values = (node->constant ? 1 : batch) * image_values(node);
        layout->placements[index] = (sk_placement){sk_gpu_aligned(values * (layout->half ? 2 : 4)), .group = 1};
    }
    layout->bytes = sk_plan_memory(graph, layout->placements);
    for (guint i = 0; i < graph->probes->len; i++) {
        const sk_probe *probe = sk_graph_probe(graph, i);
        bool wanted = probe->kind != SK_PROBE_LAYER || job->record;
        layout->probe_offsets[i + 1] = layout->probe_offsets[i] + (wanted ? sk_shape_size(probe->node->shape) : 0);
    }
}

void sk_gpu_layout_clear(sk_gpu_layout *layout)
{
    g_clear_pointer(&layout->placements, g_free);
    g_clear_pointer(&layout->probe_offsets, g_free);
}

size_t sk_gpu_batch_size(const sk_graph *graph, const sk_batch_job *job, size_t free_bytes)
{
    g_auto(sk_gpu_layout) one = {0};
    sk_gpu_layout_init(&one, graph, job, 1);
    size_t largest = 0, weights = COPIES_OF_WEIGHTS * sk_graph_trainable_values(graph) * sizeof(float);
    for (guint index = 0; index < graph->nodes->len; index++)
        largest = MAX(largest, one.placements[index].image_size);
    size_t transferred = sk_gpu_upload_bytes(&one) + sk_gpu_result_floats(&one) * sizeof(float);
    size_t working = one.bytes.working + MAPS_OF_SCRATCH * largest + 2 * transferred;
    size_t room = MIN(WORKING_BYTES, free_bytes - MIN(weights, free_bytes)), batch = 1;
    while (batch < MIN(job->count, LARGEST_BATCH) && 2 * batch * working <= room &&
           2 * batch * transferred <= TRANSFER_BYTES)
        batch *= 2;
    return batch;
}

sk_gpu_map sk_gpu_map_of(const sk_gpu_layout *layout, char *memory, const sk_node *node)
{
    size_t offset = (node->constant ? 0 : layout->bytes.constants) + layout->placements[node->index].offset;
    return (sk_gpu_map){memory + offset,
                        layout->half,
                        node->constant ? 1 : (int)layout->batch,
                        node->shape.height,
                        node->shape.width,
                        node->shape.channels,
                        pitch_of(node),
                        node->constant ? 0 : image_values(node)};
}
