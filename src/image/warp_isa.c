/* `colours` is a constant wherever these functions are inlined. */
#include "image/warp_kernels.h"

#include "base/simd.h"

static void move(const sk_wave *waves, int wave_count, float *xs, float *ys, int count)
{
    const float rounder = 12582912; /* adding it drops a float's fraction */
    for (int number = 0; number < wave_count; number++) {
        const sk_wave wave = waves[number];
        for (int i = 0; i < count; i += SK_LANES) {
            const sk_vec x = sk_load(xs + i), y = sk_load(ys + i);
            sk_vec turn =
                sk_fma(x, sk_splat(wave.frequency[0]), sk_fma(y, sk_splat(wave.frequency[1]), sk_splat(wave.phase)));
            turn -= turn + rounder - rounder;
            const sk_vec square = turn * turn;
            const sk_vec sine =
                turn * sk_fma(square, sk_splat(-4), sk_splat(1)) *
                sk_fma(square, sk_fma(square, sk_splat(14.033F), sk_splat(-16.075F)), sk_splat(6.2832F));
            sk_store(xs + i, sk_fma(sine, sk_splat(wave.amplitude[0]), x));
            sk_store(ys + i, sk_fma(sine, sk_splat(wave.amplitude[1]), y));
        }
    }
}

/* Cell (x, y) has pixels x - 1 and x of rows y - 1 and y, and zeros for those beyond the image. */
SK_INLINE void fill_cells(const sk_image *image, int channel, uint32_t *cells, const int step)
{
    const int width = image->width, pitch = width + 2;
    const uint32_t *above =
        memset(cells + (size_t)(image->height + 1) * (size_t)pitch, 0, (size_t)pitch * sizeof *cells);
    for (int y = 0; y < image->height; y++, above = cells, cells += pitch) {
        const uint8_t *pixels = sk_image_at(image, 0, y) + channel;
        cells[0] = above[0] >> 16 | (uint32_t)pixels[0] << 24;
#pragma omp simd
        for (int x = 1; x < width; x++)
            cells[x] = above[x] >> 16 | (uint32_t)pixels[(x - 1) * step] << 16 | (uint32_t)pixels[x * step] << 24;
        cells[width] = above[width] >> 16 | (uint32_t)pixels[(width - 1) * step] << 16;
        cells[width + 1] = 0;
    }
    for (int x = 0; x < pitch; x++)
        cells[x] = above[x] >> 16;
}

/* Lane by lane, which is quicker than the instruction for it on AMD's processors. */
SK_INLINE sk_ivec gather(const uint32_t *cells, const int32_t *places)
{
    sk_ivec values = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < SK_LANES; lane++)
        values[lane] = (int32_t)cells[places[lane]];
    return values;
}

SK_INLINE sk_vec corner(sk_ivec cell, int which)
{
    return __builtin_convertvector(cell >> 8 * which & 255, sk_vec);
}

/* Adds the sample at each point to a row of opacities and to rows of colours that are weighted by them. */
SK_INLINE void sample_row(const sk_warping *job, const float *xs, const float *ys, float dx, float dy, int first,
                          int end, const int colours)
{
    const int width = job->from->opacity.width, height = job->from->opacity.height;
    const size_t plane = (size_t)(width + 2) * (size_t)(height + 2), pitch = (size_t)job->box.width + 16;
    const uint32_t *cells = job->cells;
    float *sums = job->sums;
    for (int i = first; i < end; i += SK_LANES) {
        sk_vec x = sk_min(sk_max(sk_load(xs + i) + dx, sk_splat(0)), sk_splat((float)width + 1));
        sk_vec y = sk_min(sk_max(sk_load(ys + i) + dy, sk_splat(0)), sk_splat((float)height + 1));
        const sk_ivec column = __builtin_convertvector(x, sk_ivec), row = __builtin_convertvector(y, sk_ivec);
        const sk_ivec at = row * (width + 2) + column;
        int32_t places[SK_LANES];
        uint32_t any = 0;
        memcpy(places, &at, sizeof places);
#pragma GCC unroll 16
        for (int lane = 0; lane < SK_LANES; lane++)
            any |= cells[places[lane]];
        if (!any)
            continue;
        const sk_ivec opacity = gather(cells, places);
        x -= __builtin_convertvector(column, sk_vec);
        y -= __builtin_convertvector(row, sk_vec);
        const sk_vec both = x * y;
        const sk_vec weights[4] = {corner(opacity, 0) * ((1 - x) * (1 - y)), corner(opacity, 1) * (x - both),
                                   corner(opacity, 2) * (y - both), corner(opacity, 3) * both};
        sk_store(sums + i, sk_load(sums + i) + (weights[0] + weights[1] + (weights[2] + weights[3])));
        for (int c = 1; c <= colours; c++) {
            const sk_ivec colour = gather(cells + c * plane, places);
            sk_vec sum = sk_load(sums + c * pitch + i);
            for (int which = 0; which < 4; which++)
                sum = sk_fma(corner(colour, which), weights[which], sum);
            sk_store(sums + c * pitch + i, sum);
        }
    }
}

SK_INLINE void round_row(const float *restrict sums, int width, float share, uint8_t *restrict colour,
                         uint8_t *restrict opacity, const int colours)
{
    for (int x = 0; x < width; x++) {
        const float inverse = 1 / (sums[x] + 1e-20F);
        opacity[x] = (uint8_t)(int)(sums[x] * share + 0.5F);
        for (int c = 0; c < colours; c++)
            colour[x * colours + c] = (uint8_t)(int)(sums[(c + 1) * (width + 16) + x] * inverse + 0.5F);
    }
}

static bool is_near(const sk_warping *job, float x, float y)
{
    const float reach = job->spacing * (float)(job->samples - 1) / 2 + 0.5F;
    return x > -reach && y > -reach && x < (float)job->from->opacity.width + reach &&
           y < (float)job->from->opacity.height + reach;
}

SK_INLINE void warp_by(const sk_warping *job, const int colours)
{
    const sk_image *opacity = &job->from->opacity;
    const size_t plane = (size_t)(opacity->width + 2) * (size_t)(opacity->height + 2);
    const int width = job->box.width, pitch = width + 16;
    const double(*affine)[3] = job->warp->affine;
    const float first_offset = 0.5F - job->spacing * (float)(job->samples - 1) / 2; /* cells start half a pixel early */
    float *points[2] = {job->sums + (1 + colours) * pitch, job->sums + (2 + colours) * pitch};
    fill_cells(opacity, 0, job->cells, 1);
    for (int c = 0; c < colours; c++)
        fill_cells(&job->from->colour, c, job->cells + (c + 1) * plane, colours);
    for (int y = 0; y < job->box.height; y++) {
        for (int axis = 0; axis < 2; axis++) {
            const float step = (float)affine[axis][0];
            const float start = (float)(affine[axis][0] * (job->box.x + 0.5) +
                                        affine[axis][1] * (job->box.y + y + 0.5) + affine[axis][2]);
            for (int x = 0; x < pitch; x++)
                points[axis][x] = start + step * (float)x;
        }
        move(job->warp->waves, job->warp->wave_count, points[0], points[1], width);
        int first = 0, end = width;
        while (first < end && !is_near(job, points[0][first], points[1][first]))
            first++;
        while (first < end && !is_near(job, points[0][end - 1], points[1][end - 1]))
            end--;
        memset(job->sums, 0, (size_t)(1 + colours) * (size_t)pitch * sizeof(float));
        for (int down = 0; down < job->samples; down++)
            for (int across = 0; across < job->samples; across++)
                sample_row(job, points[0], points[1], first_offset + job->spacing * (float)across,
                           first_offset + job->spacing * (float)down, first, end, colours);
        round_row(job->sums, width, 1 / (float)(job->samples * job->samples), sk_image_at(&job->to->colour, 0, y),
                  sk_image_at(&job->to->opacity, 0, y), colours);
    }
}

static void warp(const sk_warping *job)
{
    if (job->from->colour.channels == 1)
        warp_by(job, 1);
    else
        warp_by(job, 3);
}

const sk_warp_kernels SK_ISA_NAME(sk_warps) = {move, warp};
