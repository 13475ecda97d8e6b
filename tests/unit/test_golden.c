/* The networks against outputs that their authors' code gave: see tests/golden/README.md. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/backend.h"
#include "base/isa.h"
#include "base/json.h"
#include "base/random.h"
#include "models/graph.h"

enum { IMAGES = 2, SIDE = 224, PIXELS = SIDE * SIDE, CLASSES = 1000 };

static uint8_t golden_images[IMAGES][3][PIXELS];

static void draw_bytes(const char *key, uint8_t *bytes, size_t count)
{
    sk_random stream = {0xCBF29CE484222325U};
    for (; *key; key++)
        stream.state = (stream.state ^ (uint8_t)*key) * 0x100000001B3U;
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(sk_random_next(&stream) >> 56);
}

static int draw_images(G_GNUC_UNUSED void **state)
{
    uint8_t tiles[IMAGES][3][4][4];
    draw_bytes("image.fine", (uint8_t *)golden_images, sizeof golden_images);
    draw_bytes("image.tiles", (uint8_t *)tiles, sizeof tiles);
    for (int n = 0; n < IMAGES; n++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < PIXELS; i++) {
                int coarse = tiles[n][c][i / SIDE * 4 / SIDE][i % SIDE * 4 / SIDE], fine = golden_images[n][c][i];
                golden_images[n][c][i] = (uint8_t)((n ? coarse + 15 * fine : 15 * coarse + fine) / 16);
            }
    return 0;
}

static bool read_image(G_GNUC_UNUSED void *context, size_t index, G_GNUC_UNUSED int worker, uint8_t *pixels,
                       G_GNUC_UNUSED sk_error *error)
{
    for (int i = 0; i < 3 * PIXELS; i++)
        pixels[i] = golden_images[index][i % 3][i / 3];
    return true;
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

static double relative_error(const float *logits, const sk_json *wanted)
{
    double largest = 0, worst = 0;
    assert_int_equal(wanted->u.array.len, CLASSES);
    for (size_t i = 0; i < CLASSES; i++) {
        double value = YAJL_GET_DOUBLE(wanted->u.array.values[i]);
        assert_true(isfinite(logits[i]));
        largest = fmax(largest, fabs(value));
        worst = fmax(worst, fabs(logits[i] - value));
    }
    return worst / largest;
}

static void matches_golden(void **state)
{
    const char *model = *state;
    sk_error error;
    g_autofree char *path = g_strdup_printf("tests/golden/%s.json", model);
    g_autoptr(sk_json) golden = sk_json_read(path, &error);
    assert_non_null(golden);
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        float logits[IMAGES][CLASSES];
        sk_batch_job job = {.count = IMAGES, .channels = 3, .read = read_image, .logits = (float *)logits};
        assert_true(sk_isa_use(sk_isa_name(isa), &error));
        g_autoptr(sk_network) network = sk_network_load(model, "random:0", NULL, &error);
        assert_non_null(network);
        check_weights(network->graph, golden);
        assert_true(sk_cpu_backend.run(network, &job, IMAGES, &error));
        for (int n = 0; n < IMAGES; n++) {
            double off = relative_error(logits[n], sk_json_get(golden, "logits", yajl_t_array)->u.array.values[n]);
            print_message("%s, %s, image %d: error %.1e\n", model, sk_isa_name(isa), n, off);
            assert_true(off <= 1e-4);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(matches_golden, "cornet_z"),
        cmocka_unit_test_prestate(matches_golden, "cornet_rt"),
        cmocka_unit_test_prestate(matches_golden, "cornet_s"),
        cmocka_unit_test_prestate(matches_golden, "resnet18"),
    };
    return cmocka_run_group_tests(tests, draw_images, NULL);
}
