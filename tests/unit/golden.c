#include "golden.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/isa.h"
#include "base/json.h"
#include "base/random.h"
#include "plain_network.h"

enum { IMAGES = 2, BATCH = 5, LARGEST_SIDE = 299, MOST_CLASSES = 1000, MOST_STEPS = 5, MOST_AREAS = 5 };
static const double TOLERANCE = 1e-4;

typedef struct {
    const sk_network *network;
    uint8_t images[IMAGES * 3 * LARGEST_SIDE * LARGEST_SIDE];
    float logits[IMAGES * MOST_STEPS * MOST_CLASSES];
    float means[MOST_AREAS][MOST_STEPS][IMAGES], sds[MOST_AREAS][MOST_STEPS][IMAGES];
} trial;

static void draw_bytes(const char *key, uint8_t *bytes, size_t count)
{
    sk_random stream = {0xCBF29CE484222325U};
    for (; *key; key++)
        stream.state = (stream.state ^ (uint8_t)*key) * 0x100000001B3U;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(sk_random_next(&stream) >> 56);
}

static void draw_images(int side, uint8_t *pixel)
{
    uint8_t tiles[IMAGES][3][4][4];
    draw_bytes("image.fine", pixel, (size_t)IMAGES * 3 * side * side);
    draw_bytes("image.tiles", (uint8_t *)tiles, sizeof tiles);
    for (int n = 0; n < IMAGES; n++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < side * side; i++, pixel++) {
                int coarse = tiles[n][c][i / side * 4 / side][i % side * 4 / side];
                *pixel = (uint8_t)((n ? coarse + 15 * *pixel : 15 * coarse + *pixel) / 16);
            }
}

static bool read_image(void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels,
                       G_GNUC_UNUSED sk_error *error)
{
    const trial *t = context;
    size_t area = (size_t)t->network->input_size * t->network->input_size;
    for (size_t i = 0; i < 3 * area; i++)
        pixels[i] = t->images[(index % IMAGES * 3 + i % 3) * area + i / 3];
    return true;
}

static bool measure_area(void *context, size_t index, G_GNUC_UNUSED int worker, size_t area, int step,
                         const float *values, G_GNUC_UNUSED sk_error *error)
{
    trial *t = context;
    const sk_recording *recording = &t->network->recordings[area];
    int count = (int)sk_recording_size(recording);
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        sum += values[i];
        squares += (double)values[i] * values[i];
    }
    t->means[area][step][index] = (float)(sum / count);
    t->sds[area][step][index] = (float)sqrt(squares / count - sum / count * sum / count);
    return true;
}

static sk_network *load(const char *model, const sk_network_options *options)
{
    sk_error error;
    sk_network *network = sk_network_load(model, "random:0", options, &error);
    if (!network)
        fail_msg("%s", error.message);
    return network;
}

/* Free with g_free. */
static trial *run(const sk_backend *backend, const sk_network *network, size_t count, int threads)
{
    sk_error error;
    trial *t = g_new0(trial, 1);
    t->network = network;
    draw_images(network->input_size, t->images);
    sk_batch_job job = {count, 3, read_image, t, .logits = t->logits, .record = measure_area};
    if (!backend->run(network, &job, threads, &error))
        fail_msg("%s", error.message);
    return t;
}

static void check_weights(const sk_graph *graph, const sk_json *golden)
{
    static const uint8_t counter[8] = {0};
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        g_checksum_update(sum, (const guchar *)parameter->values, (gssize)(parameter->count * sizeof(float)));
        if (parameter->role == SK_RUNNING_VAR)
            g_checksum_update(sum, counter, sizeof counter);
    }
    assert_string_equal(g_checksum_get_string(sum), sk_json_get_text(golden, "weights_sha256"));
}

static const sk_json *item(const sk_json *array, int index)
{
    assert_true((size_t)index < array->u.array.len);
    return array->u.array.values[index];
}

/* Returns the larger of its error and `worst`. */
static double check_values(const float *got, const sk_json *wanted, int count, double worst)
{
    double values[MOST_CLASSES];
    assert_int_equal(wanted->u.array.len, count);
    for (int i = 0; i < count; i++)
        values[i] = YAJL_GET_DOUBLE(item(wanted, i));
    double off = plain_error(got, values, count);
    if (!(off <= TOLERANCE))
        fail_msg("error %.1e", off);
    return fmax(worst, off);
}

static sk_json *read_golden(const char *model)
{
    sk_error error;
    g_autofree char *path = g_strdup_printf("tests/golden/%s.json", model);
    sk_json *golden = sk_json_read(path, &error);
    if (!golden)
        fail_msg("%s", error.message);
    return golden;
}

void check_golden_logits(const sk_backend *backend, const char *model, bool also_in_a_batch)
{
    g_autoptr(sk_json) golden = read_golden(model);
    g_autoptr(sk_network) network = load(model, NULL);
    check_weights(network->graph, golden);
    g_autofree trial *t = run(backend, network, IMAGES, IMAGES);
    double worst = 0;
    for (int n = 0; n < IMAGES; n++)
        worst = check_values(t->logits + n * network->classes, item(sk_json_get(golden, "logits", yajl_t_array), n),
                             network->classes, worst);
    print_message("%s, %s: error %.1e\n", model,
                  backend == &sk_cpu_backend ? sk_isa_name(sk_isa_current()) : backend->name, worst);
    if (!also_in_a_batch)
        return;
    /* Each image had a thread to itself. Now they share a batch. */
    g_autofree trial *together = run(backend, network, BATCH, 1);
    for (int n = 0; n < BATCH; n++)
        assert_memory_equal(together->logits + n * network->classes, t->logits + n % IMAGES * network->classes,
                            network->classes * sizeof(float));
}

/* Recording keeps nodes that the passes would drop, so this is another graph than that of the logits. */
void check_golden_steps(const sk_backend *backend, const char *model)
{
    g_autoptr(sk_json) golden = read_golden(model);
    const sk_json *areas = sk_json_get(golden, "areas", yajl_t_object);
    const sk_json *step_logits = sk_json_get(golden, "step_logits", yajl_t_array);
    if (!areas || !areas->u.object.len)
        return;
    sk_network_options options = {
        .every_step = step_logits != NULL, .layers = areas->u.object.keys, .layer_count = areas->u.object.len};
    g_autoptr(sk_network) network = load(model, &options);
    g_autofree trial *t = run(backend, network, IMAGES, IMAGES);
    double worst = 0;
    for (size_t a = 0; a < options.layer_count; a++) {
        const sk_json *means = sk_json_get(areas->u.object.values[a], "mean", yajl_t_array);
        const sk_json *sds = sk_json_get(areas->u.object.values[a], "sd", yajl_t_array);
        assert_int_equal(network->recordings[a].steps, means->u.array.len);
        for (int step = 0; step < network->recordings[a].steps; step++) {
            worst = check_values(t->means[a][step], item(means, step), IMAGES, worst);
            worst = check_values(t->sds[a][step], item(sds, step), IMAGES, worst);
        }
    }
    for (int row = 0; step_logits && row < IMAGES * network->steps; row++)
        worst =
            check_values(t->logits + row * network->classes,
                         item(item(step_logits, row % network->steps), row / network->steps), network->classes, worst);
    print_message("%s, step by step: error %.1e\n", model, worst);
}
