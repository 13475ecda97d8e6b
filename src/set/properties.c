#include "set/properties.h"

#include <math.h>

#include "base/parallel.h"
#include "image/congestion.h"
#include "image/contrast.h"
#include "image/moments.h"

const char *const sk_property_names[SK_PROPERTY_COUNT] = {"contrast", "blur_px",         "feature_congestion", "ce",
                                                          "sc",       "object_size_deg", "eccentricity_deg"};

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

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(meters, clear_meters)

static bool prepare_meters(meters *self, int width, int height, sk_error *error)
{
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
    const double variance = pow(sk_image_moments(&luma).sd, 2), focus = focus_of(&luma);
    const sk_contrast edges = sk_contrast_measure(self->contrast, luma.pixels);
    return (sk_properties){{variance, focus > 0 ? sqrt(2 * variance / focus) : NAN,
                            sk_congestion_measure(self->congestion, image), edges.energy, edges.coherence,
                            sk_value_get(&values, SK_OBJECT_SIZE_DEG), sk_value_get(&values, SK_ECCENTRICITY_DEG)}};
}

bool sk_image_properties(const sk_image *image, sk_properties *properties, sk_error *error)
{
    g_auto(meters) own = {0};
    if (!prepare_meters(&own, image->width, image->height, error))
        return false;
    *properties = measure(&own, image, (sk_values){0});
    return true;
}

typedef struct {
    const sk_set *set;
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

sk_properties *sk_set_properties(const sk_set *set, int threads, sk_error *error)
{
    threads = sk_thread_count(threads);
    g_autofree meters *workers = g_new0(meters, threads);
    g_autofree sk_properties *all = sk_alloc(set->stimulus_count, sizeof *all, error);
    const bool ok = all && sk_parallel_for("Measuring", set->stimulus_count, threads, measure_stimulus,
                                           &(survey){set, workers, all}, error);
    for (int i = 0; i < threads; i++)
        clear_meters(&workers[i]);
    return ok ? g_steal_pointer(&all) : NULL;
}
