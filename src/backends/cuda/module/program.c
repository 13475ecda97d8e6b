#include "backends/cuda/module/program.h"

#include <string.h>

#include "backends/cuda/module/conv.h"
#include "backends/cuda/verdicts.h"
#include "models/passes.h"

typedef struct {
    sk_gpu_conv *conv;
    sk_gpu_finish finish;
    bool left_to_pool; /* its only reader is a pool, which does the finish and so saves a pass over the map */
} prepared_node;

struct sk_gpu_program {
    sk_card *card;
    const sk_gpu_layout *layout;
    char *maps;
    float *results;
    prepared_node *nodes;
    GPtrArray *convs;
    sk_gpu_taps across, down;
    cudaGraphExec_t captured;
};

static sk_gpu_map map_of(const sk_gpu_program *program, const sk_node *node)
{
    return sk_gpu_map_of(program->layout, program->maps, node);
}

static bool is_pool(const sk_node *node)
{
    return node->op == SK_OP_MAX_POOL || node->op == SK_OP_AVERAGE_POOL || node->op == SK_OP_MEAN;
}

static void queue_pool(const sk_gpu_program *program, const sk_node *node, sk_gpu_map from, sk_gpu_map to)
{
    const prepared_node *source = &program->nodes[node->inputs[0]->index];
    sk_window own = node->window;
    sk_gpu_window window = node->op == SK_OP_MEAN
                               ? (sk_gpu_window){from.height, from.width, 1}
                               : (sk_gpu_window){own.kernel, own.kernel, own.stride, own.padding, own.padding};
    sk_gpu_pooling kind = node->op == SK_OP_MAX_POOL                ? SK_GPU_MAXIMUM
                          : node->padding_rule == SK_PADDING_COUNTS ? SK_GPU_AVERAGE_WITH_PADDING
                                                                    : SK_GPU_AVERAGE;
    sk_gpu_pool(program->card->stream, from, source->left_to_pool ? source->finish : (sk_gpu_finish){0}, window, kind,
                to);
}

static bool queue_node(const sk_gpu_program *program, const sk_node *node)
{
    if (!node->inputs[0])
        return true;
    sk_card *card = program->card;
    const prepared_node *prepared = &program->nodes[node->index];
    sk_gpu_map from = map_of(program, node->inputs[0]), to = map_of(program, node);
    sk_gpu_finish finish = prepared->left_to_pool ? (sk_gpu_finish){0} : prepared->finish;
    if (prepared->conv)
        return sk_gpu_conv_run(card, prepared->conv, from, finish, to);
    if (is_pool(node)) {
        queue_pool(program, node, from, to);
    } else if (node->op == SK_OP_CHANNEL_MEAN) {
        sk_gpu_channel_mean(card->stream, from, to);
    } else if (node->op == SK_OP_FLATTEN) {
        sk_gpu_flatten(card->stream, from, to);
    } else if (node->op == SK_OP_CONCAT || node->op == SK_OP_ENLARGE) {
        for (int i = 0, first = 0; i < SK_MAX_INPUTS && node->inputs[i]; first += node->inputs[i++]->shape.channels)
            sk_gpu_place(card->stream, map_of(program, node->inputs[i]), first, to);
    } else {
        g_assert(node->op == SK_OP_COPY || node->op == SK_OP_GROUP_NORM || node->op == SK_OP_LAYER_NORM);
        if (node->op != SK_OP_COPY)
            sk_gpu_measure(card->stream, from, MAX(node->layer->groups, 1), node->layer->epsilon, card->scratch,
                           &finish);
        sk_gpu_apply(card->stream, from, finish, to);
    }
    return true;
}

static void queue_probes(const sk_gpu_program *program, const sk_node *node)
{
    const sk_gpu_layout *layout = program->layout;
    for (guint i = 0; i < layout->graph->probes->len; i++) {
        int size = (int)(layout->probe_offsets[i + 1] - layout->probe_offsets[i]);
        sk_gpu_map rows = {program->results + layout->probe_offsets[i],
                           false,
                           (int)layout->batch,
                           1,
                           1,
                           size,
                           size,
                           sk_gpu_result_floats(layout)};
        if (size && sk_graph_probe(layout->graph, i)->node == node)
            sk_gpu_flatten(program->card->stream, map_of(program, node), rows);
    }
}

/* Those that are constant, or the others. */
static bool queue_nodes(const sk_gpu_program *program, bool constant)
{
    const sk_graph *graph = program->layout->graph;
    for (guint index = 0; index < graph->nodes->len; index++) {
        const sk_node *node = sk_graph_node(graph, index);
        if (node->constant != constant)
            continue;
        if (!queue_node(program, node))
            return false;
        queue_probes(program, node);
        if (!sk_card_launched(program->card))
            return false;
    }
    return true;
}

/* The rows of a batch after resizing across, in the scratch memory. */
static sk_gpu_bytes narrowed(const sk_gpu_program *program)
{
    sk_gpu_bytes rows = program->layout->pixels;
    rows.data = (uint8_t *)program->card->scratch;
    rows.width = program->layout->graph->input_size;
    return rows;
}

static void queue_input(const sk_gpu_program *program, const sk_node *node, uint8_t *pixels)
{
    const sk_graph *graph = program->layout->graph;
    sk_gpu_bytes bytes = program->layout->pixels;
    bytes.data = pixels;
    if (program->across.length) {
        sk_gpu_resize_across(program->card->stream, bytes, program->across, narrowed(program));
        bytes = narrowed(program);
    }
    float gain[3], offset[3];
    for (int c = 0; c < 3; c++) {
        gain[c] = (float)(1 / (255 * graph->sd[c]));
        offset[c] = (float)(-graph->mean[c] / graph->sd[c]);
    }
    sk_gpu_normalise(program->card->stream, bytes, program->down, gain, offset, map_of(program, node));
}

bool sk_gpu_program_queue(const sk_gpu_program *program, uint8_t *pixels, float *results)
{
    const sk_gpu_layout *layout = program->layout;
    sk_card *card = program->card;
    for (guint index = 0; sk_node_is_input(sk_graph_node(layout->graph, index)); index++)
        queue_input(program, sk_graph_node(layout->graph, index),
                    pixels + index * layout->batch * sk_gpu_image_bytes(layout));
    return sk_card_launched(card) && SK_CUDA(card, cudaGraphLaunch, program->captured, card->stream) &&
           SK_CUDA(card, cudaMemcpyAsync, results, program->results,
                   layout->batch * sk_gpu_result_floats(layout) * sizeof(float), cudaMemcpyDeviceToHost, card->stream);
}

/* From [channel, position] to the order of the map. */
static bool upload_factors(sk_card *card, const float *scale, const float *shift, sk_gpu_map map, sk_gpu_finish *finish)
{
    size_t positions = finish->by_position ? (size_t)map.height * map.width : 1, size = positions * map.pitch;
    g_autofree float *factors = g_new0(float, 2 * size);
    for (size_t position = 0; position < positions; position++)
        for (int c = 0; c < map.channels; c++) {
            factors[position * map.pitch + c] = scale[c * positions + position];
            factors[size + position * map.pitch + c] = shift[c * positions + position];
        }
    finish->scale = sk_card_upload(card, factors, 2 * size * sizeof *factors);
    finish->shift = finish->scale ? finish->scale + size : NULL;
    return finish->scale != NULL;
}

/* An earlier node that applies the same layer in the same way, and so has the same weights on the device. */
static const prepared_node *earlier_twin(const sk_gpu_program *program, const sk_node *node)
{
    for (guint index = 0; index < node->index; index++) {
        const sk_node *other = sk_graph_node(program->layout->graph, index);
        if (other->layer == node->layer && other->first_channel == node->first_channel &&
            other->inputs[0]->constant == node->inputs[0]->constant &&
            !memcmp(&other->window, &node->window, sizeof node->window) &&
            !memcmp(&other->inputs[0]->shape, &node->inputs[0]->shape, sizeof node->shape))
            return &program->nodes[index];
    }
    return NULL;
}

static bool prepare_norm(const sk_gpu_program *program, const sk_node *node, sk_gpu_finish *finish)
{
    const prepared_node *twin = earlier_twin(program, node);
    sk_parameter *const *parameters = node->layer->parameters;
    sk_gpu_map map = map_of(program, node);
    finish->by_position = node->op == SK_OP_LAYER_NORM;
    if (twin) {
        finish->scale = twin->finish.scale;
        finish->shift = twin->finish.shift;
        return true;
    }
    return upload_factors(program->card, parameters[SK_WEIGHT]->values, parameters[SK_BIAS]->values, map, finish) &&
           sk_card_reserve_scratch(program->card, sk_gpu_measure_scratch_bytes(map));
}

static bool prepare_finish(const sk_gpu_program *program, const sk_node *node, sk_gpu_finish *finish)
{
    *finish = (sk_gpu_finish){.relu_before_add = node->tail.relu_before_add, .relu = node->tail.relu};
    if (node->inputs[1] && node->op != SK_OP_CONCAT)
        finish->addend = map_of(program, node->inputs[1]);
    if (node->op == SK_OP_GROUP_NORM || node->op == SK_OP_LAYER_NORM)
        return prepare_norm(program, node, finish);
    if (!node->tail.batch_norm && !(node->layer && node->layer->parameters[SK_BIAS]))
        return true;
    g_autofree float *scale = g_new(float, node->shape.channels), *shift = g_new(float, node->shape.channels);
    sk_fold_norm(node, scale, shift);
    return upload_factors(program->card, scale, shift, map_of(program, node), finish);
}

static bool only_a_pool_reads(const sk_graph *graph, const sk_node *node)
{
    for (guint i = 0; i < graph->probes->len; i++)
        if (sk_graph_probe(graph, i)->node == node)
            return false;
    for (guint index = node->index + 1; index < graph->nodes->len; index++) {
        const sk_node *reader = sk_graph_node(graph, index);
        for (int i = 0; i < SK_MAX_INPUTS; i++)
            if (reader->inputs[i] == node && !is_pool(reader))
                return false;
    }
    return true;
}

static bool prepare_node(sk_gpu_program *program, const sk_node *node, const char *method, GKeyFile *verdicts)
{
    prepared_node *prepared = &program->nodes[node->index];
    if (!prepare_finish(program, node, &prepared->finish))
        return false;
    if (!sk_node_is_product(node))
        return true;
    /* An addend's memory may be in other use by the time that the pool runs. */
    prepared->left_to_pool = !node->inputs[1] && only_a_pool_reads(program->layout->graph, node);
    const prepared_node *twin = earlier_twin(program, node);
    prepared->conv = twin ? twin->conv
                          : sk_gpu_conv_new(program->card, node, map_of(program, node->inputs[0]),
                                            map_of(program, node), method, verdicts);
    if (prepared->conv && !twin)
        g_ptr_array_add(program->convs, prepared->conv);
    return prepared->conv != NULL;
}

static bool prepare_nodes(sk_gpu_program *program, const sk_cuda_settings *settings)
{
    const sk_graph *graph = program->layout->graph;
    g_autoptr(GKeyFile) verdicts = sk_verdicts_read(settings->verdicts);
    g_autofree char *before = g_key_file_to_data(verdicts, NULL, NULL);
    for (guint index = 0; index < graph->nodes->len; index++)
        if (!prepare_node(program, sk_graph_node(graph, index), settings->method, verdicts))
            return false;
    g_autofree char *after = g_key_file_to_data(verdicts, NULL, NULL);
    if (!g_str_equal(before, after))
        sk_verdicts_add(settings->verdicts, verdicts);
    return true;
}

static bool upload_taps(sk_card *card, sk_axis axis, sk_gpu_taps *uploaded)
{
    g_auto(sk_taps) taps = {0};
    sk_taps_init(&taps, axis, SK_TRIANGLE);
    *uploaded = (sk_gpu_taps){sk_card_upload(card, taps.first, taps.outputs * sizeof(int)),
                              sk_card_upload(card, taps.fixed_weights, sizeof(int32_t) * taps.outputs * taps.length),
                              taps.length, SK_TAP_BITS};
    return uploaded->first && uploaded->weights;
}

static bool prepare_resizing(sk_gpu_program *program, const sk_originals *originals)
{
    sk_gpu_bytes rows = narrowed(program);
    return upload_taps(program->card, originals->across, &program->across) &&
           upload_taps(program->card, originals->down, &program->down) &&
           sk_card_reserve_scratch(program->card, (size_t)rows.images * rows.height * rows.width * rows.channels);
}

static bool capture(sk_gpu_program *program)
{
    sk_card *card = program->card;
    if (!SK_CUDA(card, cudaStreamBeginCapture, card->stream, cudaStreamCaptureModeThreadLocal))
        return false;
    bool queued = queue_nodes(program, false);
    cudaGraph_t graph = NULL;
    cudaError_t ended = cudaStreamEndCapture(card->stream, &graph);
    bool ok = queued && sk_cuda_ok(card, ended, "cudaStreamEndCapture") &&
              SK_CUDA(card, cudaGraphInstantiateWithFlags, &program->captured, graph, 0);
    g_clear_pointer(&graph, cudaGraphDestroy);
    return ok;
}

sk_gpu_program *sk_gpu_program_new(sk_card *card, const sk_gpu_layout *layout, const sk_batch_job *job,
                                   const sk_cuda_settings *settings)
{
    g_autoptr(sk_gpu_program) program = g_new(sk_gpu_program, 1);
    *program = (sk_gpu_program){card,
                                layout,
                                sk_card_alloc(card, layout->bytes.constants + layout->bytes.working),
                                sk_card_alloc(card, layout->batch * sk_gpu_result_floats(layout) * sizeof(float)),
                                g_new0(prepared_node, layout->graph->nodes->len),
                                g_ptr_array_new_with_free_func((GDestroyNotify)sk_gpu_conv_free)};
    /* A plain run comes before the capture, because CUDA loads a kernel when it is first used. */
    bool ok = program->maps && program->results &&
              (!job->originals.read || prepare_resizing(program, &job->originals)) &&
              prepare_nodes(program, settings) && queue_nodes(program, true) && queue_nodes(program, false) &&
              sk_card_wait(card) && capture(program);
    return ok ? g_steal_pointer(&program) : NULL;
}

void sk_gpu_program_free(sk_gpu_program *program)
{
    cudaStreamSynchronize(program->card->stream);
    g_clear_pointer(&program->captured, cudaGraphExecDestroy);
    g_ptr_array_unref(program->convs);
    g_free(program->nodes);
    g_free(program);
}
