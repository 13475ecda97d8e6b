/* Steps, masks and recorded layers, through the interface that evaluation uses. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/backend.h"
#include "base/random.h"

enum { IMAGES = 2, CLASSES = 1000, STEPS = 6, IT_SIZE = 512 * 7 * 7 };

typedef struct {
    uint64_t mask_seed;
    float logits[IMAGES][STEPS][CLASSES], features[IMAGES][STEPS][512];
    float layers[2][IMAGES][STEPS][IT_SIZE];
} results;

static void draw(uint64_t seed, uint8_t *pixels)
{
    sk_random stream = {seed};
    for (int i = 0; i < 224 * 224; i++)
        pixels[i] = (uint8_t)(sk_random_next(&stream) >> 56);
}

static bool read_stimulus(G_GNUC_UNUSED void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels,
                          G_GNUC_UNUSED sk_error *error)
{
    draw(index, pixels);
    return true;
}

static bool read_mask(void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels,
                      G_GNUC_UNUSED sk_error *error)
{
    draw(((results *)context)->mask_seed + index, pixels);
    return true;
}

static bool record(void *context, size_t index, G_GNUC_UNUSED int worker, size_t recording, int step,
                   const float *values, G_GNUC_UNUSED sk_error *error)
{
    memcpy(((results *)context)->layers[recording][index][step], values, IT_SIZE * sizeof *values);
    return true;
}

static sk_network *load(const char *model, sk_network_options options)
{
    sk_error error;
    sk_network *network = sk_network_load(model, "random:1", &options, &error);
    if (!network)
        fail_msg("%s", error.message);
    return network;
}

/* With a seed of 0, each mask is its stimulus. Free with g_free. */
static results *run(sk_network_options options, uint64_t mask_seed)
{
    sk_error error;
    options.steps = STEPS;
    options.every_step = true;
    g_autoptr(sk_network) network = load("cornet_rt", options);
    results *out = g_new0(results, 1);
    out->mask_seed = mask_seed;
    sk_batch_job job = {IMAGES, 1, read_stimulus, out, **out->logits, **out->features, NULL, read_mask, record};
    assert_true(sk_cpu_backend.run(network, &job, 2, &error));
    return out;
}

static void outputs_change_at_the_steps_that_the_graph_names(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_network) network = load("cornet_rt", (sk_network_options){STEPS, .mask_step = 2});
    g_autofree results *plain = run((sk_network_options){0}, 0);
    g_autofree results *masked = run((sk_network_options){.mask_step = 2}, 9);
    g_autofree results *repeated = run((sk_network_options){.mask_step = 2}, 0);
    assert_memory_equal(plain->logits, repeated->logits, sizeof plain->logits);
    for (int step = 0; step < STEPS; step++) {
        size_t size = sizeof plain->logits[0][0];
        assert_int_equal(network->output_sources[step], (step >= 3) * SK_FROM_STIMULUS + (step >= 5) * SK_FROM_MASK);
        assert_int_equal(memcmp(plain->logits[0][step], plain->logits[1][step], size) != 0, step >= 3);
        assert_int_equal(memcmp(plain->logits[1][step], masked->logits[1][step], size) != 0, step >= 5);
    }
}

static void a_recorded_layer_is_its_own_value_channel_first(G_GNUC_UNUSED void **state)
{
    g_autofree results *out =
        run((sk_network_options){.layers = (const char *[]){"IT.norm1", "IT"}, .layer_count = 2}, 0);
    for (int step = 0; step < STEPS; step++) {
        const float *norm = out->layers[0][1][step], *area = out->layers[1][1][step];
        size_t negative = 0;
        for (int i = 0; i < IT_SIZE; i++) {
            negative += norm[i] < 0;
            assert_true(area[i] == MAX(norm[i], 0));
        }
        assert_true(negative > IT_SIZE / 4);
        for (int c = 0; c < 512; c++) {
            float sum = 0;
            for (int i = 0; i < 49; i++)
                sum += area[c * 49 + i];
            assert_float_equal((sum / 49), out->features[1][step][c], 1e-5);
        }
    }
}

static void recordings_say_which_steps_they_have(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_network) network =
        load("cornet_rt", (sk_network_options){.layers = (const char *[]){"V4", "V2.conv_input"}, .layer_count = 2});
    const sk_recording *area = &network->recordings[0], *input = &network->recordings[1];
    assert_true(area->first_step == 0 && area->steps == 5 && area->channels == 256 && area->width == 14);
    assert_true(input->first_step == 1 && input->steps == 4 && input->channels == 128 && input->height == 28);
}

static void top_down_signals_need_their_steps(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *model;
        sk_schedule schedule;
        int steps;
    } cases[] = {{"cornet_t", SK_SCHEDULE_DEFAULT, 6},
                 {"cornet_lt", SK_SCHEDULE_DEFAULT, 6},
                 {"cornet_lt", SK_SCHEDULE_SWEEP, 2},
                 {"bt", SK_SCHEDULE_DEFAULT, 2},
                 {"cornet_rt", SK_SCHEDULE_DEFAULT, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(sk_network) network = load(cases[i].model, (sk_network_options){.schedule = cases[i].schedule});
        assert_int_equal(network->steps_for_top_down, cases[i].steps);
        assert_int_equal((network->output_sources[4] & SK_FROM_TOP_DOWN) != 0, cases[i].steps == 2);
    }
}

static void useless_options_are_refused(G_GNUC_UNUSED void **state)
{
    const struct {
        const char *model, *words;
        sk_network_options options;
    } cases[] = {
        {"cornet_rt", "it needs 6 steps", {.mask_step = 2}},
        {"cornet_rt", "it needs 8 steps", {.schedule = SK_SCHEDULE_SWEEP, .mask_step = 7}},
        {"cornet_rt", "it needs 4 steps", {.steps = 3}},
        {"cornet_rt", "from 1 to 50", {.steps = 51}},
        {"b", "the mask alone", {.mask_step = 2}},
        {"inception_v4",
         "more, which `stimkiln models inception_v4` lists",
         {.layers = (const char *[]){"x"}, .layer_count = 1}},
        {"cornet_z", "no use for a mask", {.mask_step = 1}},
        {"cornet_s", "no use for a number of steps", {.steps = 2}},
        {"resnet18", "no use for outputs at every step", {.every_step = true}},
        {"resnet18", "no use for a schedule", {.schedule = SK_SCHEDULE_SWEEP}},
        {"cornet_z", "It has: V1, V2, V4, IT, avgpool, V1.conv", {.layers = (const char *[]){"V3"}, .layer_count = 1}},
        {"cornet_z", "twice", {.layers = (const char *[]){"V1", "V1"}, .layer_count = 2}},
        {"cornet_s", "changes its size", {.layers = (const char *[]){"V2.conv1"}, .layer_count = 1}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sk_error error;
        assert_null(sk_network_load(cases[i].model, "random:1", &cases[i].options, &error));
        if (error.status != SK_BAD_INPUT || !strstr(error.message, cases[i].words))
            fail_msg("'%s' lacks '%s'", error.message, cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_change_at_the_steps_that_the_graph_names),
        cmocka_unit_test(a_recorded_layer_is_its_own_value_channel_first),
        cmocka_unit_test(recordings_say_which_steps_they_have),
        cmocka_unit_test(top_down_signals_need_their_steps),
        cmocka_unit_test(useless_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
