#include "set/properties.h"

#include <math.h>

#include "base/parallel.h"
#include "image/codec.h"
#include "image/congestion.h"
#include "image/contrast.h"

const char *const sk_property_names[SK_PROPERTY_COUNT] = {"contrast", "blur_px",         "feature_congestion", "ce",
                                                          "sc",       "object_size_deg", "eccentricity_deg"};

enum { BYTES_PER_PIXEL = 85 }; /* of the meters */

/* What one thread needs to measure images of one shape. */
typedef struct {
    sk_contrast_meter *contrast;
    sk_congestion_meter *congestion;
    sk_image luma, stored;
} meters;

static void clear_meters(meters *self)
{
    g_clear_pointer(&self->contrast, sk_contrast_meter_free);
    g_clear_pointer(&self->congestion, sk_congestion_meter_free);
    sk_image_clear(&self->luma);
    sk_image_clear(&self->stored);
}

static bool prepare_meters(meters *self, int width, int height, sk_error *error)
{
    if (self->luma.pixels && self->luma.width == width && self->luma.height == height)
        return true;
    clear_meters(self);
    return (self->contrast = sk_contrast_meter_new(width, height, error)) &&
           (self->congestion = sk_congestion_meter_new(width, height, error)) &&
           sk_image_alloc(&self->luma, width, height, 1, error);
}

/* Brenner's focus measure, along both axes: the mean square of the difference between pixels two apart. */
static double focus_of(const sk_image *luma)
{
    const int width = luma->width, height = luma->height;
    double sums[2] = {0};
    for (int down = 0; down <= 1; down++)
        for (int y = 0; y < height - 2 * down; y++) {
            const uint8_t *from = sk_image_at(luma, 0, y), *to = from + 2 * (down ? width : 1);
            const int count = down ? width : width - 2;
            uint32_t sum = 0; /* holds the longest row */
#pragma omp simd reduction(+ : sum)
            for (int x = 0; x < count; x++)
                sum += (uint16_t)((to[x] - from[x]) * (to[x] - from[x]));
            sums[down] += sum;
        }
    return width > 2 && height > 2 ? (sums[0] / (width - 2) / height + sums[1] / (height - 2) / width) / 2 : NAN;
}

static sk_properties measure(const meters *self, const sk_image *image, sk_values values)
{
    sk_image luma = image->channels == 1 ? *image : self->luma;
    if (image->channels != 1)
        sk_image_convert_into(image, 1, luma.pixels);
    const sk_moments moments = sk_image_moments(&luma);
    const double variance = pow(moments.sd, 2), focus = focus_of(&luma);
    const sk_contrast edges = sk_contrast_measure(self->contrast, luma.pixels);
    return (sk_properties){{variance, focus > 0 ? sqrt(2 * variance / focus) : NAN,
                            sk_congestion_measure(self->congestion, image), edges.energy, edges.coherence,
                            sk_value_get(&values, SK_OBJECT_SIZE_DEG), sk_value_get(&values, SK_ECCENTRICITY_DEG)},
                           moments};
}

static size_t meter_bytes(int width, int height)
{
    return (size_t)width * (size_t)height * BYTES_PER_PIXEL;
}

typedef struct {
    const sk_set *set;
    const char *const *paths; /* or else these */
    int threads;
    meters *workers;
    sk_properties *all;
} survey;

static bool measure_stimulus(void *context, size_t index, int worker, sk_error *error)
{
    const survey *job = context;
    const sk_set *set = job->set;
    meters *own = &job->workers[worker];
    if (!own->stored.pixels && !(prepare_meters(own, set->width, set->height, error) &&
                                 sk_image_alloc(&own->stored, set->width, set->height, set->channels, error)))
        return false;
    if (!sk_set_read(set, index, own->stored.pixels, error))
        return false;
    job->all[index] = measure(own, &own->stored, set->stimuli[index].values);
    return true;
}

/* Files' sizes are not known in advance, so those that are too large for all threads at once take turns. */
static bool measure_file(void *context, size_t index, int worker, sk_error *error)
{
    static GMutex turn;
    const survey *job = context;
    meters *own = &job->workers[worker];
    g_auto(sk_image) image = {0};
    if (!sk_image_read(job->paths[index], false, &image, error) ||
        !sk_image_convert(&image, image.channels < 3 ? 1 : 3, error))
        return false;
    const bool is_large =
        sk_threads_within_memory(0, meter_bytes(image.width, image.height)) < MIN(job->threads, sk_thread_count(0));
    g_autoptr(GMutexLocker) alone = is_large ? g_mutex_locker_new(&turn) : NULL;
    if (!prepare_meters(own, image.width, image.height, error))
        return sk_fail_within(error, "%s", job->paths[index]);
    job->all[index] = measure(own, &image, (sk_values){0});
    if (alone)
        clear_meters(own);
    return true;
}

static sk_properties *measure_all(survey job, size_t count, sk_error *error)
{
    g_autofree meters *workers = job.workers = g_new0(meters, job.threads);
    g_autofree sk_properties *all = job.all = sk_alloc(count, sizeof *all, error);
    const bool ok =
        all && sk_parallel_for("Measuring", count, job.threads, job.set ? measure_stimulus : measure_file, &job, error);
    for (int i = 0; i < job.threads; i++)
        clear_meters(&workers[i]);
    return ok ? g_steal_pointer(&all) : NULL;
}

sk_properties *sk_set_properties(const sk_set *set, int threads, sk_error *error)
{
    threads = sk_threads_within_memory(threads, meter_bytes(set->width, set->height));
    return measure_all((survey){set, .threads = threads}, set->stimulus_count, error);
}

sk_properties *sk_file_properties(const char *const *paths, size_t count, int threads, sk_error *error)
{
    return measure_all((survey){.paths = paths, sk_thread_count(threads)}, count, error);
}
