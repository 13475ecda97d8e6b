#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/random.h"
#include "image/fourier_kernels.h"

enum { LINES = 19, CHECKED_FREQUENCIES = 6 };

static double complex by_definition(const sk_complex *line, int length, int frequency, sk_direction direction)
{
    const double complex step = cexp((direction == SK_FORWARD ? -2 : 2) * G_PI * I * frequency / length);
    double complex sum = 0;
    for (int i = length; i-- > 0;)
        sum = sum * step + line[i].re + I * line[i].im;
    return sum;
}

/* The lines are packed tightly, so that the sanitizer sees any access beyond them. */
static void check_length(int length, sk_direction direction, sk_random *random)
{
    sk_error error;
    sk_transform transform;
    assert_true(sk_transform_init(&transform, length, &error));
    g_autofree sk_complex *from = g_new(sk_complex, LINES * length), *to = g_new(sk_complex, LINES * length);
    g_autofree sk_complex *scratch = sk_alloc(transform.scratch_values, sizeof *scratch, &error);
    for (int i = 0; i < LINES * length; i++)
        from[i] = (sk_complex){(float)sk_random_share(random) - 0.5F, (float)sk_random_share(random) - 0.5F};
    sk_transform_lines(&transform, direction, (sk_lines){from, length}, (sk_lines){to, length}, LINES, scratch);
    for (int line = 0; line < LINES; line++)
        for (int i = 0; i < CHECKED_FREQUENCIES; i++) {
            const int frequency = i < 2 ? i * (length - 1) : (int)(sk_random_share(random) * length);
            const sk_complex found = to[line * length + frequency];
            const double complex wanted = by_definition(from + line * length, length, frequency, direction);
            if (!(cabs(found.re + I * found.im - wanted) < 1e-6 * sqrt(length)))
                fail_msg("length %d, line %d, frequency %d on %s", length, line, frequency,
                         sk_isa_name(sk_isa_current()));
        }
    sk_transform_clear(&transform);
}

static void every_length_follows_the_definition(void **state G_GNUC_UNUSED)
{
    static const int long_ones[] = {225, 227, 257, 299, 698, 700, 701, 4093};
    sk_random random = {1};
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        assert_true(sk_isa_use(sk_isa_name(isa), &(sk_error){0}));
        for (int length = 1; length <= 70; length++)
            check_length(length, length / 2 % 2, &random);
        for (size_t i = 0; i < 2 * G_N_ELEMENTS(long_ones); i++)
            check_length(long_ones[i / 2], i % 2, &random);
    }
}

/* A mask of under 8 pixels has lines that are shorter than a vector. */
static void a_lines_range_takes_in_nothing_beside_it(void **state G_GNUC_UNUSED)
{
    enum { MARGIN = 8, LONGEST = 20 };
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        assert_true(sk_isa_use(sk_isa_name(isa), &(sk_error){0}));
        for (int length = 1; length <= LONGEST; length++) {
            sk_complex room[LONGEST + 2 * MARGIN];
            for (int i = -MARGIN; i < LONGEST + MARGIN; i++) {
                const float value = i >= 0 && i < length ? (float)i + 1 : 1000;
                room[MARGIN + i] = (sk_complex){-value, value};
            }
            float range[2] = {0};
            SK_ISA_PICK(sk_fourier_passes)->widen_range(room + MARGIN, length, range);
            assert_int_equal(-range[0], length);
            assert_int_equal(range[1], length);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_length_follows_the_definition),
                                       cmocka_unit_test(a_lines_range_takes_in_nothing_beside_it)};
    return cmocka_run_group_tests_name("transform", tests, NULL, NULL);
}
