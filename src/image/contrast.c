#include "image/contrast.h"

#include <math.h>
#include <string.h>

#include "base/counts.h"
#include "image/contrast_kernels.h"

enum { WIDE_FIELD, NARROW_FIELD, FIELD_COUNT, PLANE_COUNT = 1 + FIELD_COUNT };
enum { COLUMNS, ROWS, SCALE_COUNT = 8, MARGIN = 64 }; /* a plane's margin holds half a window, or a strip */

static const int scales[SCALE_COUNT] = {32, 24, 16, 12, 8, 6, 4, 3}; /* even entries give SC, and odd ones CE */
static const double field_radius_deg[FIELD_COUNT] = {5, 1.5};
static const double radians_per_px = 0.00035;

struct sk_contrast_meter {
    int width, height;
    sk_edge_lines lines[2];
    sk_complex *filters[SCALE_COUNT][2];
    sk_response responses[SCALE_COUNT];
    float *memory, *scratch;
    sk_plane energy, maps[FIELD_COUNT]; /* the first holds the image at the start */
};

static double threshold_of(int scale)
{
    static const double at_power_of_two[] = {2.9887323944e-2, 6.1356126947e-3, 1.5922919864e-3,
                                             4.6365043338e-4, 1.3177221815e-4, 3.6467277531e-5};
    int power = (int)g_bit_storage((gulong)scale - 1) - 1;
    double share = (double)scale / (1 << power) - 1;
    return (1 - share) * at_power_of_two[power] + share * at_power_of_two[power + 1];
}

static double second_derivative(int x, double scale)
{
    return (x * x / pow(scale, 4) - 1 / (scale * scale)) * exp(-x * x / (2 * scale * scale));
}

static void make_filters(sk_contrast_meter *meter, int s)
{
    const int scale = scales[s], reach = 3 * scale;
    double mean = 0, moment = 0, window[SK_FILTER_REACH], window_sum = 0;
    for (int x = -reach; x <= reach; x++)
        mean += second_derivative(x, scale) / (2 * reach + 1);
    for (int x = -reach; x <= reach; x++)
        moment += x * x * (second_derivative(x, scale) - mean) / 2;
    for (int axis = COLUMNS; axis <= ROWS; axis++) {
        const sk_convolver *convolver = &meter->lines[axis].convolver;
        sk_complex *weights = meter->filters[s][axis] = g_new0(sk_complex, convolver->length);
        for (int x = -reach; x <= reach; x++)
            weights[x < 0 ? convolver->length + x : x].re = (float)((second_derivative(x, scale) - mean) / moment);
        sk_convolver_prepare(convolver, weights, meter->scratch);
    }
    for (int i = 0; i < reach; i++)
        window_sum += window[i] = exp(-pow(i - (reach - 1) / 2.0, 2) / (2 * scale * scale));
    meter->responses[s] = (sk_response){.taps = reach, .threshold = (float)threshold_of(scale)};
    for (int i = 0; i < reach; i++)
        meter->responses[s].window[i] = (float)(window[i] / window_sum);
}

static sk_box grown_within(sk_box box, int margin, int width, int height)
{
    int left = MAX(box.x - margin, 0), top = MAX(box.y - margin, 0);
    return (sk_box){left, top, MIN(box.x + box.width + margin, width) - left,
                    MIN(box.y + box.height + margin, height) - top};
}

static double field_radius_px(int field)
{
    return tan(field_radius_deg[field] * G_PI / 180) / radians_per_px;
}

static sk_box centre_of(const sk_contrast_meter *meter)
{
    return (sk_box){(meter->width + 1) / 2 - 1, (meter->height + 1) / 2 - 1, 1, 1};
}

static sk_box field_box(const sk_contrast_meter *meter, int field)
{
    return grown_within(centre_of(meter), (int)field_radius_px(field), meter->width, meter->height);
}

/* The field's pixels in one row, as a box. */
static sk_box field_row(const sk_contrast_meter *meter, int field, int y)
{
    sk_box centre = centre_of(meter);
    int half = (int)sqrt(pow(field_radius_px(field), 2) - pow(y - centre.y, 2));
    sk_box across = grown_within(centre, half, meter->width, meter->height);
    return (sk_box){across.x, y, across.width, 1};
}

/* Gives the floats that their spectra take up. */
static size_t plan_lines(sk_edge_lines *lines, int length, int count)
{
    *lines = (sk_edge_lines){length, count};
    sk_convolver_init(&lines->convolver, length + 2 * SK_FILTER_REACH);
    return sk_ceil_div((size_t)count, SK_STRIP) * SK_STRIP * (size_t)lines->convolver.length;
}

sk_contrast_meter *sk_contrast_meter_new(int width, int height, sk_error *error)
{
    g_autoptr(sk_contrast_meter) meter = g_new0(sk_contrast_meter, 1);
    meter->width = width;
    meter->height = height;
    /* An odd number of cache lines, so that a strip's rows spread over the whole cache. */
    const ptrdiff_t pitch = (((width + 2 * MARGIN) / 16 + 1) | 1) * 16;
    const size_t plane_size = (size_t)(height + 2 * MARGIN) * (size_t)pitch;
    const size_t column_floats = plan_lines(&meter->lines[COLUMNS], height, width);
    const size_t row_floats = plan_lines(&meter->lines[ROWS], width, height);
    const size_t scratch_floats =
        MAX(meter->lines[COLUMNS].convolver.bundle_floats, meter->lines[ROWS].convolver.bundle_floats);
    meter->memory =
        sk_alloc(PLANE_COUNT * plane_size + column_floats + row_floats + scratch_floats, sizeof(float), error);
    if (!meter->memory)
        return NULL;
    memset(meter->memory, 0, PLANE_COUNT * plane_size * sizeof(float));
    meter->lines[COLUMNS].spectra = meter->memory + PLANE_COUNT * plane_size;
    meter->lines[ROWS].spectra = meter->lines[COLUMNS].spectra + column_floats;
    meter->scratch = meter->lines[ROWS].spectra + row_floats;
    meter->energy = (sk_plane){meter->memory + MARGIN * (pitch + 1), pitch};
    for (int field = 0; field < FIELD_COUNT; field++)
        meter->maps[field] = (sk_plane){meter->energy.origin + (1 + field) * plane_size, pitch};
    for (int s = 0; s < SCALE_COUNT; s++)
        make_filters(meter, s);
    return g_steal_pointer(&meter);
}

void sk_contrast_meter_free(sk_contrast_meter *meter)
{
    for (int axis = COLUMNS; axis <= ROWS; axis++) {
        sk_convolver_clear(&meter->lines[axis].convolver);
        for (int s = 0; s < SCALE_COUNT; s++)
            g_free(meter->filters[s][axis]);
    }
    g_free(meter->memory);
    g_free(meter);
}

/* Repeats the edge pixels outwards, on those sides where `box` reaches the edge of the image. */
static void extend_edges(const sk_contrast_meter *meter, sk_plane plane, sk_box box, int margin)
{
    const int last_x = meter->width - 1, last_y = meter->height - 1;
    const size_t row_bytes = (size_t)(meter->width + 2 * margin) * sizeof(float);
    for (int y = box.y; y < box.y + box.height; y++) {
        float *row = plane.origin + y * plane.pitch;
        for (int i = 1; box.x == 0 && i <= margin; i++)
            row[-i] = row[0];
        for (int i = 1; box.x + box.width > last_x && i <= margin; i++)
            row[last_x + i] = row[last_x];
    }
    float *first = plane.origin - margin, *last = first + last_y * plane.pitch;
    for (int i = 1; box.y == 0 && i <= margin; i++)
        memcpy(first - i * plane.pitch, first, row_bytes);
    for (int i = 1; box.y + box.height > last_y && i <= margin; i++)
        memcpy(last + i * plane.pitch, last, row_bytes);
}

static int load_image(const sk_contrast_meter *meter, const uint8_t *pixels)
{
    uint8_t brightest = 1;
    const int width = meter->width;
    for (int y = 0; y < meter->height; y++, pixels += width) {
        float *row = meter->energy.origin + y * meter->energy.pitch;
#pragma omp simd reduction(max : brightest)
        for (int x = 0; x < width; x++) {
            row[x] = pixels[x];
            brightest = MAX(brightest, pixels[x]);
        }
    }
    extend_edges(meter, meter->energy, (sk_box){0, 0, meter->width, meter->height}, SK_STRIP);
    return brightest;
}

/* Only the part of each strip that meets the round field is worked out. */
static void respond_in_field(sk_contrast_meter *meter, int s)
{
    const int field = s % 2;
    const sk_box box = field_box(meter, field), centre = centre_of(meter);
    for (int x = box.x - box.x % 16; x < box.x + box.width; x += 16) {
        int nearest = CLAMP(centre.x, x, x + 15) - centre.x;
        int half = (int)sqrt(pow(field_radius_px(field), 2) - nearest * nearest);
        sk_box rows = grown_within(centre, half, meter->width, meter->height);
        SK_ISA_PICK(sk_contrasting)
            ->respond(meter->energy, (sk_box){x, rows.y, 16, rows.height}, &meter->responses[s], meter->scratch,
                      meter->maps[field]);
    }
}

/* Also clears the field for the next image. */
static void take_field(const sk_contrast_meter *meter, int field, double *mean, double *sd)
{
    const sk_box box = field_box(meter, field);
    double count = 0, sum = 0, squares = 0;
    for (int y = box.y; y < box.y + box.height; y++) {
        sk_box span = field_row(meter, field, y);
        float *row = meter->maps[field].origin + y * meter->maps[field].pitch + span.x;
        for (int x = 0; x < span.width; x++) {
            sum += row[x];
            squares += (double)row[x] * row[x];
            row[x] = 0;
        }
        count += span.width;
    }
    *mean = sum / count;
    *sd = sqrt((squares - sum * *mean) / (count - 1));
}

sk_contrast sk_contrast_measure(sk_contrast_meter *meter, const uint8_t *pixels)
{
    const sk_contrast_kernels *kernels = SK_ISA_PICK(sk_contrasting);
    const sk_edge_lines *columns = &meter->lines[COLUMNS], *rows = &meter->lines[ROWS];
    const float unit = 1 / (float)load_image(meter, pixels);
    kernels->analyse(meter->energy, columns, rows);
    for (int s = 0; s < SCALE_COUNT; s++) { /* from coarse to fine: the finest scale that responds wins */
        sk_response *response = &meter->responses[s];
        const sk_box wanted = grown_within(field_box(meter, s % 2), response->taps / 2, meter->width, meter->height);
        response->peak = kernels->energy(columns, rows, meter->filters[s], wanted, meter->scratch, meter->energy);
        response->unit = unit;
        extend_edges(meter, meter->energy, wanted, response->taps / 2);
        respond_in_field(meter, s);
    }
    double wide_mean, wide_sd, narrow_mean, narrow_sd;
    take_field(meter, WIDE_FIELD, &wide_mean, &wide_sd);
    take_field(meter, NARROW_FIELD, &narrow_mean, &narrow_sd);
    return (sk_contrast){narrow_mean, wide_sd > 0 ? wide_mean / wide_sd : 0};
}
