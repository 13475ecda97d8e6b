#include "cli/summary.h"

#include "base/text.h"

static void print_count(FILE *stream, size_t count, const char *one, const char *many, const char *after)
{
    fprintf(stream, "%zu %s%s", count, count == 1 ? one : many, after);
}

void cli_print_summary(FILE *stream, const sk_set *set)
{
    fprintf(stream, "%s: ", set->path);
    print_count(stream, set->stimulus_count, "stimulus", "stimuli", " (");
    print_count(stream, set->object_count, "object", "objects", ", ");
    print_count(stream, set->category_count, "category", "categories", ", ");
    print_count(stream, set->condition_count, "condition", "conditions", "), ");
    if (set->mask_count)
        print_count(stream, set->mask_count, "mask", "masks", ", ");
    fprintf(stream, "%d x %d %s, %.1f MB\n", set->width, set->height, set->channels == 1 ? "grey" : "RGB",
            (double)set->bytes / 1e6);
    if (set->identity_problem)
        fprintf(stream, "The cv readout cannot use this set: %s\n", set->identity_problem);
}

void cli_print_categories(const sk_set *set)
{
    enum { OBJECTS, STIMULI, VALIDATION, COLUMNS };
    g_autofree size_t *counts = g_new0(size_t, set->category_count * COLUMNS);
    const bool is_split = set->stimuli->split && *set->stimuli->split;
    for (size_t i = 0; i < set->object_count; i++)
        counts[set->objects[i].category * COLUMNS + OBJECTS]++;
    for (const sk_stimulus *stimulus = set->stimuli; stimulus < set->stimuli + set->stimulus_count; stimulus++)
        counts[stimulus->category * COLUMNS + (g_strcmp0(stimulus->split, "validation") ? STIMULI : VALIDATION)]++;
    printf("\nlabel  objects  %s  category\n", is_split ? "  train  validation" : "stimuli");
    for (size_t i = 0; i < set->category_count; i++) {
        printf("%5zu  %7zu  %7zu", i, counts[i * COLUMNS + OBJECTS], counts[i * COLUMNS + STIMULI]);
        if (is_split)
            printf("  %10zu", counts[i * COLUMNS + VALIDATION]);
        printf("  %s\n", set->categories[i]);
    }
}

static void point_out_clipping(const sk_set *set)
{
    g_autofree double *sums = g_new0(double, set->condition_count), *counts = g_new0(double, set->condition_count);
    for (const sk_stimulus *stimulus = set->stimuli; stimulus < set->stimuli + set->stimulus_count; stimulus++) {
        sums[stimulus->condition] += stimulus->clipped;
        counts[stimulus->condition]++;
    }
    for (size_t i = 0; i < set->condition_count; i++)
        if (sums[i] > 0.01 * counts[i])
            fprintf(stderr,
                    "%.0f%% of the values in %s were clipped, which moves its mean and contrast. Consider range: fit, "
                    "or if it is matched, a lower sd or rescale: extremes.\n",
                    100 * sums[i] / counts[i], set->conditions[i]);
}

bool cli_announce_set(const char *path, sk_error *error)
{
    sk_set *set = sk_set_open(path, error);
    if (!set)
        return false;
    cli_print_summary(stderr, set);
    point_out_clipping(set);
    if (set->control < 0)
        fprintf(stderr, "No condition is unmanipulated, so the cv readout cannot use this set.%s\n",
                sk_find_name(set->categories, set->category_count, "control") < 0
                    ? ""
                    : " Are categories and conditions swapped?");
    sk_set_close(set);
    return true;
}
