/* A convolution by Winograd's method: tiles become points, the points of many tiles are multiplied by one matrix for
   each pair of filters, and the products become pixels again. */
#include "backends/cpu/conv.h"
#include "base/parallel.h"

enum { MAX_TILE_POINTS = SK_MAX_POINTS * SK_MAX_POINTS, GATHERED_FLOATS = 9216 };
/* Weights that are not stored are transformed in parts of this size. Smaller ones leave the products waiting for
 * memory. */
enum { FRESH_CHANNELS = 256, FRESH_COLUMNS = 64 };

/* How tiles cover the rows or the columns of the output. */
typedef struct {
    const sk_scheme *scheme;
    int tiles, origin, padding;
    unsigned first_points, last_points; /* bit sets: a point that serves only pixels beyond the edge is skipped */
} axis;

typedef struct {
    sk_cpu_conv base;
    const sk_tile_kernels *transforms;
    const sk_matrix_kernels *matrix;
    axis down, across;
    size_t matrix_count, panels, chunk_tiles;
    size_t row_size; /* of a point before or after its product */
    size_t matrix_of_point[MAX_TILE_POINTS];
    /* Each matrix has room for its rows in a chunk. A product is written `lead_rows` before its input, over rows that
       were just read and are still in the cache. */
    size_t first_row[MAX_TILE_POINTS + 1], lead_rows;
    size_t first_list[MAX_TILE_POINTS + 1]; /* likewise, of its `nonzero` */
    float *weights; /* [matrix, panel, channel, width]; NULL if each chunk transforms them anew, a part at a time */
} winograd_conv;

/* One thread's scratch memory. */
typedef struct {
    float *zeros, *discarded, *rows, *panel;
    sk_matrix_row *table;
    uint16_t *nonzero;
} workspace;

typedef struct {
    size_t image;
    int y, x; /* of its first output pixel */
    unsigned row_points, column_points;
} tile;

static unsigned points_needed(const sk_scheme *scheme, int origin, int size)
{
    unsigned points = 0;
    for (int output = MAX(-origin, 0); output < MIN(size - origin, scheme->outputs); output++)
        for (int point = 0; point < SK_MAX_POINTS; point++)
            points |= scheme->output[output][point] != 0 ? 1U << point : 0;
    return points;
}

/* Only a tile's first and last pixels have points of their own, so an overhang is split between both edges. */
static axis cover(const sk_scheme *scheme, sk_window window, int size)
{
    int tiles = (int)sk_ceil_div(size, scheme->outputs);
    int origin = tiles * scheme->outputs - size >= 2 && !scheme->transposed ? -1 : 0;
    return (axis){scheme,
                  tiles,
                  origin,
                  window.padding,
                  points_needed(scheme, origin, size),
                  points_needed(scheme, origin + (tiles - 1) * scheme->outputs, size)};
}

static int first_input(const axis *a, int first_output)
{
    int stride = a->scheme->stride;
    return a->scheme->transposed ? (first_output - a->padding) / stride : first_output * stride - a->padding;
}

static unsigned points_at(const axis *a, int position)
{
    return position == 0 ? a->first_points : position == a->tiles - 1 ? a->last_points : ~0U;
}

static tile tile_at(const winograd_conv *conv, size_t index)
{
    int x = (int)(index % conv->across.tiles), y = (int)(index / conv->across.tiles % conv->down.tiles);
    return (tile){index / conv->across.tiles / conv->down.tiles, conv->down.origin + y * conv->down.scheme->outputs,
                  conv->across.origin + x * conv->across.scheme->outputs, points_at(&conv->down, y),
                  points_at(&conv->across, x)};
}

/* Gives each point that the tile needs the next row of its matrix, and the others `unused`. */
static void take_rows(const winograd_conv *conv, tile t, float **next_rows, float *unused, float **points)
{
    int n = conv->across.scheme->points;
    size_t row_size = conv->row_size;
    for (int y = 0; y < conv->down.scheme->points; y++) {
        unsigned needed = t.row_points >> y & 1 ? t.column_points : 0;
        for (int x = 0; x < n; x++) {
            float **next = &next_rows[conv->matrix_of_point[y * n + x]];
            points[y * n + x] = needed >> x & 1 ? *next : unused;
            *next += needed >> x & 1 ? row_size : 0;
        }
    }
}

/* Points to the pixels of a rectangle in a map, and to `outside` for those beyond its edges. */
static void find_pixels(const float *map, sk_shape shape, int top, int left, int rows, int columns,
                        const float *outside, const float **pixels)
{
    size_t pitch = sk_pitch(shape.channels);
    for (int y = top; y < top + rows; y++) {
        unsigned width = y >= 0 && y < shape.height ? (unsigned)shape.width : 0;
        for (int x = left; x < left + columns; x++)
            *pixels++ = (unsigned)x < width ? map + ((size_t)y * width + x) * pitch : outside;
    }
}

static void rewind_rows(const winograd_conv *conv, float *rows, float **next_rows)
{
    for (size_t m = 0; m < conv->matrix_count; m++)
        next_rows[m] = rows + conv->first_row[m] * conv->row_size;
}

static void read_tile(const winograd_conv *conv, const sk_operands *operands, tile t, const workspace *space,
                      float **next_rows)
{
    const sk_conv_spec *spec = &conv->base.spec;
    const float *pixels[MAX_TILE_POINTS];
    float *points[MAX_TILE_POINTS];
    find_pixels(operands->input + t.image * sk_shape_pixels(spec->input) * spec->input_pitch, spec->input,
                first_input(&conv->down, t.y), first_input(&conv->across, t.x), conv->down.scheme->inputs,
                conv->across.scheme->inputs, space->zeros, pixels);
    take_rows(conv, t, next_rows, space->discarded, points);
    conv->transforms->to_points(pixels, points, spec->input_pitch);
}

static void write_tile(const winograd_conv *conv, const sk_operands *operands, const sk_finish *finish, tile t,
                       const workspace *space, float **next_rows)
{
    sk_shape shape = conv->base.spec.output;
    size_t pitch = sk_pitch(shape.channels);
    int rows = conv->down.scheme->outputs, columns = conv->across.scheme->outputs;
    const float *addends[MAX_TILE_POINTS];
    float *points[MAX_TILE_POINTS], *pixels[MAX_TILE_POINTS];
    find_pixels(operands->output + t.image * sk_shape_pixels(shape) * pitch, shape, t.y, t.x, rows, columns,
                space->discarded, (const float **)pixels);
    if (operands->addend)
        find_pixels(operands->addend + t.image * operands->addend_step, shape, t.y, t.x, rows, columns, space->zeros,
                    addends);
    take_rows(conv, t, next_rows, space->zeros, points);
    conv->transforms->to_pixels(points, pixels, operands->addend ? addends : NULL, pitch, finish);
}

/* Some of the weights: adjacent panels, and adjacent input channels. */
typedef struct {
    size_t first_panel, panels, first_channel, channels;
} part;

static part all_weights(const winograd_conv *conv)
{
    return (part){0, conv->panels, 0, conv->base.spec.input.channels};
}

static part fresh_part(const winograd_conv *conv, size_t panel, size_t first_channel)
{
    return (part){panel, MIN(conv->panels - panel, FRESH_COLUMNS / conv->matrix->panel_width), first_channel,
                  MIN(conv->base.spec.input.channels - first_channel, FRESH_CHANNELS)};
}

/* The spare cache line keeps the matrices, which are written side by side, out of one another's cache sets. */
static size_t matrix_size(const winograd_conv *conv, part p)
{
    return p.panels * p.channels * conv->matrix->panel_width + SK_WIDEST_VECTOR;
}

/* `panel` counts from the part's first. */
static void transform_panel(const winograd_conv *conv, part p, size_t panel, float *matrices)
{
    const sk_conv_spec *spec = &conv->base.spec;
    _Alignas(64) float gathered[GATHERED_FLOATS];
    size_t taps = sk_window_taps(spec->window), outputs = spec->output.channels;
    size_t width = conv->matrix->panel_width, most = GATHERED_FLOATS / (taps * width);
    for (size_t done = 0; done < p.channels; done += most) {
        size_t first = p.first_channel + done, count = MIN(p.channels - done, most);
        if (!spec->transposed)
            sk_gather_panel(spec->weights, outputs, spec->layer_inputs * taps, p.first_panel + panel, first * taps,
                            count * taps, gathered);
        for (size_t c = 0; spec->transposed && c < count; c++)
            sk_gather_panel(spec->weights + (first + c) * outputs * taps, outputs, taps, p.first_panel + panel, 0, taps,
                            gathered + c * taps * width);
        conv->transforms->to_filters(gathered, count, width, matrices + (panel * p.channels + done) * width,
                                     matrix_size(conv, p));
    }
}

static void multiply_part(const winograd_conv *conv, const workspace *space, float *const *ends, const float *weights,
                          part p)
{
    size_t width = conv->matrix->panel_width, pitch = sk_pitch(conv->base.spec.output.channels);
    for (size_t m = 0; m < conv->matrix_count; m++) {
        const sk_matrix_row *rows = space->table + conv->first_row[m];
        sk_matrix_product product = {.rows = rows,
                                     .row_count = (size_t)(ends[m] - rows->input) / conv->row_size,
                                     .first_depth = p.first_channel,
                                     .depth = p.first_channel + p.channels,
                                     .first_column = p.first_panel * width,
                                     .end_column = MIN((p.first_panel + p.panels) * width, pitch),
                                     .weights = weights + m * matrix_size(conv, p),
                                     .nonzero = space->nonzero + conv->first_list[m]};
        if (p.first_panel == 0)
            conv->matrix->find_nonzero(&product);
        conv->matrix->multiply(&product);
    }
}

static void multiply_points(const winograd_conv *conv, const workspace *space, float *const *ends)
{
    if (conv->weights) {
        multiply_part(conv, space, ends, conv->weights, all_weights(conv));
        return;
    }
    /* In this order the points of one run of channels stay in the cache while every panel reads them. */
    for (size_t channel = 0; channel < (size_t)conv->base.spec.input.channels; channel += FRESH_CHANNELS)
        for (size_t panel = 0; panel < conv->panels;) {
            part p = fresh_part(conv, panel, channel);
            for (; panel < p.first_panel + p.panels; panel++)
                transform_panel(conv, p, panel - p.first_panel, space->panel);
            multiply_part(conv, space, ends, space->panel, p);
        }
}

static size_t row_floats(const winograd_conv *conv)
{
    return (2 + conv->lead_rows + conv->first_row[conv->matrix_count]) * conv->row_size;
}

static size_t scratch_floats(const winograd_conv *conv)
{
    return row_floats(conv) + (conv->weights ? 0 : conv->matrix_count * matrix_size(conv, fresh_part(conv, 0, 0)));
}

static workspace lay_out(const winograd_conv *conv, float *scratch)
{
    workspace space = {scratch, scratch + conv->row_size, scratch + 2 * conv->row_size, scratch + row_floats(conv),
                       (sk_matrix_row *)(scratch + scratch_floats(conv))};
    space.nonzero = (uint16_t *)(space.table + conv->first_row[conv->matrix_count]);
    memset(space.zeros, 0, conv->row_size * sizeof(float));
    for (size_t row = 0; row < conv->first_row[conv->matrix_count]; row++)
        space.table[row] = (sk_matrix_row){.input = space.rows + (row + conv->lead_rows) * conv->row_size,
                                           .output = space.rows + row * conv->row_size};
    return space;
}

static void run_winograd(const sk_cpu_conv *base, const sk_operands *operands, const sk_finish *finish, void *scratch)
{
    const winograd_conv *conv = (const winograd_conv *)base;
    workspace space = lay_out(conv, scratch);
    size_t tiles = operands->count * conv->down.tiles * conv->across.tiles;
    size_t chunks = sk_ceil_div(tiles, conv->chunk_tiles);
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        size_t first = tiles * chunk / chunks, end = tiles * (chunk + 1) / chunks;
        float *next_rows[MAX_TILE_POINTS];
        rewind_rows(conv, space.rows + conv->lead_rows * conv->row_size, next_rows);
        for (size_t index = first; index < end; index++)
            read_tile(conv, operands, tile_at(conv, index), &space, next_rows);
        multiply_points(conv, &space, next_rows);
        rewind_rows(conv, space.rows, next_rows);
        for (size_t index = first; index < end; index++)
            write_tile(conv, operands, finish, tile_at(conv, index), &space, next_rows);
    }
}

/* Few tiles keep their points in the cache; many spread the cost of fetching the weights. */
static size_t choose_chunk(size_t weight_bytes)
{
    return weight_bytes <= 12 << 20 ? 32 : 64;
}

/* Fresh memory is slow to get: a stored byte costs about as much as transforming four of the plain weights' bytes. */
static bool worth_storing(const sk_conv_spec *spec, size_t weight_bytes, size_t chunks)
{
    size_t plain_bytes = sk_window_taps(spec->window) * spec->input.channels * spec->output.channels * sizeof(float);
    return weight_bytes <= spec->spare_bytes && (weight_bytes < 6 << 20 || chunks * plain_bytes > 4 * weight_bytes);
}

static void assign_rows(winograd_conv *conv)
{
    const sk_scheme *down = conv->down.scheme, *across = conv->across.scheme;
    size_t sharers[MAX_TILE_POINTS] = {0};
    for (int point = 0; point < down->points * across->points; point++) {
        conv->matrix_of_point[point] = down->filter_of_point[point / across->points] * across->filters +
                                       across->filter_of_point[point % across->points];
        sharers[conv->matrix_of_point[point]]++;
    }
    for (size_t m = 0; m < conv->matrix_count; m++) {
        size_t rows = sharers[m] * conv->chunk_tiles | 1; /* odd, or the matrices would share cache sets */
        conv->first_row[m + 1] = conv->first_row[m] + rows;
        conv->first_list[m + 1] = conv->first_list[m] + sk_nonzero_room(rows, conv->base.spec.input.channels);
        /* Part by part, every input is read again until the last. */
        conv->lead_rows = conv->weights ? MAX(conv->lead_rows, rows) : conv->first_row[m + 1];
    }
}

static bool store_panel(void *context, size_t panel, G_GNUC_UNUSED int worker, G_GNUC_UNUSED sk_error *error)
{
    const winograd_conv *conv = context;
    transform_panel(conv, all_weights(conv), panel, conv->weights);
    return true;
}

static void free_winograd(sk_cpu_conv *base)
{
    g_free(((winograd_conv *)base)->weights);
    g_free(base);
}

sk_cpu_conv *sk_winograd_conv_new(const sk_conv_spec *spec, const sk_tile_kernels *transforms, int threads,
                                  sk_error *error)
{
    size_t output_pitch = sk_pitch(spec->output.channels);
    winograd_conv *conv = g_new(winograd_conv, 1);
    g_autoptr(sk_cpu_conv) base = &conv->base;
    *conv = (winograd_conv){.base = {.spec = *spec, .run = run_winograd, .free = free_winograd},
                            .transforms = transforms,
                            .matrix = SK_ISA_PICK(sk_matrix),
                            .down = cover(transforms->down, sk_window_down(spec->window), spec->output.height),
                            .across = cover(transforms->across, sk_window_across(spec->window), spec->output.width),
                            .matrix_count = (size_t)transforms->down->filters * transforms->across->filters,
                            /* An odd number of cache lines spreads the rows over the cache's sets. */
                            .row_size = MAX(spec->input_pitch, output_pitch) | SK_WIDEST_VECTOR};
    conv->panels = sk_ceil_div(output_pitch, conv->matrix->panel_width);
    size_t weight_bytes = conv->matrix_count * matrix_size(conv, all_weights(conv)) * sizeof(float);
    size_t tiles = (size_t)conv->down.tiles * conv->across.tiles;
    conv->chunk_tiles = choose_chunk(weight_bytes);
    base->images_wanted = MAX(conv->chunk_tiles / tiles, 1);
    if (worth_storing(spec, weight_bytes, spec->images * tiles / conv->chunk_tiles)) {
        base->weight_bytes = weight_bytes;
        conv->weights = sk_alloc(weight_bytes, 1, error);
        if (!conv->weights || !sk_parallel_for(NULL, conv->panels, threads, store_panel, conv, error))
            return NULL;
    }
    /* A short job need not ask for rows that it will never fill. */
    conv->chunk_tiles = MIN(conv->chunk_tiles, sk_ceil_div(spec->images, threads) * tiles);
    assign_rows(conv);
    base->scratch_bytes = scratch_floats(conv) * sizeof(float) +
                          conv->first_row[conv->matrix_count] * sizeof(sk_matrix_row) +
                          conv->first_list[conv->matrix_count] * sizeof(uint16_t);
    return g_steal_pointer(&base);
}
