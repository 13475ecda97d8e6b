/* Every operation of the CUDA back end against the CPU's, on a real or a simulated GPU. Each test is one operation,
   precision and method, so that a run shows all that fail. An argument is a pattern of the tests to run. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../unit/plain_network.h"
#include "../unit/sample_graphs.h"
#include "backends/cuda/cuda.h"
#include "image/resize.h"
#include "models/weights.h"

enum { MOST_IMAGES = 600 };

typedef struct operation {
    const char *name;
    sk_node *(*apply)(sk_graph *graph, sk_node *map, const struct operation *own);
    sk_window window;
    int side; /* of the map that it is applied to; default SIDE */
    int channels, images;
    sk_axis across, down;
} operation;

static sk_node *convolve(sk_graph *graph, sk_node *map, const operation *own)
{
    sk_layer *layer = sk_windowed_conv_layer(graph, NULL, "conv", WIDTH, 17, own->window);
    return sk_padded_conv(graph, layer, map, own->window.stride, own->window.padding);
}

static sk_node *transpose(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_relu(graph, sk_transposed_conv(graph, sk_transposed_conv_layer(graph, NULL, "up", WIDTH, 17, 5), map));
}

static sk_node *add_tail(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    sk_layer *conv = sk_conv_layer(graph, NULL, "conv", WIDTH, WIDTH, 3, SK_WITH_BIAS);
    sk_node *unit = sk_conv_unit(graph, conv, sk_batch_norm_layer(graph, NULL, "norm", WIDTH), map, 1);
    return sk_relu(graph, sk_add(graph, unit, map));
}

static sk_node *add_constant(sk_graph *graph, sk_node *map, const operation *own)
{
    return sk_add(graph, map, add_tail(graph, sk_zeros(graph, map->shape), own));
}

static sk_node *max_pool(sk_graph *graph, sk_node *map, const operation *own)
{
    return sk_max_pool(graph, map, own->window);
}

static sk_node *average(sk_graph *graph, sk_node *map, const operation *own)
{
    return sk_add(graph, sk_average_pool(graph, map, own->window, SK_PADDING_COUNTS),
                  sk_average_pool(graph, map, own->window, SK_PADDING_IGNORED));
}

static sk_node *mean(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_mean(graph, map);
}

static sk_node *group_norm(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_norm(graph, sk_group_norm_layer(graph, NULL, "norm", WIDTH, 4), map);
}

static sk_node *layer_norm(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_norm(graph, sk_layer_norm_layer(graph, "norm", map->shape), map);
}

static sk_node *channel_mean(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_channel_mean(graph, map);
}

static sk_node *enlarge(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return sk_enlarge(graph, map, 3);
}

static sk_node *concat(sk_graph *graph, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    sk_node *parts[] = {sk_channel_mean(graph, map), map, sk_zeros(graph, (sk_shape){SIDE, SIDE, 2}), map};
    return sk_concat(graph, parts, G_N_ELEMENTS(parts));
}

static sk_node *identity(sk_graph *graph G_GNUC_UNUSED, sk_node *map, const operation *own G_GNUC_UNUSED)
{
    return map;
}

static const operation OPERATIONS[] = {
    {"colour", identity},
    {"grey", identity, .channels = 1},
    {"many batches", identity, .side = 3, .images = MOST_IMAGES},
    {"one image", identity, .images = 1},
    {"shrinking", identity, .across = {67, SIDE, 0, 67.0 / SIDE}, .down = {50, SIDE, 0, 50.0 / SIDE}},
    {"enlarging and cropping", identity, .channels = 1, .across = {19, SIDE, 2.5, 0.6}, .down = {30, SIDE, 4, 1}},
    {"conv 1", convolve, {1, 1, 0}},
    {"conv 1 stride 2", convolve, {1, 2, 0}},
    {"conv 3", convolve, {3, 1, 1}},
    {"conv 3 on 8", convolve, {3, 1, 1}, 8},
    {"conv 3 unpadded", convolve, {3, 1, 0}},
    {"conv 3 stride 2", convolve, {3, 2, 1}},
    {"conv 5", convolve, {5, 1, 2}, 19},
    {"conv 5 on 8", convolve, {5, 1, 2}, 8},
    {"conv 7", convolve, {7, 1, 3}},
    {"conv 1 x 7", convolve, {7, 1, 3, SK_ONE_ROW}},
    {"conv 7 x 1", convolve, {7, 1, 3, SK_ONE_COLUMN}},
    {"transposed conv", transpose},
    {"norm, add and relu", add_tail},
    {"constants", add_constant},
    {"max pool", max_pool, {3, 2, 1}},
    {"average pool", average, {3, 1, 1}},
    {"mean", mean},
    {"group norm", group_norm},
    {"layer norm", layer_norm},
    {"channel mean", channel_mean},
    {"enlarge", enlarge, .side = 7},
    {"concat", concat},
    {"random graphs"},
};

/* The operation's whole output is the features. */
static sk_graph *graph_of(const operation *own)
{
    sk_error error;
    sk_graph *graph = sk_graph_new(own->name, own->side ? own->side : SIDE);
    sk_node *map =
        sk_conv(graph, sk_conv_layer(graph, NULL, "stem", 3, WIDTH, 1, SK_WITH_BIAS), sk_graph_image(graph), 1);
    sk_node *features = sk_flatten(graph, own->apply(graph, map, own));
    sk_head(graph, sk_linear_layer(graph, NULL, "head", features->shape.channels, CLASSES, SK_WITH_BIAS), features);
    assert_true(sk_weights_allocate(graph, 1, &error));
    sk_weights_draw(graph, 1);
    return graph;
}

typedef struct {
    const operation *operation;
    sk_precision precision;
    const char *method;
    int side, channels;
} trial;

static bool read_original(void *context, size_t index, int worker G_GNUC_UNUSED, uint8_t *pixels,
                          sk_error *error G_GNUC_UNUSED)
{
    const trial *t = context;
    int area =
        t->operation->across.inputs ? t->operation->across.inputs * t->operation->down.inputs : t->side * t->side;
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)index);
    for (int i = 0; i < area * t->channels; i++)
        pixels[i] = (uint8_t)g_rand_int(dice);
    return true;
}

static bool read_resized(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const trial *t = context;
    const operation *own = t->operation;
    g_autofree uint8_t *original = g_malloc((size_t)own->across.inputs * own->down.inputs * t->channels);
    g_autoptr(sk_resizer) resizer = sk_resizer_new_for_axes(own->across, own->down, t->channels, error);
    read_original(context, index, worker, original, error);
    sk_resizer_run(resizer, original, pixels);
    return true;
}

/* Each image's features, then each one's logits. Free with g_free. */
static float *run(const sk_backend *backend, const sk_network *network, trial *t, size_t images)
{
    sk_error error;
    float *values = g_new0(float, images *(network->features + CLASSES));
    sk_batch_job job = {
        images, t->channels, read_original, t, values + images * network->features, values, .precision = t->precision};
    if (t->operation->across.inputs) {
        job.read = read_resized;
        job.originals = (sk_originals){read_original, NULL, t->operation->across, t->operation->down};
    }
    if (!backend->run(network, &job, 2, &error))
        fail_msg("%s", error.message);
    return values;
}

static double error_of(const float *got, const float *wanted, size_t count)
{
    g_autofree double *widened = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        widened[i] = wanted[i];
    return plain_error(got, widened, count);
}

static void compare(trial *t, sk_graph *owned)
{
    g_autoptr(sk_graph) graph = optimised(owned);
    size_t images = t->operation->images ? t->operation->images : 3;
    size_t width = sk_shape_size(graph->outputs[SK_OUTPUT_FEATURES]->shape);
    sk_network network = {graph->model, graph->input_size, CLASSES, (int)width, .output_steps = 1, .graph = graph};
    t->side = graph->input_size;
    t->channels = t->operation->channels ? t->operation->channels : 3;
    g_autofree float *cpu = run(&sk_cpu_backend, &network, t, images),
                     *gpu = run(&sk_cuda_backend, &network, t, images);
    double limit = t->precision == SK_FP32 ? 5e-5 : 1e-2, features = error_of(gpu, cpu, images * width);
    double logits = error_of(gpu + images * width, cpu + images * width, images * CLASSES);
    if (!(features <= limit && logits <= limit))
        fail_msg("the features are off by %.1e, and the logits by %.1e", features, logits);
}

static void matches_the_cpu(void **state)
{
    trial *t = *state;
    sk_gpu gpu;
    sk_error error;
    if (!sk_cuda_open(SK_FP32, &gpu, &error))
        fail_msg("%s", error.message);
    if (!sk_cuda_open(t->precision, &gpu, &error))
        skip();
    g_setenv("STIMKILN_CUDA_METHOD", t->method, TRUE);
    if (t->operation->apply)
        compare(t, graph_of(t->operation));
    for (guint32 seed = 0; !t->operation->apply && seed < 12; seed++)
        compare(t, seed ? random_graph(seed) : branching_graph(seed));
}

int main(int count, char **arguments)
{
    static const trial ways[] = {{NULL, SK_FP32, "cudnn"},  {NULL, SK_FP32, "plain_cudnn"},
                                 {NULL, SK_FP32, "cublas"}, {NULL, SK_FP32, "winograd"},
                                 {NULL, SK_TF32, ""},       {NULL, SK_FP16, ""}};
    enum { WAYS = G_N_ELEMENTS(ways), TESTS = WAYS * G_N_ELEMENTS(OPERATIONS) };
    static trial trials[TESTS];
    static struct CMUnitTest tests[TESTS];
    static char names[TESTS][64];
    for (int i = 0; i < TESTS; i++) {
        trials[i] = ways[i % WAYS];
        trials[i].operation = &OPERATIONS[i / WAYS];
        g_snprintf(names[i], sizeof names[i], "%s: %s %s", trials[i].operation->name,
                   sk_precision_name(trials[i].precision), trials[i].method);
        tests[i] = (struct CMUnitTest){.name = names[i], .test_func = matches_the_cpu, .initial_state = &trials[i]};
    }
    if (count > 1)
        cmocka_set_test_filter(arguments[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
