/* A convolution as one matrix product, with a row for each output pixel that points into the input. */
#include "backends/cpu/conv.h"
#include "base/parallel.h"

enum { CHUNK_ROWS = 192 };

typedef struct {
    sk_cpu_conv base;
    const sk_matrix_kernels *matrix;
    size_t depth, padded_width, padded_size; /* the last is 0 if there is no padding */
    const float *source;                     /* [out, source_depth], while the weights are being packed */
    size_t source_depth;
    float *weights;
    int32_t *offsets; /* NULL for a 1 x 1 kernel */
    /* For grey input, the sum that the channels' offsets give. Padding has no offset, so the sum depends on which taps
       are inside the image: [row class, column class, channel]. */
    float *offset_sums;
    int *row_classes, *column_classes, class_count;
} direct_conv;

static void free_direct(sk_cpu_conv *base)
{
    direct_conv *conv = (direct_conv *)base;
    g_free(conv->weights);
    g_free(conv->offsets);
    g_free(conv->offset_sums);
    g_free(conv->row_classes);
    g_free(conv->column_classes);
    g_free(conv);
}

static const float *padded(const direct_conv *conv, const float *image, float *copy)
{
    const sk_conv_spec *spec = &conv->base.spec;
    size_t pitch = spec->input_pitch, row_size = spec->input.width * pitch;
    size_t top = sk_window_down(spec->window).padding, left = sk_window_across(spec->window).padding;
    if (!spec->window.padding)
        return image;
    memset(copy, 0, conv->padded_size * sizeof *copy);
    for (size_t y = 0; y < (size_t)spec->input.height; y++)
        memcpy(copy + ((y + top) * conv->padded_width + left) * pitch, image + y * row_size, row_size * sizeof *copy);
    return copy;
}

static void multiply_rows(const direct_conv *conv, sk_matrix_product *product)
{
    if (product->nonzero)
        conv->matrix->find_nonzero(product);
    conv->matrix->multiply(product);
    product->row_count = 0;
}

static void run_direct(const sk_cpu_conv *base, const sk_operands *operands, const sk_finish *finish, void *scratch)
{
    const direct_conv *conv = (const direct_conv *)base;
    const sk_conv_spec *spec = &base->spec;
    size_t pitch = sk_pitch(spec->output.channels), step = spec->window.stride * spec->input_pitch;
    size_t input_size = sk_shape_pixels(spec->input) * spec->input_pitch;
    sk_matrix_row rows[CHUNK_ROWS];
    sk_matrix_product product = {rows, 0, conv->depth, 0, pitch, conv->offsets, conv->weights, finish};
    product.nonzero = conv->offsets ? NULL : (uint16_t *)((float *)scratch + conv->padded_size);
    float *output = operands->output;
    for (size_t image = 0; image < operands->count; image++) {
        const float *input = padded(conv, operands->input + image * input_size, scratch);
        const float *addend = operands->addend ? operands->addend + image * operands->addend_step : NULL;
        size_t at = 0;
        for (int y = 0; y < spec->output.height; y++)
            for (int x = 0; x < spec->output.width; x++, at += pitch) {
                sk_matrix_row *row = &rows[product.row_count++];
                *row = (sk_matrix_row){input + (y * conv->padded_width + x) * step, NULL, addend ? addend + at : NULL,
                                       output + at};
                if (conv->offset_sums)
                    row->start = conv->offset_sums +
                                 (conv->row_classes[y] * conv->class_count + conv->column_classes[x]) * pitch;
                if (product.row_count == CHUNK_ROWS)
                    multiply_rows(conv, &product);
            }
        output += at;
        /* Rows may wait for the next image, unless it will overwrite the padded copy that they point into. */
        if (product.row_count && (spec->window.padding || image + 1 == operands->count))
            multiply_rows(conv, &product);
    }
}

typedef struct {
    int first, end;
} tap_range;

/* Numbers the distinct ranges of taps that fall inside an axis. Free the result with g_free. */
static int *classify_positions(sk_window window, int input_size, int output_size, GArray *ranges)
{
    int *classes = g_new(int, output_size);
    for (int i = 0; i < output_size; i++) {
        int origin = i * window.stride - window.padding;
        tap_range range = {MAX(-origin, 0), MIN(input_size - origin, window.kernel)};
        if (i == 0 || memcmp(&range, &g_array_index(ranges, tap_range, ranges->len - 1), sizeof range) != 0)
            g_array_append_val(ranges, range);
        classes[i] = (int)ranges->len - 1;
    }
    return classes;
}

static double mixed_tap(const sk_conv_spec *spec, const double factors[3], size_t output, size_t tap)
{
    size_t taps = sk_window_taps(spec->window);
    const float *weights = spec->weights + output * 3 * taps + tap;
    return factors[0] * weights[0] + factors[1] * weights[taps] + factors[2] * weights[2 * taps];
}

static void sum_offsets(direct_conv *conv)
{
    const sk_conv_spec *spec = &conv->base.spec;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(tap_range));
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(tap_range));
    size_t pitch = sk_pitch(spec->output.channels);
    conv->row_classes = classify_positions(sk_window_down(spec->window), spec->input.height, spec->output.height, rows);
    conv->column_classes =
        classify_positions(sk_window_across(spec->window), spec->input.width, spec->output.width, columns);
    conv->class_count = (int)columns->len;
    conv->offset_sums = g_new0(float, pitch * rows->len * columns->len);
    for (guint pair = 0; pair < rows->len * columns->len; pair++) {
        tap_range down = g_array_index(rows, tap_range, pair / columns->len);
        tap_range across = g_array_index(columns, tap_range, pair % columns->len);
        for (int output = 0; output < spec->output.channels; output++) {
            double sum = 0;
            for (int y = down.first; y < down.end; y++)
                for (int x = across.first; x < across.end; x++)
                    sum += mixed_tap(spec, spec->grey->offset, output, y * sk_window_across(spec->window).kernel + x);
            conv->offset_sums[pair * pitch + output] = (float)sum;
        }
    }
}

/* Free with g_free. */
static float *grey_weights(const sk_conv_spec *spec, size_t taps)
{
    float *weights = g_new(float, spec->output.channels *taps);
    for (size_t i = 0; i < spec->output.channels * taps; i++)
        weights[i] = (float)mixed_tap(spec, spec->grey->gain, i / taps, i % taps);
    return weights;
}

static bool pack_panel(void *context, size_t panel, G_GNUC_UNUSED int worker, G_GNUC_UNUSED sk_error *error)
{
    direct_conv *conv = context;
    sk_gather_panel(conv->source, conv->base.spec.output.channels, conv->source_depth, panel, 0, conv->depth,
                    conv->weights + panel * conv->depth * conv->matrix->panel_width);
    return true;
}

sk_cpu_conv *sk_direct_conv_new(const sk_conv_spec *spec, int threads, sk_error *error)
{
    direct_conv *conv = g_new0(direct_conv, 1);
    g_autoptr(sk_cpu_conv) base = &conv->base;
    sk_window down = sk_window_down(spec->window), across = sk_window_across(spec->window);
    size_t columns = (size_t)across.kernel, taps = sk_window_taps(spec->window);
    conv->matrix = SK_ISA_PICK(sk_matrix);
    conv->depth = taps * (spec->grey ? 1 : spec->input.channels);
    conv->padded_width = spec->input.width + 2 * across.padding;
    if (spec->window.padding)
        conv->padded_size = (spec->input.height + 2 * down.padding) * conv->padded_width * spec->input_pitch;
    size_t panels = sk_ceil_div(sk_pitch(spec->output.channels), conv->matrix->panel_width);
    *base = (sk_cpu_conv){.spec = *spec,
                          .images_wanted = sk_ceil_div(CHUNK_ROWS, sk_shape_pixels(spec->output)),
                          .scratch_bytes = sk_nonzero_room(CHUNK_ROWS, conv->depth) * sizeof(uint16_t) +
                                           conv->padded_size * sizeof(float),
                          .run = run_direct,
                          .free = free_direct};
    if (taps > 1) {
        conv->offsets = g_new(int32_t, conv->depth);
        for (size_t k = 0; k < conv->depth; k++)
            conv->offsets[k] =
                (int32_t)((k % taps / columns * conv->padded_width + k % columns) * spec->input_pitch + k / taps);
    }
    g_autofree float *mixed = spec->grey ? grey_weights(spec, taps) : NULL;
    if (spec->grey)
        sum_offsets(conv);
    conv->source = mixed ? mixed : spec->weights;
    conv->source_depth = mixed ? taps : taps * spec->layer_inputs;
    base->weight_bytes = panels * conv->matrix->panel_width * conv->depth * sizeof(float);
    conv->weights = sk_alloc(base->weight_bytes, 1, error);
    bool packed = conv->weights && sk_parallel_for(NULL, panels, threads, pack_panel, conv, error);
    return packed ? g_steal_pointer(&base) : NULL;
}
