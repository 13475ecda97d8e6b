/* The 2-D transform is done as 1-D ones, so that it can skip the rows of plain background and, when only a low
   band changes, most columns. Spectra are stored by column: [fx = 0..size/2][fy]. */
#include "image/fourier.h"

#include <math.h>
#include <string.h>

#include "image/fourier_kernels.h"
#include "image/moments.h"

typedef struct {
    sk_lines spectrum; /* columns from `ready` on are transformed along rows only, and hold rows top..bottom-1 */
    int ready, top, bottom;
    float mean;
    sk_lines result; /* the scrambled channel less its mean, two rows to a line */
} plane;

struct sk_fourier {
    int size, pitch;
    const sk_fourier_kernels *pass;
    sk_transform transform;
    sk_image source; /* the last image transformed: two bands of one image share the work */
    bool is_pink;    /* the planes hold the amplitudes of pink noise with an SD of 1, and not the source's */
    plane planes[3];
    sk_lines batch, block, columns; /* the first two hold a batch of lines each */
    sk_complex *scratch;
    int16_t *angles;
    uint8_t *spare_row;
};

static void clear_lines(sk_lines lines, int count)
{
    memset(lines.first, 0, (size_t)count * (size_t)lines.pitch * sizeof *lines.first);
}

/* One allocation is large enough for huge pages, which matter to the walks across columns. */
static bool make_room(sk_fourier *self, int channels, sk_error *error)
{
    const int half = self->size / 2 + 1, batch = self->transform.batch;
    const size_t lines = 2 * batch + half * (1 + 2 * channels), scratch = self->transform.scratch_values;
    if (!(self->scratch = sk_alloc(scratch + lines * (size_t)self->pitch, sizeof(sk_complex), error)))
        return false;
    self->batch = (sk_lines){self->scratch + scratch, self->pitch};
    self->block = sk_lines_from(self->batch, batch);
    self->columns = sk_lines_from(self->block, batch);
    for (int channel = 0; channel < channels; channel++) {
        self->planes[channel].spectrum = sk_lines_from(self->columns, (1 + 2 * channel) * half);
        self->planes[channel].result = sk_lines_from(self->columns, (2 + 2 * channel) * half);
    }
    clear_lines(self->batch, 2 * batch + half);
    return true;
}

sk_fourier *sk_fourier_new(int size, int channels, sk_error *error)
{
    g_autoptr(sk_fourier) self = g_new0(sk_fourier, 1);
    self->size = size;
    self->pitch = sk_fourier_pitch(size);
    self->pass = SK_ISA_PICK(sk_fourier_passes);
    self->angles = g_new(int16_t, self->pitch);
    self->spare_row = g_malloc((size_t)size * (size_t)channels);
    if (!sk_transform_init(&self->transform, size, error) || !make_room(self, channels, error) ||
        !sk_image_alloc(&self->source, size, size, channels, error))
        return NULL;
    memset(self->source.pixels, 0, sk_image_bytes(&self->source)); /* black, whose planes are rightly empty */
    return g_steal_pointer(&self);
}

void sk_fourier_free(sk_fourier *fourier)
{
    sk_transform_clear(&fourier->transform);
    sk_image_clear(&fourier->source);
    g_free(fourier->scratch);
    g_free(fourier->angles);
    g_free(fourier->spare_row);
    g_free(fourier);
}

static void transform_batch(const sk_fourier *self, sk_direction direction, sk_lines to, int count)
{
    sk_transform_lines(&self->transform, direction, self->batch, to, count, self->scratch);
}

/* Rows past the last one repeat it. */
static void add_source_rows(const sk_fourier *self, int channel, int y, float offset, sk_complex *line)
{
    const uint8_t *upper = sk_image_at(&self->source, 0, MIN(y, self->size - 1)) + channel;
    const uint8_t *lower = sk_image_at(&self->source, 0, MIN(y + 1, self->size - 1)) + channel;
    self->pass->add_rows(upper, lower, self->size, self->source.channels, offset, line);
}

static bool is_plain_row(const sk_image *image, int y)
{
    const uint8_t *row = sk_image_at(image, 0, y);
    size_t pixel = (size_t)image->channels;
    return !memcmp(row, image->pixels, pixel) && !memcmp(row, row + pixel, (size_t)(image->width - 1) * pixel);
}

static void transform_rows(sk_fourier *self)
{
    int top = 0, bottom = self->size;
    while (top < bottom && is_plain_row(&self->source, top))
        top++;
    while (top < bottom && is_plain_row(&self->source, bottom - 1))
        bottom--;
    top -= top % SK_BLOCK_ROWS;
    for (int channel = 0; channel < self->source.channels; channel++) {
        plane *own = &self->planes[channel];
        float plain = self->source.pixels[channel];
        for (int y = top; y < bottom; y += 2 * self->transform.batch) {
            const int pairs = MIN(self->transform.batch, (bottom - y + 1) / 2);
            clear_lines(self->batch, pairs);
            for (int pair = 0; pair < pairs; pair++)
                add_source_rows(self, channel, y + 2 * pair, plain, sk_line(self->batch, pair));
            transform_batch(self, SK_FORWARD, self->block, pairs);
            for (int pair = 0; pair < pairs; pair += SK_BLOCK_PAIRS)
                self->pass->split(sk_lines_from(self->block, pair), self->size, own->spectrum, y + 2 * pair);
        }
        *own = (plane){own->spectrum, 0, top, bottom, plain, own->result};
    }
}

static void transform_columns(sk_fourier *self, plane *own, int count)
{
    clear_lines(self->batch, self->transform.batch);
    for (int lines; own->ready < count; own->ready += lines) {
        const sk_lines columns = sk_lines_from(own->spectrum, own->ready);
        lines = MIN(self->transform.batch, count - own->ready);
        for (int i = 0; i < lines; i++)
            memcpy(sk_line(self->batch, i) + own->top, sk_line(columns, i) + own->top,
                   (size_t)(own->bottom - own->top) * sizeof(sk_complex));
        transform_batch(self, SK_FORWARD, columns, lines);
        if (own->ready == 0) {
            own->mean += columns.first->re / ((float)self->size * (float)self->size);
            *columns.first = (sk_complex){0};
        }
    }
}

static const double slack = 1e-9; /* 0.7 cycles per degree over 10 degrees is 7, whatever the rounding */

/* How much of its random angle a frequency turns through, in halves. The published square lay half a step off centre,
   which left its edge halfway between the old phase and the new; that is kept, without the loss of amplitude. */
static int halves_turned(sk_band band, int fx, int fy)
{
    double distance = band.shape == SK_BAND_SQUARE ? MAX(abs(fx), abs(fy)) : sqrt((double)fx * fx + (double)fy * fy);
    bool on_edge = band.shape == SK_BAND_SQUARE && fabs(distance - band.cutoff) < slack;
    if (on_edge && fx != -fy)
        return 1;
    bool low = !on_edge && distance < band.cutoff + slack;
    return low == (band.keep == SK_KEEP_LOW) ? 0 : 2;
}

static void draw_angles(const sk_fourier *self, sk_band band, int fx, sk_random *random)
{
    const int size = self->size;
    int16_t *angles = self->angles;
    for (int i = 0; i < size; i += 4)
        memcpy(angles + i, &(uint64_t){sk_random_next(random)}, sizeof(uint64_t));
    if (band.noise) {
        const int share = 2 * fx == size ? 0 : (int)lround(32768 * band.noise);
        for (int i = 0; i < size; i++)
            angles[i] = (int16_t)(angles[i] * share / 32768);
        angles[0] = fx ? angles[0] : 0;
        angles[size / 2] = size % 2 ? angles[size / 2] : 0;
    } else if (fx < band.cutoff + slack)
        for (int i = 0; i < size; i++)
            angles[i] = (int16_t)(angles[i] * halves_turned(band, fx, 2 * i <= size ? i : i - size) / 2);
    if (fx != 0 && 2 * fx != size)
        return;
    /* These columns are their own mirror images: the image stays real only if each pair turns oppositely, and a
       frequency that is its own mirror turns by nothing or by half a circle. */
    for (int i = 0; i <= size / 2; i++)
        if (i == 0 || 2 * i == size)
            angles[i] = abs(angles[i]) > INT16_MAX / 2 ? INT16_MIN : 0;
        else
            angles[size - i] = (int16_t)-angles[i];
}

static void turn_columns(sk_fourier *self, const plane *own, int count, sk_band band, sk_random random)
{
    const int size = self->size;
    for (int first = 0; first < count; first += self->transform.batch) {
        const int lines = MIN(self->transform.batch, count - first);
        for (int i = 0; i < lines; i++) {
            draw_angles(self, band, first + i, &random);
            self->pass->turn(sk_line(own->spectrum, first + i), self->angles, size, band.keep == SK_KEEP_HIGH,
                             1 / ((float)size * (float)size), sk_line(self->batch, i));
        }
        transform_batch(self, SK_BACKWARD, sk_lines_from(self->columns, first), lines);
        for (int fx = first; fx < first + lines; fx++) /* partner of an odd image's last row */
            sk_line(self->columns, fx)[size] = sk_line(self->columns, fx)[size - 1];
    }
}

/* With the high band kept, only the change is transformed back, and the image is added to it. */
static void scramble_plane(sk_fourier *self, int channel, sk_band band, sk_random random, float range[2])
{
    plane *own = &self->planes[channel];
    const int size = self->size;
    const bool change_only = band.keep == SK_KEEP_HIGH;
    const int count = 1 + (change_only ? (int)fmin(size / 2.0, band.cutoff + slack) : size / 2);
    transform_columns(self, own, count);
    turn_columns(self, own, count, band, random);
    clear_lines(self->batch, self->transform.batch);
    for (int y = 0; y < size; y += 2 * self->transform.batch) {
        const int pairs = MIN(self->transform.batch, (size - y + 1) / 2);
        const sk_lines rows = sk_lines_from(own->result, y / 2);
        for (int pair = 0; pair < pairs; pair += SK_BLOCK_PAIRS)
            self->pass->join(self->columns, count, y + 2 * pair, size, sk_lines_from(self->batch, pair));
        transform_batch(self, SK_BACKWARD, rows, pairs);
        for (int pair = 0; pair < pairs; pair++) {
            if (change_only)
                add_source_rows(self, channel, y + 2 * pair, own->mean, sk_line(rows, pair));
            self->pass->widen_range(sk_line(rows, pair), size, range);
        }
    }
}

/* Bytes are gain x result + offset[channel]. */
static double choose_levels(const sk_fourier *self, sk_levels levels, float ranges[3][2], double offsets[3])
{
    const int channels = self->source.channels;
    double own_sd = isnan(levels.sd) ? 0 : self->is_pink ? 1 : sk_image_moments(&self->source).sd;
    double gain = own_sd > 0 ? levels.sd / own_sd : 1, fitting = 1, least = INFINITY, most = -INFINITY;
    for (int channel = 0; channel < channels; channel++) {
        double mean = offsets[channel] = isnan(levels.mean) ? self->planes[channel].mean : levels.mean;
        double fall = -gain * ranges[channel][0], rise = gain * ranges[channel][1];
        fitting = fmin(fitting, fmin(fall > mean ? mean / fall : 1, mean + rise > 255 ? (255 - mean) / rise : 1));
        least = fmin(least, mean - fall);
        most = fmax(most, mean + rise);
    }
    if (levels.range == SK_RANGE_CLIP || levels.range == SK_RANGE_FIT)
        return levels.range == SK_RANGE_FIT ? gain * fitting : gain;
    double stretch = most - least > (levels.range == SK_RANGE_STRETCH ? 1e-3 : 255) ? 255 / (most - least) : 1;
    for (int channel = 0; channel < channels; channel++)
        offsets[channel] = 127.5 + stretch * (offsets[channel] - (least + most) / 2);
    return gain * stretch;
}

static double turn_phases(sk_fourier *fourier, sk_band band, sk_levels levels, sk_random random, uint8_t *to)
{
    const int size = fourier->size, channels = fourier->source.channels;
    const size_t bytes = sk_image_bytes(&fourier->source), row_bytes = bytes / (size_t)size;
    float ranges[3][2] = {{0}};
    double offsets[3] = {0};
    for (int channel = 0; channel < channels; channel++)
        scramble_plane(fourier, channel, band, random, ranges[channel]);
    double gain = choose_levels(fourier, levels, ranges, offsets), total_clipped = 0;
    for (int y = 0; y < size; y += 2)
        for (int channel = 0; channel < channels; channel++) {
            uint8_t *upper = to + (size_t)y * row_bytes, *lower = y + 1 < size ? upper + row_bytes : fourier->spare_row;
            int clipped[2];
            fourier->pass->round_rows(sk_line(fourier->planes[channel].result, y / 2), size, channels, (float)gain,
                                      (float)offsets[channel], upper + channel, lower + channel, clipped);
            total_clipped += clipped[0] + (y + 1 < size ? clipped[1] : 0);
        }
    return total_clipped / (double)bytes;
}

double sk_phase_scramble(sk_fourier *fourier, const uint8_t *from, sk_band band, sk_levels levels, sk_random random,
                         uint8_t *to)
{
    const size_t bytes = sk_image_bytes(&fourier->source);
    if (fourier->is_pink || memcmp(fourier->source.pixels, from, bytes) != 0) {
        memcpy(fourier->source.pixels, from, bytes);
        transform_rows(fourier);
        fourier->is_pink = false;
    }
    return turn_phases(fourier, band, levels, random, to);
}

static double squared_frequency(int size, int x, int y)
{
    const double fx = MIN(x, size - x), fy = MIN(y, size - y);
    return fx || fy ? fx * fx + fy * fy : INFINITY;
}

static void fill_pink(sk_fourier *self)
{
    const int size = self->size;
    double power = 0;
    for (int x = 0; x < size; x++)
        for (int y = 0; y < size; y++)
            power += 1 / squared_frequency(size, x, y);
    for (plane *own = self->planes; own < self->planes + self->source.channels; own++)
        for (own->ready = 0; own->ready <= size / 2; own->ready++)
            for (int y = 0; y < size; y++)
                sk_line(own->spectrum, own->ready)[y] =
                    (sk_complex){(float)(size * size / sqrt(power * squared_frequency(size, own->ready, y)))};
    self->is_pink = true;
}

double sk_pink_noise(sk_fourier *fourier, sk_levels levels, sk_random random, uint8_t *to)
{
    if (!fourier->is_pink)
        fill_pink(fourier);
    return turn_phases(fourier, (sk_band){0}, levels, random, to);
}
