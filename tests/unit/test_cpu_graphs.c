/* Small graphs through the passes and the CPU back end, against the plain network. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/backend.h"
#include "base/isa.h"
#include "plain_network.h"
#include "sample_graphs.h"

enum { IMAGES = 37, IMAGE_BYTES = SIDE * SIDE * 3 };

static uint8_t images[IMAGES][IMAGE_BYTES];

typedef struct {
    size_t first, bytes;
} image_source;

static bool read_image(void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels, sk_error *error)
{
    const image_source *source = context;
    if (source->first + index >= IMAGES)
        return sk_bad_input(error, "no image %zu", source->first + index);
    memcpy(pixels, images[source->first + index], source->bytes);
    return true;
}

typedef struct {
    float features[IMAGES][WIDTH], logits[IMAGES][CLASSES];
    sk_error error;
} outputs;

static bool run(sk_graph *graph, size_t first, size_t count, int channels, int threads, outputs *out)
{
    sk_network network = {.input_size = SIDE, .classes = CLASSES, .features = WIDTH, .output_steps = 1, .graph = graph};
    image_source source = {first, (size_t)SIDE * SIDE * channels};
    sk_batch_job job = {count, channels, read_image, &source, out->logits[first], out->features[first]};
    return sk_cpu_backend.run(&network, &job, threads, &out->error);
}

static void check_against_plain(const sk_graph *plain, sk_graph *graph, int channels, guint32 seed)
{
    size_t image = seed % 11; /* of a batch that fills some groups and leaves others short */
    g_autofree double *features = plain_output(plain, SK_OUTPUT_FEATURES, images[image], channels);
    g_autofree double *logits = plain_output(plain, SK_OUTPUT_LOGITS, images[image], channels);
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        outputs out;
        assert_true(sk_isa_use(sk_isa_name(isa), &out.error) && run(graph, 0, 11, channels, 1, &out));
        if (!(plain_error(out.features[image], features, WIDTH) < 2e-5) ||
            !(plain_error(out.logits[image], logits, CLASSES) < 2e-5))
            fail_msg("graph %u differs on %s with %d channels", seed, sk_isa_name(isa), channels);
    }
}

static void random_graphs_match_the_plain_network(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 80; seed++) {
        g_autoptr(sk_graph) plain = random_graph(seed), graph = optimised(random_graph(seed));
        check_against_plain(plain, graph, seed % 4 < 2 ? 1 : 3, seed);
    }
}

static void a_branching_graph_matches_the_plain_network(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 3; seed <= 10; seed += 7) {
        g_autoptr(sk_graph) plain = branching_graph(seed), graph = optimised(branching_graph(seed));
        check_against_plain(plain, graph, seed % 2 ? 1 : 3, seed);
    }
}

static void outputs_ignore_threads_and_batch(G_GNUC_UNUSED void **state)
{
    for (guint32 seed = 0; seed < 15; seed++) {
        g_autoptr(sk_graph) graph = optimised(seed < 12 ? random_graph(seed) : branching_graph(seed));
        outputs alone, together;
        assert_true(sk_isa_use(sk_isa_name(seed % (sk_isa_best() + 1)), &alone.error));
        for (size_t image = 0; image < IMAGES; image++)
            assert_true(run(graph, image, 1, 1, 1, &alone));
        for (int threads = 1; threads <= 7; threads += 2) {
            assert_true(run(graph, 0, IMAGES, 1, threads, &together));
            assert_memory_equal(alone.logits, together.logits, sizeof alone.logits);
            assert_memory_equal(alone.features, together.features, sizeof alone.features);
        }
    }
}

static void a_failed_read_ends_the_run(G_GNUC_UNUSED void **state)
{
    g_autoptr(sk_graph) graph = optimised(random_graph(0));
    outputs out;
    assert_false(run(graph, IMAGES - 1, 2, 3, 2, &out));
    assert_string_equal(out.error.message, "no image 37");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_match_the_plain_network),
        cmocka_unit_test(a_branching_graph_matches_the_plain_network),
        cmocka_unit_test(outputs_ignore_threads_and_batch),
        cmocka_unit_test(a_failed_read_ends_the_run),
    };
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (size_t i = 0; i < sizeof images; i++)
        images[i / IMAGE_BYTES][i % IMAGE_BYTES] = (uint8_t)g_rand_int(dice);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
