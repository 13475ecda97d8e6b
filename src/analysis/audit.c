#include "analysis/audit.h"

#include <math.h>

#include "analysis/comparison.h"
#include "base/parallel.h"
#include "base/safetensors.h"
#include "set/read.h"

const char *sk_property_name(sk_audited_property property)
{
    static const char *const names[SK_PROPERTIES] = {"mean luminance", "contrast", "area", "hidden", "clipped"};
    return names[property];
}

typedef struct {
    const sk_set *set;
    const sk_table *objects;
    double *areas;
} measuring;

/* The share of the image that the object fills. A packed set does not know it. */
static bool measure_area(void *context, size_t object, int worker G_GNUC_UNUSED, sk_error *error)
{
    const measuring *job = context;
    const char *shard = sk_table_cell(job->objects, object, sk_table_column(job->objects, "shard"));
    size_t pixels = (size_t)job->set->width * (size_t)job->set->height;
    job->areas[object] = NAN;
    if (!sk_set_has_file(job->set, shard))
        return true;
    g_autofree char *path = g_build_filename(job->set->path, shard, NULL);
    g_autoptr(sk_safetensors) file = sk_safetensors_open(path, error);
    g_autofree uint8_t *opacity = file ? sk_alloc(pixels, 1, error) : NULL;
    const sk_tensor *images = opacity ? sk_safetensors_find(file, "images") : NULL;
    uint64_t row =
                 g_ascii_strtoull(sk_table_cell(job->objects, object, sk_table_column(job->objects, "row")), NULL, 10),
             sum = 0;
    if (!images)
        return opacity && sk_bad_input(error, "%s holds no images. Make the set again", path);
    if (!sk_file_read_at(file->fd, path, images->offset + row * pixels, opacity, pixels, error))
        return false;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < pixels; i++)
        sum += opacity[i];
    job->areas[object] = (double)sum / 255 / (double)pixels;
    return true;
}

/* A tie is shared among the categories in it. */
static double nearest_mean_accuracy(const GPtrArray *groups, const sk_summary *summaries)
{
    double total = 0, categories = 0;
    for (guint own = 0; own < groups->len; own++) {
        const GArray *values = groups->pdata[own];
        for (guint i = 0; values->len > 1 && i < values->len; i++) {
            double value = g_array_index(values, double, i), tied = 1;
            double distance = fabs(value - summaries[own].mean) * values->len / (values->len - 1);
            for (guint other = 0; other < groups->len; other++) {
                double gap = other == own ? NAN : fabs(value - summaries[other].mean);
                tied += gap < distance ? INFINITY : gap == distance;
            }
            total += 1 / tied / values->len;
        }
        categories += values->len > 1;
    }
    return categories > 1 ? total / categories : NAN;
}

/* Several stimuli of one object are not independent, so each object enters with its mean. */
static sk_cue find_cue(const sk_set *set, const GArray *members, const double *areas, sk_audited_property property)
{
    g_autofree double *values = g_new0(double, members->len + 1), *sums = g_new0(double, 2 * set->object_count);
    double *counts = sums + set->object_count, shown = 0;
    for (guint i = 0; i < members->len; i++) {
        const sk_stimulus *stimulus = &set->stimuli[g_array_index(members, size_t, i)];
        values[i] = (double[SK_PROPERTIES]){stimulus->mean, stimulus->sd, areas[stimulus->object], stimulus->hidden,
                                            stimulus->clipped}[property];
        sums[stimulus->object] += values[i];
        counts[stimulus->object]++;
    }
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autofree sk_summary *summaries = g_new0(sk_summary, set->category_count);
    for (size_t category = 0; category < set->category_count; category++)
        g_ptr_array_add(groups, g_array_new(FALSE, FALSE, sizeof(double)));
    for (size_t object = 0; object < set->object_count; object++) {
        double mean = sums[object] / counts[object];
        g_array_append_vals(groups->pdata[set->objects[object].category], &mean, !isnan(mean));
    }
    for (size_t category = 0; category < set->category_count; category++) {
        const GArray *group = groups->pdata[category];
        summaries[category] = sk_summarise((const double *)(const void *)group->data, group->len);
        shown += group->len > 0;
    }
    return (sk_cue){sk_summarise(values, members->len), sk_anova(summaries, set->category_count),
                    nearest_mean_accuracy(groups, summaries), shown > 1 ? 1 / shown : NAN};
}

/* An object has one area in all conditions, so that is one test. */
static void judge_cues(sk_results *results, const sk_section *section, sk_audited_property property)
{
    const sk_set *set = section->set;
    g_autoptr(sk_names) conditions = sk_names_new();
    double best = 0, chance = NAN;
    for (size_t condition = 0; condition < set->condition_count; condition++) {
        sk_cue *cue = &section->audit->cues[condition][property];
        bool separate = isnan(cue->anova.p) && cue->anova.estimate > 0.5; /* no variance within categories */
        cue->corrected_p = separate ? 0 : sk_bonferroni(cue->anova.p, 2 * set->condition_count + 1);
        cue->predicts = property <= SK_OBJECT_AREA && cue->corrected_p < SK_ALPHA && cue->accuracy > cue->chance;
        if (!cue->predicts)
            continue;
        sk_names_number(conditions, set->conditions[condition]);
        best = fmax(best, cue->accuracy);
        chance = cue->chance;
    }
    if (conditions->texts->len)
        sk_results_note(results,
                        "In %s, %s alone predicts the category in %u of %zu conditions: up to %.0f%% right, where "
                        "chance is %.1f%%.",
                        section->title, sk_property_name(property), conditions->texts->len, set->condition_count,
                        100 * best, 100 * chance);
}

bool sk_audit_set(sk_results *results, sk_section *section, sk_error *error)
{
    const sk_set *set = section->set;
    g_autofree char *path = g_build_filename(set->path, "objects.csv", NULL);
    g_autoptr(sk_table) objects = sk_table_read(path, (const char *[]){"object", NULL}, error);
    g_autofree double *areas = g_new0(double, set->object_count);
    if (!objects || !sk_parallel_for(NULL, set->object_count, sk_thread_count(results->options->threads), measure_area,
                                     &(measuring){set, objects, areas}, error))
        return false;
    section->audit = g_new(sk_audit, 1);
    section->audit->cues = g_malloc0_n(set->condition_count, sizeof *section->audit->cues);
    for (size_t condition = 0; condition < set->condition_count; condition++) {
        g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(size_t));
        for (size_t i = 0; i < set->stimulus_count; i++)
            if (set->stimuli[i].condition == condition)
                g_array_append_val(members, i);
        for (sk_audited_property property = 0; property < SK_PROPERTIES; property++)
            section->audit->cues[condition][property] = find_cue(set, members, areas, property);
    }
    for (sk_audited_property property = 0; property < SK_PROPERTIES; property++)
        judge_cues(results, section, property);
    return true;
}

void sk_audit_free(sk_audit *audit)
{
    g_free(audit->cues);
    g_free(audit);
}
