#include "backends/cuda/module/conv.h"

#include <math.h>

static const sk_gpu_method *const METHODS[] = {&sk_by_cudnn, &sk_by_cublas, &sk_by_winograd, &sk_by_plain_cudnn};
static const float MARGIN = 1.05F;
enum { TIMED_RUNS = 2, PHASES = 4 };

static sk_gpu_conv describe(const sk_node *node, sk_gpu_map from, sk_gpu_map to)
{
    bool transposed = node->op == SK_OP_TRANSPOSED_CONV;
    g_assert(!transposed || node->window.kernel == 5);
    sk_window window = transposed ? (sk_window){3, 1, 1} : node->window;
    sk_window down = sk_window_down(window), across = sk_window_across(window);
    sk_gpu_conv conv = {.window = {down.kernel, across.kernel, window.stride, down.padding, across.padding}, from, to};
    if (transposed) {
        conv.to.height /= 2;
        conv.to.width /= 2;
        conv.to.channels = conv.to.pitch *= PHASES;
    }
    conv.weights = (sk_gpu_weights){.transposed = transposed,
                                    .layer_inputs = node->layer->in_channels,
                                    .first_input = node->first_channel,
                                    .inputs = from.channels,
                                    .input_pitch = from.pitch,
                                    .outputs = to.channels,
                                    .output_pitch = to.pitch,
                                    .filters = conv.to.pitch,
                                    .rows = down.kernel,
                                    .columns = across.kernel};
    return conv;
}

/* A transposed convolution's values wait at the start of the scratch memory until they are interleaved. */
static size_t waiting_bytes(const sk_card *card, const sk_gpu_conv *conv)
{
    size_t values = (size_t)conv->to.images * conv->to.height * conv->to.width * conv->to.pitch;
    return conv->weights.transposed ? sk_gpu_aligned(values * sk_card_value_bytes(card)) : 0;
}

bool sk_gpu_conv_run(sk_card *card, sk_gpu_conv *conv, sk_gpu_map from, sk_gpu_finish finish, sk_gpu_map to)
{
    void *scratch = card->scratch + waiting_bytes(card, conv);
    if (conv->method->ours && !conv->weights.transposed)
        return conv->method->run(card, conv, from, finish, to, scratch);
    sk_gpu_map unfinished = conv->to;
    unfinished.data = conv->weights.transposed ? card->scratch : to.data;
    if (!conv->method->run(card, conv, from, (sk_gpu_finish){0}, unfinished, scratch))
        return false;
    sk_gpu_apply(card->stream, unfinished, finish, to);
    return true;
}

/* A contest among the methods, for one convolution. */
typedef struct {
    sk_card *card;
    sk_gpu_conv problem;
    sk_gpu_map from, to;
    GPtrArray *entrants;
    cudaEvent_t start, end;
} contest;

static void contest_clear(contest *c)
{
    g_ptr_array_unref(c->entrants);
    g_clear_pointer(&c->start, cudaEventDestroy);
    g_clear_pointer(&c->end, cudaEventDestroy);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(contest, contest_clear)

/* Adds the method if it suits and works. A library may refuse only once it is run, which also loads its code. */
static bool enter(contest *c, const sk_gpu_method *method)
{
    sk_card *card = c->card;
    g_autoptr(sk_gpu_conv) conv = g_memdup2(&c->problem, sizeof c->problem);
    conv->method = method;
    if (!method->plan(card, conv))
        return false;
    if (!conv->suited)
        return true;
    conv->packed = sk_card_alloc(card, conv->packed_bytes);
    if (!conv->packed || !sk_card_reserve_scratch(card, waiting_bytes(card, conv) + conv->scratch_bytes))
        return false;
    method->pack(card, conv);
    if (!sk_card_launched(card))
        return false;
    if (!sk_gpu_conv_run(card, conv, c->from, (sk_gpu_finish){0}, c->to)) {
        sk_card_give_back(card, conv->packed);
        return !conv->suited;
    }
    g_ptr_array_add(c->entrants, g_steal_pointer(&conv));
    return sk_card_wait(card);
}

/* With a ReLU, so that the libraries pay for the pass that follows them. */
static bool time_entrant(contest *c, sk_gpu_conv *conv, float *best_ms)
{
    sk_card *card = c->card;
    *best_ms = INFINITY;
    for (int run = 0; run < TIMED_RUNS; run++) {
        float ms = 0;
        if (!SK_CUDA(card, cudaEventRecord, c->start, card->stream) ||
            !sk_gpu_conv_run(card, conv, c->from, (sk_gpu_finish){.relu = true}, c->to) ||
            !SK_CUDA(card, cudaEventRecord, c->end, card->stream) || !sk_card_wait(card) ||
            !SK_CUDA(card, cudaEventElapsedTime, &ms, c->start, c->end))
            return false;
        *best_ms = MIN(*best_ms, conv->method->ours ? ms * MARGIN : ms);
    }
    return true;
}

/* Leaves the fastest entrant alone in the list. One map is too little work to time. */
static bool race(contest *c)
{
    if (c->entrants->len > 1 &&
        (!SK_CUDA(c->card, cudaEventCreate, &c->start) || !SK_CUDA(c->card, cudaEventCreate, &c->end)))
        return false;
    while (c->entrants->len > 1) {
        float ms[2] = {0};
        for (int i = 0; c->from.image_step && i < 2; i++)
            if (!time_entrant(c, c->entrants->pdata[i], &ms[i]))
                return false;
        g_autoptr(sk_gpu_conv) loser = g_ptr_array_steal_index(c->entrants, ms[0] <= ms[1]);
        sk_card_give_back(c->card, loser->packed);
    }
    return true;
}

static char *verdict_key(const sk_gpu_conv *conv)
{
    sk_gpu_window window = conv->window;
    return g_strdup_printf("%dx%dx%dx%d to %d%s by %dx%d stride %d padding %d %d", conv->from.images, conv->from.height,
                           conv->from.width, conv->from.pitch, conv->to.pitch,
                           conv->weights.transposed ? " transposed" : "", window.rows, window.columns, window.stride,
                           window.top, window.left);
}

/* With `name`, only the method of that name. */
static bool enter_methods(contest *c, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(METHODS); i++)
        if ((name ? g_str_equal(name, METHODS[i]->name) : !METHODS[i]->last_resort || !c->entrants->len) &&
            !enter(c, METHODS[i]))
            return false;
    return true;
}

static bool check_method(const char *name, sk_error *error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(METHODS); i++)
        if (g_str_equal(name, METHODS[i]->name))
            return true;
    return sk_bad_input(error, "STIMKILN_CUDA_METHOD takes cudnn, plain_cudnn, cublas or winograd, not '%s'", name);
}

static bool choose(contest *c, const char *method, GKeyFile *verdicts)
{
    g_autofree char *group = g_strdup_printf("%s, %s, stimkiln " SK_VERSION, c->card->gpu.description,
                                             sk_precision_name(c->card->precision));
    g_autofree char *key = verdict_key(&c->problem);
    g_autofree char *verdict = g_key_file_get_string(verdicts, group, key, NULL);
    const char *preferred[] = {method, method ? sk_by_cudnn.name : verdict};
    for (size_t i = 0; i < G_N_ELEMENTS(preferred); i++)
        if (preferred[i] && !c->entrants->len && !enter_methods(c, preferred[i]))
            return false;
    if (c->entrants->len)
        return true;
    if (!enter_methods(c, NULL) || !race(c))
        return false;
    if (!c->entrants->len)
        return sk_fail(c->card->error, "cuDNN cannot compute the convolution %s. Use --device cpu", key);
    g_key_file_set_string(verdicts, group, key, ((sk_gpu_conv *)c->entrants->pdata[0])->method->name);
    return true;
}

sk_gpu_conv *sk_gpu_conv_new(sk_card *card, const sk_node *node, sk_gpu_map from, sk_gpu_map to, const char *method,
                             GKeyFile *verdicts)
{
    if (method && !check_method(method, card->error))
        return NULL;
    const sk_parameter *weights = node->layer->parameters[SK_WEIGHT];
    float *uploaded = sk_card_upload(card, weights->values, weights->count * sizeof(float));
    g_auto(contest) c = {card, describe(node, from, to), from, to,
                         g_ptr_array_new_with_free_func((GDestroyNotify)sk_gpu_conv_free)};
    c.problem.weights.values = uploaded;
    if (!uploaded || !choose(&c, method, verdicts))
        return NULL;
    sk_card_give_back(card, uploaded);
    return g_ptr_array_steal_index(c.entrants, 0);
}

void sk_gpu_conv_free(sk_gpu_conv *conv)
{
    g_clear_pointer(&conv->from_descriptor, cudnnDestroyTensorDescriptor);
    g_clear_pointer(&conv->to_descriptor, cudnnDestroyTensorDescriptor);
    g_clear_pointer(&conv->filter_descriptor, cudnnDestroyFilterDescriptor);
    g_clear_pointer(&conv->descriptor, cudnnDestroyConvolutionDescriptor);
    g_free(conv);
}
