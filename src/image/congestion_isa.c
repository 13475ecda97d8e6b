/* Feature congestion: at three scales, how much colour, contrast and orientation vary about each pixel. */
#include "base/simd.h"
#include "image/congestion_kernels.h"

enum { REACH = SK_CONGESTION_REACH, TAPS = SK_CONGESTION_TAPS, COLOUR = 0, CONTRAST, ORIENTATION, FEATURES };

static const double colour_floors[3] = {0.0007 * 0.0007, 0.1 * 0.1, 0.05 * 0.05};
static const float orientation_floor = 0.001F;
static const double feature_units[FEATURES] = {0.2088, 0.0660, 0.0269};

/* A guess from the exponent, then Halley's method: libm's does not vectorise. For values above 0. */
SK_INLINE float cube_root(float value)
{
    int32_t bits;
    float root;
    memcpy(&bits, &value, sizeof bits);
    bits = (int32_t)((float)bits * (1.F / 3)) + 709921077;
    memcpy(&root, &bits, sizeof root);
    for (int round = 0; round < 2; round++)
        root *= (root * root * root + 2 * value) / (2 * root * root * root + value);
    return root;
}

/* CIELAB's curve, less its value for black. `share` is a hundredth of what CIELAB would give it. */
SK_INLINE float compress(float share)
{
    const float steep = 7.787F * share, rooted = cube_root(share + 1e-20F) - 16.F / 116;
    int32_t bits[2]; /* chosen by a mask, since GCC would branch on floats and not vectorise */
    memcpy(&bits[0], &steep, sizeof steep);
    memcpy(&bits[1], &rooted, sizeof rooted);
    const int32_t mask = -(share >= 0.008856F), chosen = (bits[1] & mask) | (bits[0] & ~mask);
    memcpy(&share, &chosen, sizeof share);
    return share;
}

static void lab_row(float *restrict l, float *restrict a, float *restrict b, int width)
{
    for (int i = 0; i < width; i++) {
        const float red = l[i], green = a[i], blue = b[i];
        const float x = compress((0.412453F * red + 0.357580F * green + 0.180423F * blue) * (1 / 95.047F));
        const float y = compress((0.212671F * red + 0.715160F * green + 0.072169F * blue) * (1 / 100.F));
        const float z = compress((0.019334F * red + 0.119193F * green + 0.950227F * blue) * (1 / 108.833F));
        l[i] = 116 * y;
        a[i] = 500 * (x - y);
        b[i] = 200 * (y - z);
    }
}

/* In a grey image a and b stay far below their floors, so only L is worked out. */
static void to_lab(const sk_congestion_meter *meter, const sk_image *image)
{
    float lightness[256];
    for (int code = 0; code < 256; code++)
        lightness[code] = 116 * compress(meter->linear[code] / 100);
    const float *table = image->channels == 1 ? lightness : meter->linear;
    const int width = image->width, channels = image->channels;
    for (int y = 0; y < image->height; y++) {
        const size_t start = (size_t)y * sk_pitch(width);
        const uint8_t *codes = sk_image_at(image, 0, y);
        for (int c = 0; c < channels; c++)
            for (int x = 0; x < width; x++)
                meter->lab[c][start + x] = table[codes[x * channels + c]];
        if (channels == 3)
            lab_row(meter->lab[0] + start, meter->lab[1] + start, meter->lab[2] + start, width);
    }
}

static void weigh_rows(const double *const rows[TAPS], const double window[TAPS], int width, double *restrict sums)
{
    const double *row[TAPS];
    memcpy(row, rows, sizeof row);
    for (int x = 0; x < width; x++) {
        double sum = window[REACH] * row[REACH][x];
        for (int t = 0; t < REACH; t++)
            sum += window[t] * (row[t][x] + row[TAPS - 1 - t][x]);
        sums[x] = sum;
    }
}

static double weight_inside(const double window[TAPS], int centre, int length)
{
    double sum = 0;
    for (int t = MAX(REACH - centre, 0); t < TAPS && centre + t - REACH < length; t++)
        sum += window[t];
    return sum;
}

/* `sums` holds the pooled L, L^2, a, a^2, La, b, b^2, Lb and ab, each `pitch` after the last. */
SK_INLINE void colour_row(const double *restrict sums, size_t pitch, const double *restrict scales, double row_scale,
                          int width, float *restrict map, const int channels)
{
    for (int x = 0; x < width; x++) {
        double m[SK_COLOUR_MOMENTS] = {0};
        for (int i = 0; i < (channels == 1 ? 2 : SK_COLOUR_MOMENTS); i++)
            m[i] = sums[i * pitch + x] * scales[x] * row_scale;
        const double ll = m[1] - m[0] * m[0] + colour_floors[0], aa = m[3] - m[2] * m[2] + colour_floors[1],
                     bb = m[6] - m[5] * m[5] + colour_floors[2];
        const double la = m[4] - m[0] * m[2], lb = m[7] - m[0] * m[5], ab = m[8] - m[2] * m[5];
        map[x] = (float)(ll * (aa * bb - ab * ab) - la * (la * bb - ab * lb) + lb * (la * ab - aa * lb));
    }
    for (int x = 0; x < width; x++)
        map[x] = cube_root(sqrtf(map[x]));
}

/* L's floor is below the rounding error of its square in single precision, so this one is pooled in double. */
static void colour_map(const sk_congestion_meter *meter, const sk_congestion_level *level, int channels)
{
    static const int factors[SK_COLOUR_MOMENTS][2] = {{0, -1}, {0, 0}, {1, -1}, {1, 1}, {0, 1},
                                                      {2, -1}, {2, 2}, {0, 2},  {1, 2}};
    const int width = level->width, height = level->height, moments = channels == 1 ? 2 : SK_COLOUR_MOMENTS;
    const size_t pitch = sk_pitch(width + TAPS);
    double *padded = meter->rows, *scales = padded + pitch, *sums = scales + pitch, *rings = sums + moments * pitch;
    memset(padded, 0, (size_t)(2 + moments * (TAPS + 1)) * pitch * sizeof *padded);
    for (int x = 0; x < width; x++)
        scales[x] = 1 / weight_inside(meter->window, x, width);
    for (int y = 0; y < height + REACH; y++) {
        for (int i = 0; i < moments; i++) {
            const size_t start = (size_t)MIN(y, height - 1) * sk_pitch(width);
            const float *a = meter->lab[factors[i][0]] + start, *b = meter->lab[MAX(factors[i][1], 0)] + start;
            const double *shifted[TAPS], *ring[TAPS], present = y < height;
            if (factors[i][1] < 0)
                for (int x = 0; x < width; x++)
                    padded[REACH + x] = present * a[x];
            else
                for (int x = 0; x < width; x++)
                    padded[REACH + x] = present * a[x] * b[x];
            for (int t = 0; t < TAPS; t++) {
                shifted[t] = padded + t;
                ring[t] = rings + (size_t)(i * TAPS + (y + 1 + t) % TAPS) * pitch;
            }
            weigh_rows(shifted, meter->window, width, (double *)ring[TAPS - 1]);
            weigh_rows(ring, meter->window, width, sums + i * pitch);
        }
        if (y < REACH)
            continue;
        const double row_scale = 1 / weight_inside(meter->window, y - REACH, height);
        float *map = level->maps[COLOUR] + (size_t)(y - REACH) * sk_pitch(width);
        if (channels == 1)
            colour_row(sums, pitch, scales, row_scale, width, map, 1);
        else
            colour_row(sums, pitch, scales, row_scale, width, map, 3);
    }
}

static void filter(const sk_congestion_meter *meter, const sk_congestion_level *level, sk_congestion_sweep across,
                   sk_congestion_sweep down, float *from, float *to)
{
    sk_sweep_both(level->across[across], level->down[down], (sk_floats){level->width, level->height, from},
                  meter->scratch, to);
}

static void pool(const sk_congestion_meter *meter, const sk_congestion_level *level, sk_congestion_sweep sweep,
                 int planes)
{
    for (int i = 0; i < planes; i++)
        filter(meter, level, sweep, sweep, meter->work[i], meter->work[i]);
}

/* Runs over the pixels of a level, and not over what lies between its rows. */
#define EACH_PIXEL(i, level)                                                                                           \
    for (size_t start = 0, pitch = sk_pitch((level)->width); start < pitch * (size_t)(level)->height; start += pitch)  \
    _Pragma("omp simd") for (size_t i = start; (i) < start + (size_t)(level)->width; (i)++)

static void contrast_map(const sk_congestion_meter *meter, const sk_congestion_level *level)
{
    float *contrast = meter->work[0], *square = meter->work[1], *map = level->maps[CONTRAST];
    filter(meter, level, SK_SWEEP_INNER, SK_SWEEP_INNER, meter->lab[0], contrast);
    filter(meter, level, SK_SWEEP_OUTER, SK_SWEEP_OUTER, meter->lab[0], square);
    EACH_PIXEL (i, level) {
        contrast[i] = fabsf(contrast[i] - square[i]);
        square[i] = contrast[i] * contrast[i];
    }
    pool(meter, level, SK_SWEEP_POOL, 2);
    EACH_PIXEL (i, level)
        map[i] = sqrtf(fabsf(square[i] - contrast[i] * contrast[i]));
}

static sk_floats with_mirrored_margins(sk_floats plane, float *values)
{
    const sk_floats padded = {plane.width + 2 * REACH, plane.height + 2 * REACH, values};
    for (int y = 0; y < padded.height; y++) {
        const float *from = sk_floats_row(plane, sk_mirrored(y - REACH, plane.height));
        float *to = sk_floats_row(padded, y) + REACH;
        memcpy(to, from, (size_t)plane.width * sizeof *to);
        for (int x = 1; x <= REACH; x++) {
            to[-x] = from[sk_mirrored(-x, plane.width)];
            to[plane.width - 1 + x] = from[sk_mirrored(plane.width - 1 + x, plane.width)];
        }
    }
    return padded;
}

/* Both filters look the same upside down, so opposite pixels are added first. */
static void filter_diagonals(const sk_congestion_meter *meter, sk_floats lightness, float *first, float *second)
{
    const sk_floats padded = with_mirrored_margins(lightness, meter->scratch);
    const ptrdiff_t pitch = (ptrdiff_t)sk_pitch(padded.width);
    for (int y = 0; y < lightness.height; y++)
        for (int x = 0; x < lightness.width; x += 2 * SK_LANES) {
            const float *centre = sk_floats_row(padded, y + REACH) + x + REACH;
            sk_vec sums[2][2];
            for (int i = 0; i < 4; i++)
                sums[i / 2][i % 2] = sk_load(centre + i % 2 * SK_LANES) * meter->diagonals[i / 2][REACH][REACH];
            for (int dy = 0; dy <= REACH; dy++)
                for (int dx = dy ? -REACH : 1; dx <= REACH; dx++)
#pragma GCC unroll 2
                    for (int half = 0; half < 2; half++) {
                        const float *at = centre + half * SK_LANES;
                        const sk_vec pair = sk_load(at + dy * pitch + dx) + sk_load(at - dy * pitch - dx);
                        for (int d = 0; d < 2; d++)
                            sums[d][half] =
                                sk_fma(pair, sk_splat(meter->diagonals[d][REACH + dy][REACH + dx]), sums[d][half]);
                    }
            const size_t at = (size_t)y * sk_pitch(lightness.width) + (size_t)x;
            for (int half = 0; half < 2 && x + half * SK_LANES < lightness.width; half++) {
                sk_store(first + at + half * SK_LANES, sums[0][half]);
                sk_store(second + at + half * SK_LANES, sums[1][half]);
            }
        }
}

static void orientation_map(const sk_congestion_meter *meter, const sk_congestion_level *level)
{
    float *const *work = meter->work;
    float *a = work[0], *b = work[1], *c = work[2], *d = work[3], *e = work[4], *map = level->maps[ORIENTATION];
    filter(meter, level, SK_SWEEP_ALONG_BAR, SK_SWEEP_ACROSS_BAR, meter->lab[0], a);
    filter(meter, level, SK_SWEEP_ACROSS_BAR, SK_SWEEP_ALONG_BAR, meter->lab[0], b);
    filter_diagonals(meter, (sk_floats){level->width, level->height, meter->lab[0]}, c, d);
    EACH_PIXEL (i, level) { /* smoothing is linear, so the two differences and the sum stand for the four energies */
        const float level_bar = a[i] * a[i], upright = b[i] * b[i], rising = c[i] * c[i], falling = d[i] * d[i];
        a[i] = level_bar - upright;
        b[i] = rising - falling;
        c[i] = level_bar + upright + rising + falling;
    }
    pool(meter, level, SK_SWEEP_SMOOTH, 3);
    EACH_PIXEL (i, level) {
        const float scale = 1 / (c[i] + 1), cardinal = a[i] * scale, oblique = b[i] * scale;
        a[i] = cardinal;
        b[i] = oblique;
        c[i] = cardinal * cardinal;
        d[i] = oblique * oblique;
        e[i] = cardinal * oblique;
    }
    pool(meter, level, SK_SWEEP_WIDE_POOL, 5);
    EACH_PIXEL (i, level) {
        const float shared = e[i] - a[i] * b[i];
        map[i] = sqrtf(sqrtf((c[i] - a[i] * a[i] + orientation_floor) * (d[i] - b[i] * b[i] + orientation_floor) -
                             shared * shared));
    }
}

/* The mean over pixels of the largest value that any level has there. */
static double collapse(const sk_congestion_meter *meter, int feature)
{
    const sk_congestion_level *levels = meter->levels;
    float *largest = levels->maps[feature];
    for (int coarse = 1; coarse < SK_CONGESTION_LEVELS; coarse++) {
        sk_floats map = {levels[coarse].width, levels[coarse].height, levels[coarse].maps[feature]};
        for (const sk_congestion_level *finer = levels + coarse; finer-- > levels;)
            map = sk_sweep_both(finer->across[SK_SWEEP_EXPAND], finer->down[SK_SWEEP_EXPAND], map, meter->scratch,
                                meter->work[0]);
        EACH_PIXEL (i, levels)
            largest[i] = MAX(largest[i], map.values[i]);
    }
    double *columns = memset(meter->rows, 0, (size_t)levels->width * sizeof *columns), sum = 0;
    for (int y = 0; y < levels->height; y++)
        for (int x = 0; x < levels->width; x++)
            columns[x] += largest[(size_t)y * sk_pitch(levels->width) + (size_t)x];
    for (int x = 0; x < levels->width; x++)
        sum += columns[x];
    return sum / levels->width / levels->height;
}

static double measure(const sk_congestion_meter *meter, const sk_image *image)
{
    to_lab(meter, image);
    for (const sk_congestion_level *level = meter->levels; level < meter->levels + SK_CONGESTION_LEVELS; level++) {
        for (int c = 0; level > meter->levels && c < image->channels; c++)
            filter(meter, level - 1, SK_SWEEP_REDUCE, SK_SWEEP_REDUCE, meter->lab[c], meter->lab[c]);
        colour_map(meter, level, image->channels);
        contrast_map(meter, level);
        orientation_map(meter, level);
    }
    double score = 0;
    for (int feature = 0; feature < FEATURES; feature++)
        score += collapse(meter, feature) / feature_units[feature];
    return score;
}

const sk_congestion_kernels SK_ISA_NAME(sk_congesting) = {measure};
