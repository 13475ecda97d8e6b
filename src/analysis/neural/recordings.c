#include "analysis/neural/recordings.h"

#include <math.h>
#include <string.h>

#include "analysis/neural/labels.h"
#include "base/text.h"

enum { SITES, IMAGES, REPETITIONS, BINS, AXES };

bool sk_is_safetensors_name(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".safetensors");
}

bool sk_settle_time(double *time_ms, sk_error *error)
{
    if (fabs(*time_ms) > SK_LATEST_MS)
        return sk_bad_input(error, "the time %g ms is over an hour, which is the limit. Count from the image's onset",
                            *time_ms);
    *time_ms = round(*time_ms * 1e4) / 1e4 + 0.0; /* never -0 */
    return true;
}

static bool read_site(const sk_recordings *self, size_t site, const sk_site_trials *trials, sk_error *error)
{
    const sk_safetensors *file = self->source;
    const sk_tensor *rate = sk_safetensors_find(file, "rate"), *present = sk_safetensors_find(file, "present");
    const size_t count = self->most_trials, bins = self->times_ms->len;
    g_autofree float *flags = present ? sk_alloc(count, sizeof *flags, error) : NULL;
    if (!sk_read_floats(file, rate, site * count * bins, count * bins, trials->rates, error) ||
        (present && !(flags && sk_read_floats(file, present, site * count, count, flags, error))))
        return false;
    for (size_t trial = 0; present && trial < count; trial++)
        for (size_t bin = 0; !flags[trial] && bin < bins; bin++)
            trials->rates[trial * bins + bin] = NAN;
    for (size_t image = 0; image <= self->images->count; image++)
        trials->first[image] = image * rate->shape[REPETITIONS];
    return true;
}

static bool lacks(const sk_safetensors *file, const char *name, const char *meaning, sk_error *error)
{
    return sk_bad_input(error, "%s has no '%s': %s. Add it as a tensor, or as a JSON list in the metadata", file->path,
                        name, meaning);
}

/* Sites and images without names count from 1. */
static char *name_at(const GPtrArray *labels, size_t index)
{
    return labels ? g_strdup(labels->pdata[index]) : g_strdup_printf("%zu", index + 1);
}

static bool read_images(const sk_safetensors *file, size_t count, sk_images *images, sk_error *error)
{
    g_autoptr(GPtrArray) names = NULL, categories = NULL, folds = NULL;
    if (!sk_read_labels(file, "image", count, &names, error) ||
        !sk_read_labels(file, "category", count, &categories, error) ||
        !sk_read_labels(file, "fold", count, &folds, error))
        return false;
    if (!categories)
        return lacks(file, "category", "that of each image", error);
    for (size_t i = 0, position = 0; i < count; i++) {
        g_autofree char *name = name_at(names, i);
        if (sk_images_find(images, name) >= 0)
            return sk_bad_input(error, "%s: two images are called '%s'. Rename one", file->path, name);
        if (!sk_images_add(images, name, categories->pdata[i], folds ? folds->pdata[i] : NULL, &position, error))
            return sk_fail_within(error, "%s: image %zu", file->path, i + 1);
    }
    return true;
}

static bool read_sites(const sk_safetensors *file, size_t count, sk_names *sites, sk_error *error)
{
    g_autoptr(GPtrArray) names = NULL;
    if (!sk_read_labels(file, "site", count, &names, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *name = name_at(names, i);
        if (sk_names_number(sites, name) != i)
            return sk_bad_input(error, "%s: two sites are called '%s'. Rename one", file->path, name);
    }
    return true;
}

static bool read_times(const sk_safetensors *file, size_t count, GArray *times_ms, sk_error *error)
{
    g_autoptr(GPtrArray) labels = NULL;
    if (!sk_read_labels(file, "time_ms", count, &labels, error))
        return false;
    if (!labels)
        return lacks(file, "time_ms", "the centre of each bin", error);
    for (size_t bin = 0; bin < count; bin++) {
        double time = 0;
        const bool is_number = sk_parse_number(labels->pdata[bin], &time);
        if (is_number && !sk_settle_time(&time, error))
            return sk_fail_within(error, "%s", file->path);
        if (!is_number || (bin && time <= g_array_index(times_ms, double, bin - 1)))
            return sk_bad_input(error, "%s: 'time_ms' must be numbers that ascend, and has '%s' at place %zu",
                                file->path, (char *)labels->pdata[bin], bin + 1);
        g_array_append_val(times_ms, time);
    }
    return true;
}

static bool open_safetensors(sk_recordings *recordings, sk_error *error)
{
    const sk_safetensors *file = recordings->source = sk_safetensors_open(recordings->images->origin, error);
    recordings->free_source = (GDestroyNotify)sk_safetensors_close;
    recordings->read_site = read_site;
    if (!file)
        return false;
    const sk_tensor *rate = sk_safetensors_find(file, "rate"), *present = sk_safetensors_find(file, "present");
    if (!rate || rate->rank != AXES || !sk_tensor_bytes(rate))
        return sk_bad_input(error, "%s needs a tensor 'rate' of the shape [sites, images, repetitions, time bins]",
                            file->path);
    if (present && (present->rank != BINS || memcmp(present->shape, rate->shape, BINS * sizeof *rate->shape) != 0))
        return sk_bad_input(error, "%s: 'present' must have the shape [sites, images, repetitions] of 'rate'",
                            file->path);
    static const struct {
        int axis, limit;
        const char *what;
    } limits[] = {
        {SITES, SK_MAX_SITES, "sites"}, {IMAGES, SK_MAX_DECODED_IMAGES, "images"}, {BINS, SK_MAX_BINS, "time bins"}};
    for (size_t i = 0; i < G_N_ELEMENTS(limits); i++)
        if (rate->shape[limits[i].axis] > (size_t)limits[i].limit)
            return sk_bad_input(
                error, "%s has %zu %s; the limit is %d. Check that 'rate' is [sites, images, repetitions, time bins]",
                file->path, (size_t)rate->shape[limits[i].axis], limits[i].what, limits[i].limit);
    recordings->most_trials = rate->shape[IMAGES] * rate->shape[REPETITIONS];
    return read_times(file, rate->shape[BINS], recordings->times_ms, error) &&
           read_images(file, rate->shape[IMAGES], recordings->images, error) &&
           read_sites(file, rate->shape[SITES], recordings->sites, error);
}

sk_recordings *sk_recordings_open(sk_images *images, int threads, GPtrArray *notes, sk_error *error)
{
    g_autoptr(sk_recordings) recordings = g_new(sk_recordings, 1);
    *recordings = (sk_recordings){images, sk_names_new(), g_array_new(FALSE, FALSE, sizeof(double))};
    bool ok = sk_is_safetensors_name(images->origin) ? open_safetensors(recordings, error)
                                                     : sk_recordings_from_csv(recordings, threads, notes, error);
    return ok ? g_steal_pointer(&recordings) : NULL;
}

void sk_recordings_close(sk_recordings *recordings)
{
    if (recordings->source)
        recordings->free_source(recordings->source);
    sk_names_free(recordings->sites);
    g_array_unref(recordings->times_ms);
    g_free(recordings);
}
