#include "analysis/audit.h"

#include <gsl/gsl_sort_double.h>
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
    double *areas;
} measuring;

static const char *shard_in(const sk_table *table, size_t row)
{
    return sk_table_cell(table, row, sk_table_column(table, "shard"));
}

/* The share of the image that the object fills. A packed set does not know it. */
static bool measure_area(void *context, size_t object, int worker G_GNUC_UNUSED, sk_error *error)
{
    const measuring *job = context;
    const sk_table *objects = sk_set_object_table(job->set);
    const char *shard = shard_in(objects, object);
    size_t pixels = (size_t)job->set->width * (size_t)job->set->height;
    job->areas[object] = NAN;
    if (!sk_set_has_file(job->set, shard))
        return true;
    g_autofree char *path = g_build_filename(job->set->path, shard, NULL);
    g_autoptr(sk_safetensors) file = sk_safetensors_open(path, error);
    g_autofree uint8_t *opacity = file ? sk_alloc(pixels, 1, error) : NULL;
    const sk_tensor *images = opacity ? sk_safetensors_find(file, "images") : NULL;
    uint64_t row = g_ascii_strtoull(sk_table_cell(objects, object, sk_table_column(objects, "row")), NULL, 10), sum = 0;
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

/* The number of sorted means below `limit`. */
static size_t count_below(const double *means, size_t count, double limit)
{
    size_t low = 0;
    for (size_t high = count; low < high;)
        if (means[(low + high) / 2] < limit)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    return low;
}

/* Of being given the own category, whose mean is among `means` and counts as `distance` away. A tie is shared. */
static double chance_of_own(const double *means, size_t count, double value, double own_mean, double distance)
{
    const ptrdiff_t above = (ptrdiff_t)count_below(means, count, value);
    double tied = 1;
    bool own_passed = false;
    for (ptrdiff_t step = -1; step <= 1; step += 2)
        for (ptrdiff_t i = above - (step < 0); i >= 0 && i < (ptrdiff_t)count && fabs(value - means[i]) <= distance;
             i += step)
            if (means[i] == own_mean && !own_passed)
                own_passed = true;
            else if (fabs(value - means[i]) < distance)
                return 0;
            else
                tied++;
    return 1 / tied;
}

static double nearest_mean_accuracy(const GPtrArray *groups, const sk_summary *summaries)
{
    g_autofree double *means = g_new0(double, groups->len + 1);
    size_t count = 0;
    double total = 0, categories = 0;
    for (guint i = 0; i < groups->len; i++)
        if (summaries[i].count)
            means[count++] = summaries[i].mean;
    gsl_sort(means, 1, count);
    for (guint own = 0; own < groups->len; own++) {
        const GArray *values = groups->pdata[own];
        double right = 0;
        for (guint i = 0; values->len > 1 && i < values->len; i++) {
            const double value = g_array_index(values, double, i), mean = summaries[own].mean;
            if (!i || value != g_array_index(values, double, i - 1)) /* a constant ties with every category */
                right = chance_of_own(means, count, value, mean, fabs(value - mean) * values->len / (values->len - 1));
            total += right / values->len;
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

/* By condition, an array of the numbers of its stimuli. */
static GPtrArray *sort_by_condition(const sk_set *set)
{
    GPtrArray *members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t condition = 0; condition < set->condition_count; condition++)
        g_ptr_array_add(members, g_array_new(FALSE, FALSE, sizeof(size_t)));
    for (size_t i = 0; i < set->stimulus_count; i++)
        g_array_append_val(members->pdata[set->stimuli[i].condition], i);
    return members;
}

/* Evenly spaced among each condition's stimuli. In a crossed set, every condition then shows the same objects. */
static void choose_examples(const GPtrArray *conditions, sk_audit *audit)
{
    audit->examples_each = conditions->len * SK_EXAMPLES <= SK_MOST_EXAMPLES ? SK_EXAMPLES : 1;
    for (guint condition = 0; condition < MIN(conditions->len, SK_MOST_EXAMPLES); condition++) {
        const GArray *members = conditions->pdata[condition];
        const size_t count = MIN(members->len, audit->examples_each);
        for (size_t i = 0; i < count; i++)
            g_array_append_val(audit->examples, g_array_index(members, size_t, i * members->len / count));
    }
}

typedef struct {
    const sk_set *set;
    const GPtrArray *names;
} verifying;

static bool verify_file(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const verifying *job = context;
    return sk_manifest_verify(sk_set_manifest(job->set), job->set->path, job->names->pdata[index], error);
}

/* A large set has many shards that nothing here reads. */
static bool verify_what_is_read(const sk_set *set, const GArray *examples, int threads, sk_error *error)
{
    g_autoptr(sk_names) files = sk_names_new();
    for (size_t object = 0; object < set->object_count; object++)
        if (sk_set_has_file(set, shard_in(sk_set_object_table(set), object)))
            sk_names_number(files, shard_in(sk_set_object_table(set), object));
    for (guint i = 0; i < examples->len; i++)
        sk_names_number(files, shard_in(sk_set_stimulus_table(set), g_array_index(examples, size_t, i)));
    return sk_parallel_for("Verifying", files->texts->len, threads, verify_file, &(verifying){set, files->texts},
                           error);
}

void sk_note_no_audit(sk_results *results, const sk_section *section, const char *reason)
{
    sk_results_note(results, "There are no example stimuli and no audit for %s: %s. The scores do not need the set.",
                    section->title, reason);
}

bool sk_audit_set(sk_results *results, sk_section *section, sk_error *error)
{
    const sk_set *set = section->set;
    const int threads = sk_thread_count(results->options->threads);
    g_autoptr(GPtrArray) members = sort_by_condition(set);
    g_autofree double *areas = g_new0(double, set->object_count);
    sk_audit *audit = section->audit = g_new(sk_audit, 1);
    *audit = (sk_audit){g_array_new(FALSE, FALSE, sizeof(size_t)),
                        .cues = g_malloc0_n(set->condition_count, sizeof *audit->cues)};
    choose_examples(members, audit);
    sk_error damage = {0};
    if (!verify_what_is_read(set, audit->examples, threads, &damage)) {
        g_clear_pointer(&section->audit, sk_audit_free);
        sk_note_no_audit(results, section, damage.message);
        return sk_keep_going(error);
    }
    if (!sk_parallel_for(NULL, set->object_count, threads, measure_area, &(measuring){set, areas}, error) ||
        !sk_set_check_current(set, error))
        return false;
    for (size_t condition = 0; condition < set->condition_count; condition++)
        for (sk_audited_property property = 0; property < SK_PROPERTIES; property++)
            audit->cues[condition][property] = find_cue(set, members->pdata[condition], areas, property);
    for (sk_audited_property property = 0; property < SK_PROPERTIES; property++)
        judge_cues(results, section, property);
    return true;
}

void sk_audit_free(sk_audit *audit)
{
    g_array_unref(audit->examples);
    g_free(audit->cues);
    g_free(audit);
}
