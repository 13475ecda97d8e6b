#include "analysis/neural/groups.h"

#include <math.h>

#include "analysis/neural/i1.h"
#include "analysis/neural/image_table.h"
#include "analysis/values.h"
#include "base/random.h"
#include "base/text.h"

const char *sk_group_name(sk_image_group group)
{
    return group == SK_CONTROL ? "control" : group == SK_CHALLENGE ? "challenge" : "";
}

sk_image_group *sk_groups_by_threshold(size_t count, const double *primate_i1, const double *model_i1)
{
    sk_image_group *groups = g_new(sk_image_group, count);
    for (size_t i = 0; i < count; i++) {
        const double lead = primate_i1[i] - model_i1[i];
        groups[i] = fabs(lead) <= SK_CONTROL_WITHIN ? SK_CONTROL
                    : lead >= SK_CHALLENGE_FROM     ? SK_CHALLENGE
                                                    : SK_NEITHER;
    }
    return groups;
}

typedef struct {
    double i1;
    uint64_t lot; /* settles ties, so that the order of the set favours no kind of image */
    size_t image;
    sk_image_group group;
} candidate;

static int compare_candidates(const void *a, const void *b)
{
    const candidate *first = a, *second = b;
    if (first->i1 != second->i1)
        return first->i1 < second->i1 ? -1 : 1;
    return (first->lot > second->lot) - (first->lot < second->lot);
}

/* In sorted order, the nearest pair is a pair of neighbours. Gives the place of its second, or 0 if there is none. */
static guint nearest_pair(const GArray *waiting)
{
    const candidate *all = (const candidate *)waiting->data;
    guint nearest = 0;
    double least = INFINITY;
    for (guint i = 1; i < waiting->len; i++)
        if (all[i].group != all[i - 1].group && all[i].i1 - all[i - 1].i1 < least) {
            least = all[i].i1 - all[i - 1].i1;
            nearest = i;
        }
    return least <= SK_PAIRED_WITHIN ? nearest : 0;
}

void sk_groups_balance(const sk_images *images, const double *primate_i1, uint64_t seed, sk_image_group *groups)
{
    const sk_random lots = sk_random_child((sk_random){seed}, "balance");
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(candidate));
    for (size_t i = 0; i < images->count; i++) {
        sk_random stream = sk_random_child(lots, images->all[i].name);
        if (groups[i] == SK_CONTROL || (groups[i] == SK_CHALLENGE && primate_i1[i] < SK_I1_LIMIT))
            g_array_append_vals(waiting, &(candidate){primate_i1[i], sk_random_next(&stream), i, groups[i]}, 1);
        groups[i] = SK_NEITHER;
    }
    g_array_sort(waiting, compare_candidates);
    for (guint second; (second = nearest_pair(waiting));) {
        for (guint i = second - 1; i <= second; i++)
            groups[g_array_index(waiting, candidate, i).image] = g_array_index(waiting, candidate, i).group;
        g_array_remove_range(waiting, second - 1, 2);
    }
}

static bool parse_groups(const sk_images *images, const sk_table *table, const ptrdiff_t *rows, sk_image_group *groups,
                         sk_error *error)
{
    const int named = sk_table_column(table, "group"), column = named < 0 ? sk_table_column(table, "condition") : named;
    if (column < 0)
        return sk_bad_input(error, "%s has no column 'group'. Add one that says challenge or control", table->path);
    for (size_t i = 0; i < images->count; i++) {
        const char *cell = rows[i] < 0 ? "" : sk_table_cell(table, (size_t)rows[i], column);
        g_autofree char *folded = sk_fold_name(cell);
        for (groups[i] = 0; groups[i] < SK_GROUPS && !g_str_equal(folded, sk_group_name(groups[i]));)
            groups[i]++;
        if (groups[i] == SK_NEITHER && !sk_is_missing(cell))
            return sk_bad_input(error, "%s:%u: the %s is '%s'. Write challenge or control, or leave it empty",
                                table->path, sk_table_line(table, (size_t)rows[i]), table->header[column], cell);
    }
    return true;
}

sk_image_group *sk_groups_read(const sk_images *images, const char *path, GPtrArray *notes, sk_error *error)
{
    g_autofree ptrdiff_t *rows = NULL;
    g_autoptr(sk_table) table = sk_images_read_table(images, path, NULL, &rows, notes, error);
    g_autofree sk_image_group *groups = g_new(sk_image_group, images->count);
    return table && parse_groups(images, table, rows, groups, error) ? g_steal_pointer(&groups) : NULL;
}

size_t sk_group_size(const sk_image_group *groups, size_t count, sk_image_group group)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += groups[i] == group;
    return size;
}

double *sk_group_values(const sk_image_group *groups, size_t count, sk_image_group group, const double *values)
{
    double *chosen = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        chosen[i] = groups[i] == group ? values[i] : NAN;
    return chosen;
}
