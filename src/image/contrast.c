#include "image/contrast.h"

#include <math.h>
#include <string.h>

#include "image/contrast_kernels.h"

enum { WIDE_FIELD, NARROW_FIELD, FIELD_COUNT, PLANE_COUNT = 1 + SK_SCALE_COUNT + FIELD_COUNT };

static const int scales[SK_SCALE_COUNT] = SK_CONTRAST_SCALES;
static const double field_radius_deg[FIELD_COUNT] = {5, 1.5};
static const double radians_per_px = 0.00035;

struct sk_contrast_meter {
    int width, height;
    float weights[SK_FILTER_REACH + 1][SK_SCALE_COUNT];
    sk_response responses[SK_SCALE_COUNT];
    sk_box wanted[SK_SCALE_COUNT]; /* each scale's field with its window around it, inside the image */
    float *memory, *scratch;
    sk_plane image, energies[SK_SCALE_COUNT], maps[FIELD_COUNT];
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
    for (int x = 0; x <= reach; x++)
        meter->weights[x][s] = (float)((second_derivative(x, scale) - mean) / moment);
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

sk_contrast_meter *sk_contrast_meter_new(int width, int height, sk_error *error)
{
    g_autoptr(sk_contrast_meter) meter = g_new0(sk_contrast_meter, 1);
    meter->width = width;
    meter->height = height;
    /* An odd number of cache lines, so that a strip's rows spread over the whole cache. */
    const ptrdiff_t pitch = (((width + SK_STRIP + 2 * SK_FILTER_REACH) / 16 + 1) | 1) * 16;
    const size_t rows = (size_t)height + 2 * SK_FILTER_REACH, plane_size = rows * (size_t)pitch;
    const size_t total = PLANE_COUNT * plane_size + rows * 2 * SK_STRIP;
    meter->memory = sk_alloc(total, sizeof(float), error);
    if (!meter->memory)
        return NULL;
    memset(meter->memory, 0, total * sizeof(float));
    meter->scratch = meter->memory + PLANE_COUNT * plane_size;
    float *origin = meter->memory + SK_FILTER_REACH * (pitch + 1);
    meter->image = (sk_plane){origin, pitch};
    for (int s = 0; s < SK_SCALE_COUNT; s++) {
        make_filters(meter, s);
        meter->wanted[s] = grown_within(field_box(meter, s % 2), meter->responses[s].taps / 2, width, height);
        meter->energies[s] = (sk_plane){origin += plane_size, pitch};
    }
    for (int field = 0; field < FIELD_COUNT; field++)
        meter->maps[field] = (sk_plane){origin += plane_size, pitch};
    return g_steal_pointer(&meter);
}

void sk_contrast_meter_free(sk_contrast_meter *meter)
{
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
        float *row = meter->image.origin + y * meter->image.pitch;
#pragma omp simd reduction(max : brightest)
        for (int x = 0; x < width; x++) {
            row[x] = pixels[x];
            brightest = MAX(brightest, pixels[x]);
        }
    }
    extend_edges(meter, meter->image, (sk_box){0, 0, meter->width, meter->height}, SK_FILTER_REACH);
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
            ->respond(meter->energies[s], (sk_box){x, rows.y, 16, rows.height}, &meter->responses[s], meter->scratch,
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
    float peaks[SK_SCALE_COUNT], unit = 1 / (float)load_image(meter, pixels);
    SK_ISA_PICK(sk_contrasting)
        ->energy(meter->image, meter->width, meter->height, (const float(*)[SK_SCALE_COUNT])meter->weights,
                 meter->wanted, meter->energies, peaks);
    for (int s = 0; s < SK_SCALE_COUNT; s++) { /* from coarse to fine: the finest scale that responds wins */
        meter->responses[s].peak = peaks[s];
        meter->responses[s].unit = unit;
        extend_edges(meter, meter->energies[s], meter->wanted[s], meter->responses[s].taps / 2);
        respond_in_field(meter, s);
    }
    double wide_mean, wide_sd, narrow_mean, narrow_sd;
    take_field(meter, WIDE_FIELD, &wide_mean, &wide_sd);
    take_field(meter, NARROW_FIELD, &narrow_mean, &narrow_sd);
    return (sk_contrast){narrow_mean, wide_sd > 0 ? wide_mean / wide_sd : 0};
}
