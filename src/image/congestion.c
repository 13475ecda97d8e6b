/* The filters of feature congestion. */
#include <math.h>

#include "image/congestion_kernels.h"

enum { REACH = SK_CONGESTION_REACH, TAPS = SK_CONGESTION_TAPS, WIDE_REACH = 28 };

/* Catmull and Rom's. */
static double cubic(double distance)
{
    const double d = fabs(distance);
    return d < 1 ? (1.5 * d - 2.5) * d * d + 1 : d < 2 ? ((2.5 - 0.5 * d) * d - 4) * d + 2 : 0;
}

static double interpolate(const double line[TAPS], double position)
{
    double value = 0;
    for (int t = -REACH; t <= REACH; t++)
        value += line[t + REACH] * cubic(position - t);
    return value;
}

/* Adds a Gaussian that is moved aside, turned by 45 degrees within its square, and scaled to sum to `gain`. */
static void add_turned_gaussian(float filter[TAPS][TAPS], int turn, double offset, double gain)
{
    double along[TAPS], aside[TAPS], turned[TAPS][TAPS], sum = 0;
    sk_gaussian(along, REACH, 2, 0, 1);
    sk_gaussian(aside, REACH, 2, offset, 1);
    for (int y = -REACH; y <= REACH; y++)
        for (int x = -REACH; x <= REACH; x++)
            sum += turned[y + REACH][x + REACH] =
                interpolate(along, (x - turn * y) / G_SQRT2) * interpolate(aside, (y + turn * x) / G_SQRT2);
    for (int y = 0; y < TAPS; y++)
        for (int x = 0; x < TAPS; x++)
            filter[y][x] += (float)(gain * turned[y][x] / sum);
}

static sk_sweep *gaussian_sweep(int length, int reach, double sd, sk_edge edge)
{
    double weights[2 * WIDE_REACH + 1];
    return sk_sweep_new(length, &(sk_stage){sk_gaussian(weights, reach, sd, 0, 1), reach, edge, length, 1, 1}, 1);
}

static void make_sweeps(sk_sweep *sweeps[SK_SWEEP_COUNT], int length)
{
    static const double binomial[] = {G_SQRT2 / 16, G_SQRT2 / 4, G_SQRT2 * 3 / 8, G_SQRT2 / 4, G_SQRT2 / 16};
    static const double burt[] = {0.05, 0.25, 0.4, 0.25, 0.05};
    const int half = (length + 1) / 2;
    double bar[TAPS] = {0}, lobe[TAPS], doubling[9], halving[9];
    for (int side = -1; side <= 1; side++) {
        sk_gaussian(lobe, REACH, 2, 2 * side, side ? -1 : 2);
        for (int t = 0; t < TAPS; t++)
            bar[t] += lobe[t];
    }
    const sk_stage smoothing[] = {{sk_gaussian(doubling, 4, 1.75, 0, 2), 4, SK_EDGE_RESCALE, 2 * length, 2, 1},
                                  {sk_gaussian(halving, 4, 1.75, 0, 1), 4, SK_EDGE_MIRROR, length, 1, 2}};
    sweeps[SK_SWEEP_REDUCE] = sk_sweep_new(length, &(sk_stage){binomial, 2, SK_EDGE_MIRROR, half, 1, 2}, 1);
    sweeps[SK_SWEEP_EXPAND] = sk_sweep_new(half, &(sk_stage){burt, 2, SK_EDGE_MIRROR, length, 2, 1}, 1);
    sweeps[SK_SWEEP_INNER] = gaussian_sweep(length, 3, 0.71, SK_EDGE_MIRROR);
    sweeps[SK_SWEEP_OUTER] = gaussian_sweep(length, 3, 1.14, SK_EDGE_MIRROR);
    sweeps[SK_SWEEP_POOL] = gaussian_sweep(length, REACH, 3, SK_EDGE_RESCALE);
    sweeps[SK_SWEEP_ALONG_BAR] = gaussian_sweep(length, REACH, 2, SK_EDGE_MIRROR);
    sweeps[SK_SWEEP_ACROSS_BAR] = sk_sweep_new(length, &(sk_stage){bar, REACH, SK_EDGE_MIRROR, length, 1, 1}, 1);
    sweeps[SK_SWEEP_SMOOTH] = sk_sweep_new(length, smoothing, 2);
    sweeps[SK_SWEEP_WIDE_POOL] = gaussian_sweep(length, WIDE_REACH, 14, SK_EDGE_RESCALE);
}

static void make_tables(sk_congestion_meter *meter)
{
    for (int code = 0; code < 256; code++) {
        const double value = code / 255.0;
        meter->linear[code] = (float)(value < 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    }
    sk_gaussian(meter->window, REACH, 3, 0, 1);
    for (int diagonal = 0; diagonal < 2; diagonal++)
        for (int side = -1; side <= 1; side++)
            add_turned_gaussian(meter->diagonals[diagonal], diagonal ? -1 : 1, 2 * side, side ? -1 : 2);
}

static float *take(float **memory, size_t count)
{
    *memory += count;
    return *memory - count;
}

sk_congestion_meter *sk_congestion_meter_new(int width, int height, sk_error *error)
{
    /* Every plane has room for the margins that the diagonal filters need. */
    const int wide = width + TAPS, high = height + TAPS;
    const size_t room = sk_floats_room(wide, high), half_room = sk_floats_room((width + 1) / 2, (height + 1) / 2);
    g_autofree float *memory = sk_floats_alloc(wide, high, 12 + (6 * half_room + room - 1) / room, error);
    double *rows = memory ? sk_alloc(SK_COLOUR_MOMENTS * (TAPS + 1) + 2, sk_pitch(wide) * sizeof *rows, error) : NULL;
    if (!rows)
        return NULL;
    sk_congestion_meter *meter = g_new0(sk_congestion_meter, 1);
    float *unused = meter->memory = g_steal_pointer(&memory);
    meter->rows = rows;
    meter->scratch = take(&unused, room);
    for (size_t i = 0; i < G_N_ELEMENTS(meter->lab); i++)
        meter->lab[i] = take(&unused, room);
    for (size_t i = 0; i < G_N_ELEMENTS(meter->work); i++)
        meter->work[i] = take(&unused, room);
    for (int number = 0; number < SK_CONGESTION_LEVELS; number++, width = (width + 1) / 2, height = (height + 1) / 2) {
        sk_congestion_level *level = &meter->levels[number];
        *level = (sk_congestion_level){width, height};
        for (size_t i = 0; i < G_N_ELEMENTS(level->maps); i++)
            level->maps[i] = take(&unused, number ? half_room : room);
        make_sweeps(level->across, width);
        make_sweeps(level->down, height);
    }
    make_tables(meter);
    return meter;
}

double sk_congestion_measure(sk_congestion_meter *meter, const sk_image *image)
{
    return SK_ISA_PICK(sk_congesting)->measure(meter, image);
}

void sk_congestion_meter_free(sk_congestion_meter *meter)
{
    for (int level = 0; level < SK_CONGESTION_LEVELS; level++)
        for (int sweep = 0; sweep < SK_SWEEP_COUNT; sweep++) {
            sk_sweep_free(meter->levels[level].across[sweep]);
            sk_sweep_free(meter->levels[level].down[sweep]);
        }
    g_free(meter->memory);
    g_free(meter->rows);
    g_free(meter);
}
