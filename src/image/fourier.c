/* The 2-D transform is done as FFTW's 1-D ones, so that it can skip the rows of plain background and, when only a low
   band changes, most columns. Spectra are stored by column: [fx = 0..size/2][fy]. */
#include "image/fourier.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

#include "image/fourier_kernels.h"
#include "image/moments.h"

typedef struct {
    sk_complex *spectrum; /* columns from `ready` on are transformed along rows only, and hold rows top..bottom-1 */
    int ready, top, bottom;
    float mean;
    sk_complex *result; /* the scrambled channel less its mean, two rows to a line */
} plane;

struct sk_fourier {
    int size, pitch;
    const sk_fourier_kernels *pass;
    fftwf_plan forward, backward;
    sk_image source; /* the last image transformed: two bands of one image share the work */
    bool is_pink;    /* the planes hold the amplitudes of pink noise with an SD of 1, and not the source's */
    plane planes[3];
    sk_complex *columns, *block, *line;
    int16_t *angles;
    uint8_t *spare_row;
};

GMutex sk_planner_lock;

static sk_complex *new_lines(const sk_fourier *self, int count, sk_error *error)
{
    return sk_alloc((size_t)count * (size_t)self->pitch, sizeof(sk_complex), error);
}

sk_fourier *sk_fourier_new(int size, int channels, sk_error *error)
{
    g_autoptr(sk_fourier) self = g_new0(sk_fourier, 1);
    self->size = size;
    self->pitch = sk_fourier_pitch(size);
    self->pass = SK_ISA_PICK(sk_fourier_passes);
    self->angles = g_new(int16_t, self->pitch);
    self->spare_row = g_malloc((size_t)size * (size_t)channels);
    /* One allocation is large enough for huge pages, which matter to the walks across columns. */
    const int half = size / 2 + 1;
    self->line = new_lines(self, 1 + SK_BLOCK_PAIRS + half * (1 + 2 * channels), error);
    if (!self->line || !sk_image_alloc(&self->source, size, size, channels, error))
        return NULL;
    const size_t plane_size = (size_t)half * (size_t)self->pitch;
    self->block = self->line + self->pitch;
    self->columns = self->block + SK_BLOCK_PAIRS * self->pitch;
    for (int channel = 0; channel < channels; channel++) {
        self->planes[channel].spectrum = self->columns + (size_t)(1 + 2 * channel) * plane_size;
        self->planes[channel].result = self->planes[channel].spectrum + plane_size;
    }
    memset(self->source.pixels, 0, sk_image_bytes(&self->source)); /* black, whose planes are rightly empty */
    memset(self->columns, 0, plane_size * sizeof(sk_complex));
    /* FFTW_MEASURE would choose by timing, and so change pixels from run to run. */
    g_mutex_lock(&sk_planner_lock);
    self->forward = fftwf_plan_dft_1d(size, (void *)self->line, (void *)self->block, FFTW_FORWARD, FFTW_ESTIMATE);
    self->backward = fftwf_plan_dft_1d(size, (void *)self->line, (void *)self->block, FFTW_BACKWARD, FFTW_ESTIMATE);
    g_mutex_unlock(&sk_planner_lock);
    return g_steal_pointer(&self);
}

void sk_fourier_free(sk_fourier *fourier)
{
    g_mutex_lock(&sk_planner_lock);
    g_clear_pointer(&fourier->forward, fftwf_destroy_plan);
    g_clear_pointer(&fourier->backward, fftwf_destroy_plan);
    g_mutex_unlock(&sk_planner_lock);
    sk_image_clear(&fourier->source);
    g_free(fourier->line);
    g_free(fourier->angles);
    g_free(fourier->spare_row);
    g_free(fourier);
}

static void transform(fftwf_plan plan, sk_complex *from, sk_complex *to)
{
    fftwf_execute_dft(plan, (void *)from, (void *)to);
}

static sk_complex *line_at(const sk_fourier *self, sk_complex *lines, int index)
{
    return lines + (size_t)index * (size_t)self->pitch;
}

static void clear_lines(const sk_fourier *self, sk_complex *lines, int count)
{
    memset(lines, 0, (size_t)count * (size_t)self->pitch * sizeof *lines);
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
        for (int y = top; y < bottom; y += SK_BLOCK_ROWS) {
            for (int pair = 0; pair < SK_BLOCK_PAIRS; pair++) {
                clear_lines(self, self->line, 1);
                add_source_rows(self, channel, y + 2 * pair, plain, self->line);
                transform(self->forward, self->line, line_at(self, self->block, pair));
            }
            self->pass->split(self->block, self->size, self->pitch, self->pitch, own->spectrum + y);
        }
        *own = (plane){own->spectrum, 0, top, bottom, plain, own->result};
    }
}

static void transform_columns(sk_fourier *self, plane *own, int count)
{
    clear_lines(self, self->line, 1);
    for (; own->ready < count; own->ready++) {
        sk_complex *column = line_at(self, own->spectrum, own->ready);
        memcpy(self->line + own->top, column + own->top, (size_t)(own->bottom - own->top) * sizeof *column);
        transform(self->forward, self->line, column);
        if (own->ready == 0) {
            own->mean += column->re / ((float)self->size * (float)self->size);
            *column = (sk_complex){0};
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

/* With the high band kept, only the change is transformed back, and the image is added to it. */
static void scramble_plane(sk_fourier *self, int channel, sk_band band, sk_random random, float range[2])
{
    plane *own = &self->planes[channel];
    const int size = self->size;
    const bool change_only = band.keep == SK_KEEP_HIGH;
    const int count = 1 + (change_only ? (int)fmin(size / 2.0, band.cutoff + slack) : size / 2);
    transform_columns(self, own, count);
    for (int fx = 0; fx < count; fx++) {
        sk_complex *column = line_at(self, self->columns, fx);
        draw_angles(self, band, fx, &random);
        self->pass->turn(line_at(self, own->spectrum, fx), self->angles, size, change_only,
                         1 / ((float)size * (float)size), self->line);
        transform(self->backward, self->line, column);
        column[size] = column[size - 1]; /* partner of an odd image's last row */
    }
    clear_lines(self, self->block, SK_BLOCK_PAIRS);
    for (int y = 0; y < size; y += 2) {
        sk_complex *rows = line_at(self, own->result, y / 2);
        if (y % SK_BLOCK_ROWS == 0)
            self->pass->join(self->columns + y, count, size, self->pitch, self->pitch, self->block);
        transform(self->backward, line_at(self, self->block, y / 2 % SK_BLOCK_PAIRS), rows);
        if (change_only)
            add_source_rows(self, channel, y, own->mean, rows);
        self->pass->widen_range(rows, size, range);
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
            fourier->pass->round_rows(line_at(fourier, fourier->planes[channel].result, y / 2), size, channels,
                                      (float)gain, (float)offsets[channel], upper + channel, lower + channel, clipped);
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
                line_at(self, own->spectrum, own->ready)[y] =
                    (sk_complex){(float)(size * size / sqrt(power * squared_frequency(size, own->ready, y)))};
    self->is_pink = true;
}

double sk_pink_noise(sk_fourier *fourier, sk_levels levels, sk_random random, uint8_t *to)
{
    if (!fourier->is_pink)
        fill_pink(fourier);
    return turn_phases(fourier, (sk_band){0}, levels, random, to);
}
