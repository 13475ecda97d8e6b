#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <png.h>

#include "base/random.h"
#include "image/codec.h"

static sk_image noise(int width, int height, int channels)
{
    sk_image image;
    sk_error error;
    sk_random random = {1};
    assert_true(sk_image_alloc(&image, width, height, channels, &error));
    for (size_t i = 0; i < sk_image_bytes(&image); i++)
        image.pixels[i] = (uint8_t)sk_random_next(&random);
    return image;
}

static void libpng_reads_back_every_kind_of_image(void **state G_GNUC_UNUSED)
{
    static const int sides[] = {1, 2, 33, 700};
    for (int channels = 1; channels <= 4; channels++)
        for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
            sk_error error;
            g_auto(sk_image) image = noise(sides[i], sides[i], channels);
            g_autoptr(GString) png = sk_png_encode(&image, &error);
            g_autofree uint8_t *decoded = g_malloc(sk_image_bytes(&image));
            png_image reader = {.version = PNG_IMAGE_VERSION};
            assert_non_null(png);
            assert_true(png_image_begin_read_from_memory(&reader, png->str, png->len));
            assert_int_equal(PNG_IMAGE_SIZE(reader), sk_image_bytes(&image));
            assert_true(png_image_finish_read(&reader, NULL, decoded, 0, NULL));
            assert_memory_equal(decoded, image.pixels, sk_image_bytes(&image));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(libpng_reads_back_every_kind_of_image),
    };
    return cmocka_run_group_tests_name("png_write", tests, NULL, NULL);
}
