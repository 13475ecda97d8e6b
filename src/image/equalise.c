#include "image/equalise.h"

#include <math.h>

#include "image/cutout_kernels.h"

enum { LEVELS = 256, BLOCK = 4096 };

static double total_of(const uint64_t histogram[LEVELS])
{
    uint64_t total = 0;
    for (int level = 0; level < LEVELS; level++)
        total += histogram[level];
    return (double)total;
}

static double rescaled(int level, double gain, double offset)
{
    return CLAMP(gain * level + offset, 0, LEVELS - 1);
}

static sk_moments moments_after(const uint64_t histogram[LEVELS], double gain, double offset)
{
    double total = total_of(histogram), mean = 0, variance = 0;
    for (int level = 0; level < LEVELS; level++)
        mean += (double)histogram[level] / total * rescaled(level, gain, offset);
    for (int level = 0; level < LEVELS; level++) {
        double deviation = rescaled(level, gain, offset) - mean;
        variance += (double)histogram[level] / total * deviation * deviation;
    }
    return (sk_moments){mean, sqrt(variance)};
}

/* The lumas of `count` pixels, which are put in `room` unless the image is grey. */
static const uint8_t *lumas_of(const sk_image *image, size_t first, size_t count, uint8_t room[BLOCK])
{
    if (image->channels == 1)
        return image->pixels + first;
    SK_ISA_PICK(sk_cutting)->lumas(image->pixels + 3 * first, count, room);
    return room;
}

sk_luma_pool sk_cutout_lumas(const sk_cutout *cutout)
{
    sk_luma_pool pool = {.objects = 1};
    uint64_t tallies[4][LEVELS] = {{0}}; /* neighbours are alike, and would wait on each other's sums */
    uint8_t room[BLOCK];
    for (size_t first = 0, total = sk_image_bytes(&cutout->opacity); first < total; first += BLOCK) {
        const size_t count = MIN(BLOCK, total - first);
        const uint8_t *lumas = lumas_of(&cutout->colour, first, count, room), *opacity = cutout->opacity.pixels + first;
        for (size_t i = 0; i < count; i++)
            if (opacity[i])
                tallies[i % 4][lumas[i]] += opacity[i];
    }
    for (int level = 0; level < LEVELS; level++)
        pool.histogram[level] = tallies[0][level] + tallies[1][level] + tallies[2][level] + tallies[3][level];
    sk_moments moments = moments_after(pool.histogram, 1, 0);
    pool.sum_of_means = (uint64_t)llround(1e6 * moments.mean);
    pool.sum_of_sds = (uint64_t)llround(1e6 * moments.sd);
    return pool;
}

void sk_luma_pool_add(sk_luma_pool *pool, const sk_luma_pool *more)
{
    for (int level = 0; level < LEVELS; level++)
        pool->histogram[level] += more->histogram[level];
    pool->objects += more->objects;
    pool->sum_of_means += more->sum_of_means;
    pool->sum_of_sds += more->sum_of_sds;
}

/* Each level goes to the target's level at the same cumulative share. The share is taken at the middle of the level's
   own pixels: at their end, an object with large even areas would come out too bright. */
static void match_histogram(const uint64_t own[LEVELS], const uint64_t target[LEVELS], uint8_t table[LEVELS])
{
    double scale = total_of(target) / total_of(own), below = 0, target_through = (double)target[0];
    for (int level = 0, match = 0; level < LEVELS; level++) {
        double middle = (below + (double)own[level] / 2) * scale;
        while (match < LEVELS - 1 && target_through < middle)
            target_through += (double)target[++match];
        table[level] = (uint8_t)match;
        below += (double)own[level];
    }
}

/* Clipping takes some of the contrast away, so gain and offset are corrected until what is left is on target. */
static void match_moments(const uint64_t own[LEVELS], sk_moments target, uint8_t table[LEVELS])
{
    double gain = 1, offset = 0;
    for (int round = 0; round < 50; round++) {
        sk_moments reached = moments_after(own, gain, offset);
        double correction = reached.sd > 1e-6 ? target.sd / reached.sd : 1;
        gain *= correction;
        offset = (offset - reached.mean) * correction + target.mean;
        if (fabs(correction - 1) < 1e-4 && fabs(reached.mean - target.mean) < 1e-2)
            break;
    }
    for (int level = 0; level < LEVELS; level++)
        table[level] = (uint8_t)lround(rescaled(level, gain, offset));
}

static void apply_table(const sk_image *image, const uint8_t table[LEVELS])
{
    uint8_t room[BLOCK], mapped[BLOCK];
    for (size_t first = 0, total = (size_t)image->width * (size_t)image->height; first < total; first += BLOCK) {
        const size_t count = MIN(BLOCK, total - first);
        const uint8_t *lumas = lumas_of(image, first, count, room);
        uint8_t *to = image->channels == 1 ? image->pixels + first : mapped;
        for (size_t i = 0; i < count; i++)
            to[i] = table[lumas[i]];
        if (image->channels == 3)
            SK_ISA_PICK(sk_cutting)->shift_lumas(image->pixels + 3 * first, count, lumas, mapped);
    }
}

static sk_moments average_object(const sk_luma_pool *pool)
{
    double millionths = 1e6 * (double)pool->objects;
    return (sk_moments){(double)pool->sum_of_means / millionths, (double)pool->sum_of_sds / millionths};
}

void sk_equalise(const sk_cutout *cutout, sk_equalisation method, double tolerance, const sk_luma_pool *target)
{
    if (method == SK_EQUALISE_NONE)
        return;
    uint8_t table[LEVELS];
    sk_luma_pool own = sk_cutout_lumas(cutout);
    sk_moments has = average_object(&own), wants = average_object(target);
    if (fabs(has.mean - wants.mean) < tolerance && fabs(has.sd - wants.sd) < tolerance)
        return;
    if (method == SK_EQUALISE_HISTOGRAM)
        match_histogram(own.histogram, target->histogram, table);
    else
        match_moments(own.histogram, wants, table);
    apply_table(&cutout->colour, table);
}
