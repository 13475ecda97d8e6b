/* Each method of convolution against the plain one, on every instruction set. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/cpu/conv.h"
#include "plain_network.h"

typedef struct {
    sk_shape input;
    int out_channels;
    sk_window window;
    size_t images;
    enum { NO_ADDEND, OWN_ADDENDS, SHARED_ADDEND } addend;
    bool relu_before_add, relu, transposed;
} conv_case;

typedef struct {
    conv_case asked;
    sk_conv_spec spec;
    size_t input_size, output_size, pitch;
    float *weights, *input, *addend, *scale, *shift;
} problem;

static GRand *dice;

static float *random_floats(size_t count, double radius)
{
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)g_rand_double_range(dice, -radius, radius);
    return values;
}

static void clear_problem(problem *p)
{
    g_free(p->weights);
    g_free(p->input);
    g_free(p->addend);
    g_free(p->scale);
    g_free(p->shift);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(problem, clear_problem)

static problem pose(conv_case c)
{
    sk_shape output = c.transposed ? (sk_shape){2 * c.input.height, 2 * c.input.width, c.out_channels}
                                   : sk_window_output(c.window, c.input, c.out_channels);
    size_t depth = (size_t)c.input.channels * sk_window_taps(c.window);
    size_t input_pitch = c.input.channels <= 3 ? (size_t)c.input.channels : sk_pitch(c.input.channels);
    problem p = {.asked = c, .input_size = sk_shape_pixels(c.input) * input_pitch, .pitch = sk_pitch(c.out_channels)};
    p.output_size = sk_shape_pixels(output) * p.pitch;
    p.weights = random_floats(depth * c.out_channels, sqrt(9.0 / (double)depth));
    p.input = random_floats(c.images * p.input_size, 1);
    p.addend = random_floats(c.images * p.output_size, 1);
    p.scale = random_floats(p.pitch, 2);
    p.shift = random_floats(p.pitch, 1);
    for (size_t i = 0; i < c.images * p.input_size; i++)
        if (i % input_pitch >= (size_t)c.input.channels)
            p.input[i] = NAN; /* nothing may depend on the padding */
    p.spec = (sk_conv_spec){p.weights,
                            c.input,
                            output,
                            c.window,
                            input_pitch,
                            .images = c.images,
                            .spare_bytes = SIZE_MAX,
                            .layer_inputs = c.input.channels,
                            .transposed = c.transposed};
    return p;
}

static size_t addend_step(const problem *p)
{
    return p->asked.addend == OWN_ADDENDS ? p->output_size : 0;
}

/* Scratch and output start as NaN, and a last guard value must stay so. Free with g_free. */
static float *solve(const problem *p)
{
    sk_error error;
    size_t size = p->asked.images * p->output_size;
    g_autoptr(sk_cpu_conv) conv = sk_cpu_conv_new(&p->spec, 1, &error);
    assert_non_null(conv);
    g_autofree void *scratch = memset(sk_alloc(conv->scratch_bytes, 1, &error), 0xFF, conv->scratch_bytes);
    float *output = memset(g_new(float, size + 1), 0xFF, (size + 1) * sizeof(float));
    conv->run(conv,
              &(sk_operands){p->asked.images, p->input, p->asked.addend ? p->addend : NULL, addend_step(p), output},
              &(sk_finish){p->scale, p->shift, p->asked.relu_before_add, p->asked.relu}, scratch);
    assert_true(isnan(output[size]));
    return output;
}

/* Without padded channels. Free with g_free. */
static double *solve_plainly(const problem *p, size_t image)
{
    const conv_case *c = &p->asked;
    size_t in = c->input.channels, out = c->out_channels;
    g_autofree double *input = g_new(double, sk_shape_pixels(c->input) * in);
    for (size_t i = 0; i < sk_shape_pixels(c->input) * in; i++)
        input[i] = p->input[image * p->input_size + i / in * p->spec.input_pitch + i % in];
    double *output = c->transposed
                         ? plain_transposed_conv(input, c->input, p->weights, c->out_channels)
                         : plain_conv(input, c->input, p->weights, c->input.channels, c->out_channels, c->window);
    for (size_t i = 0; i < sk_shape_pixels(p->spec.output) * out; i++) {
        output[i] = output[i] * p->scale[i % out] + p->shift[i % out];
        if (c->relu_before_add)
            output[i] = fmax(output[i], 0);
        if (c->addend)
            output[i] += p->addend[image * addend_step(p) + i / out * p->pitch + i % out];
        if (c->relu)
            output[i] = fmax(output[i], 0);
    }
    return output;
}

static void use(sk_isa isa)
{
    sk_error error;
    assert_true(sk_isa_use(sk_isa_name(isa), &error));
}

static void check(conv_case c)
{
    g_auto(problem) p = pose(c);
    size_t out = c.out_channels, size = sk_shape_pixels(p.spec.output) * out;
    g_autofree double *wanted = g_new(double, c.images *size);
    g_autofree float *got = g_new(float, c.images *size);
    for (size_t image = 0; image < c.images; image++) {
        g_autofree double *one = solve_plainly(&p, image);
        memcpy(wanted + image * size, one, size * sizeof *one);
    }
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        use(isa);
        g_autofree float *padded = solve(&p);
        for (size_t i = 0; i < c.images * size; i++)
            got[i] = padded[i / out * p.pitch + i % out];
        double off = plain_error(got, wanted, c.images * size);
        if (!(off < 5e-5))
            fail_msg("%s: error %g for %zu x %d x %d x %d to %d, kernel %d, stride %d, padding %d", sk_isa_name(isa),
                     off, c.images, c.input.height, c.input.width, c.input.channels, c.out_channels, c.window.kernel,
                     c.window.stride, c.window.padding);
    }
}

static int between(int least, int most)
{
    return g_rand_int_range(dice, least, most + 1);
}

static void random_shapes(G_GNUC_UNUSED void **state)
{
    static const int kernels[] = {1, 3, 3, 3, 5, 7};
    for (int trial = 0; trial < 120; trial++) {
        int kernel = kernels[between(0, G_N_ELEMENTS(kernels) - 1)], padding = between(0, kernel / 2);
        int least = kernel - 2 * padding;
        conv_case c = {
            .window = {kernel, between(1, 3), padding, trial % 4 ? SK_SQUARE : between(SK_ONE_ROW, SK_ONE_COLUMN)}};
        c.input.height = between(least, 15);
        c.input.width = between(least, 15);
        c.input.channels = between(1, kernel > 3 ? 5 : 40);
        c.out_channels = between(1, 80);
        c.images = between(1, 3);
        c.addend = between(NO_ADDEND, SHARED_ADDEND);
        c.relu_before_add = c.addend && between(0, 1);
        c.relu = between(0, 1);
        check(c);
    }
}

static void every_overhang_of_a_tile(G_GNUC_UNUSED void **state)
{
    for (int stride = 1; stride <= 2; stride++)
        for (int side = 1; side <= 30; side++)
            check((conv_case){{side, 31 - side, 16}, 3, {3, stride, 1}, 1, OWN_ADDENDS});
}

static void every_overhang_of_the_other_schemes(G_GNUC_UNUSED void **state)
{
    static const sk_window windows[] = {{5, 1, 2},
                                        {7, 1, 3},
                                        {3, 1, 0},
                                        {3, 2, 0},
                                        {3, 1, 1, SK_ONE_ROW},
                                        {3, 1, 1, SK_ONE_COLUMN},
                                        {7, 1, 3, SK_ONE_ROW},
                                        {7, 1, 3, SK_ONE_COLUMN}};
    for (int side = 3; side <= 12; side++) {
        for (size_t i = 0; i < G_N_ELEMENTS(windows); i++)
            check((conv_case){{side, 15 - side, 17}, 3, windows[i], 2, OWN_ADDENDS});
        check((conv_case){{side - 2, 13 - side, 19}, 18, {5, 2, 2}, 2, OWN_ADDENDS, .transposed = true});
    }
}

static void several_chunks_and_blocks(G_GNUC_UNUSED void **state)
{
    check((conv_case){{28, 28, 17}, 5, {3, 1, 1}, 5, SHARED_ADDEND, .relu = true});
    check((conv_case){{27, 29, 16}, 18, {3, 2, 1}, 5, OWN_ADDENDS});
    check((conv_case){{7, 7, 300}, 20, {3, 1, 1}, 2});
    check((conv_case){{9, 9, 600}, 17, {1, 1, 0}, 3, OWN_ADDENDS, true, true});
    check((conv_case){{33, 35, 3}, 64, {11, 4, 2}, 2, .relu = true});
    for (size_t rows = 1; rows <= 15; rows++)
        check((conv_case){{1, (int)rows, 257}, 65, {1, 1, 0}, 1});
    for (size_t images = 1; images <= 35; images += 2)
        check((conv_case){{1, 1, 257}, 65, {1, 1, 0}, images, images % 3, .relu = true});
}

static void stored_and_fresh_weights_give_the_same_bits(G_GNUC_UNUSED void **state)
{
    use(sk_isa_best());
    g_auto(problem) p = pose((conv_case){{14, 14, 448}, 496, {3, 1, 1}, 1});
    p.spec.spare_bytes = 0;
    g_autofree float *fresh = solve(&p);
    p.spec.images = 100000;
    p.spec.spare_bytes = SIZE_MAX;
    g_autofree float *stored = solve(&p);
    assert_memory_equal(fresh, stored, p.output_size * sizeof(float));
}

static void nan_passes_through_relu_and_pooling(G_GNUC_UNUSED void **state)
{
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        use(isa);
        for (int kernel = 1; kernel <= 3; kernel += 2) {
            g_auto(problem) p = pose((conv_case){{5, 5, 16}, 16, {kernel, 1, kernel / 2}, 1, OWN_ADDENDS, true, true});
            p.input[0] = NAN;
            g_autofree float *output = solve(&p);
            assert_true(isnan(output[0]));
        }
        for (int pixel = 0; pixel < 9; pixel++) {
            float map[9][SK_WIDEST_VECTOR] = {0}, largest[SK_WIDEST_VECTOR];
            map[pixel][0] = NAN;
            SK_ISA_PICK(sk_maps)->max_pool((float *)map, (sk_shape){3, 3, 2}, (sk_window){3, 2, 0}, largest);
            assert_true(isnan(largest[0]) && largest[1] == 0);
        }
    }
}

static void moments_survive_a_large_mean(G_GNUC_UNUSED void **state)
{
    enum { SIDE = 100, SIZE = SIDE * SIDE * SK_WIDEST_VECTOR };
    g_autofree float *map = g_new(float, SIZE);
    for (int i = 0; i < SIZE; i++)
        map[i] = i / SK_WIDEST_VECTOR % 2 ? 10000.25F : 9999.75F;
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        double means[SK_WIDEST_VECTOR], variances[SK_WIDEST_VECTOR];
        use(isa);
        SK_ISA_PICK(sk_maps)->moments(map, (sk_shape){SIDE, SIDE, SK_WIDEST_VECTOR}, means, variances);
        assert_true(fabs(means[7] - 10000) < 1e-6 && fabs(variances[7] - 0.0625) < 1e-7);
    }
}

static void no_bits_of_an_input_are_dropped(G_GNUC_UNUSED void **state)
{
    for (sk_isa isa = 0; isa <= sk_isa_best(); isa++) {
        use(isa);
        g_auto(problem) p = pose((conv_case){{1, 1, 1}, 1, {1, 1, 0}, 1});
        p.weights[0] = p.scale[0] = 1;
        p.shift[0] = 0;
        p.input[0] = 1 + 0x1p-23F;
        g_autofree float *output = solve(&p);
        assert_true(output[0] == 1 + 0x1p-23F);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes),
        cmocka_unit_test(every_overhang_of_a_tile),
        cmocka_unit_test(every_overhang_of_the_other_schemes),
        cmocka_unit_test(several_chunks_and_blocks),
        cmocka_unit_test(stored_and_fresh_weights_give_the_same_bits),
        cmocka_unit_test(nan_passes_through_relu_and_pooling),
        cmocka_unit_test(moments_survive_a_large_mean),
        cmocka_unit_test(no_bits_of_an_input_are_dropped),
    };
    dice = g_rand_new_with_seed(1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
