#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/isa.h"
#include "base/random.h"
#include "image/resize.h"

static void shrinking_is_anti_aliased(void **state G_GNUC_UNUSED)
{
    sk_error error;
    g_auto(sk_image) small = {0};
    uint8_t step[] = {0, 0, 0, 0, 255, 255, 255, 255};
    assert_true(sk_image_resize(&(sk_image){8, 1, 1, step}, 2, 1, &small, &error));
    assert_memory_equal(small.pixels, ((uint8_t[]){36, 219}), 2);
}

/* A triangle as wide as the scale, cut at the edges and normalised. */
static double triangle_mean(const uint8_t *values, size_t step, int count, int outputs, int index)
{
    double scale = (double)count / outputs, sum = 0, weights = 0;
    for (int i = 0; i < count; i++) {
        double distance = (i + 0.5 - (index + 0.5) * scale) / MAX(scale, 1), weight = MAX(1 - ABS(distance), 0);
        sum += weight * values[(size_t)i * step];
        weights += weight;
    }
    return sum / weights;
}

static void check_resize(const sk_image *from, int width, int height)
{
    sk_error error;
    g_auto(sk_image) across = {0}, both = {0};
    assert_true(sk_image_resize(from, width, from->height, &across, &error));
    assert_true(sk_image_resize(from, width, height, &both, &error));
    const size_t channels = (size_t)from->channels;
    for (size_t c = 0; c < channels; c++)
        for (int x = 0; x < width; x++) {
            for (int y = 0; y < from->height; y++)
                assert_float_equal(sk_image_at(&across, x, y)[c],
                                   triangle_mean(sk_image_at(from, 0, y) + c, channels, from->width, width, x), 0.502);
            for (int y = 0; y < height; y++)
                assert_float_equal(
                    sk_image_at(&both, x, y)[c],
                    triangle_mean(sk_image_at(&across, x, 0) + c, (size_t)width * channels, from->height, height, y),
                    0.502);
        }
}

static void resizing_follows_its_definition_at_any_size(void **state G_GNUC_UNUSED)
{
    sk_error error;
    sk_random random = {1};
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        assert_true(sk_isa_use(sk_isa_name(isa), &error));
        for (int trial = 0; trial < 60; trial++) {
            int sides[4];
            for (int i = 0; i < 4; i++)
                sides[i] = 1 + (int)(sk_random_next(&random) % (trial % 7 ? 50 : 200));
            g_auto(sk_image) from = {0};
            assert_true(sk_image_alloc(&from, sides[0], sides[1], trial % 2 ? 3 : 1, &error));
            for (size_t i = 0; i < sk_image_bytes(&from); i++)
                from.pixels[i] = trial % 5 ? (uint8_t)sk_random_next(&random) : 255;
            check_resize(&from, sides[2], sides[3]);
        }
    }
}

static void an_image_past_the_limits_is_refused(void **state G_GNUC_UNUSED)
{
    sk_error error;
    sk_image image;
    assert_false(sk_image_alloc(&image, 20000, 20000, 1, &error));
    assert_int_equal(error.status, SK_BAD_INPUT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shrinking_is_anti_aliased),
                                       cmocka_unit_test(resizing_follows_its_definition_at_any_size),
                                       cmocka_unit_test(an_image_past_the_limits_is_refused)};
    return cmocka_run_group_tests_name("image", tests, NULL, NULL);
}
