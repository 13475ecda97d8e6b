#include "recipe/sweeps.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "recipe/values.h"

enum { MOST_LEVELS = 1000, MOST_CROSSED = 8 };

typedef struct {
    double from, to;
    int steps, logarithmic;
} series;

static const sk_param series_params[] = {
    {"from", SK_NUMBER, offsetof(series, from), "It is the first value.", .least = -1e9, .most = 1e9},
    {"to", SK_NUMBER, offsetof(series, to), "It is the last value.", .least = -1e9, .most = 1e9},
    {"steps", SK_INTEGER, offsetof(series, steps), "It is the number of values.", .least = 2, .most = MOST_LEVELS},
    {"spacing", SK_CHOICE, offsetof(series, logarithmic), .preset = "linear", .choices = SK_CHOICES("linear", "log")},
    {0},
};

/* The first value of an operation that is a sweep, or NULL. */
static const sk_yaml *find_sweep(const sk_yaml *node, int depth)
{
    enum { DEPTH_OF_VALUES = 3 };            /* below the condition: its item, the operation, the value */
    if (node->children->len > SK_MOST_STEPS) /* it will be refused, so is not worth copying */
        return NULL;
    if (depth == DEPTH_OF_VALUES)
        return sk_yaml_child(node, "sweep") ? node : NULL;
    const sk_yaml *found = NULL;
    for (guint i = 0; !found && i < node->children->len; i++)
        found = find_sweep(sk_yaml_at(node, i), depth + 1);
    return found;
}

static bool read_series(sk_tree *tree, const sk_yaml *map, GPtrArray *levels, sk_error *error)
{
    series run = {0};
    if (!sk_read_values(tree, map, map, "sweep", series_params, &run, error))
        return false;
    if (run.logarithmic && (run.from <= 0 || run.to <= 0))
        return sk_bad_input(error, "%s: a sweep with log spacing must have both ends above 0", map->place);
    for (int i = 0; i < run.steps; i++) {
        const double along = (double)i / (run.steps - 1);
        const double value = run.logarithmic ? run.from * pow(run.to / run.from, along)
                                             : (run.from * (run.steps - 1 - i) + run.to * i) / (run.steps - 1);
        /* What the name says is what is used. Adding 0 turns -0 into 0. */
        const bool vanishes = !run.logarithmic && fabs(value) < 1e-12 * fabs(run.to - run.from);
        g_ptr_array_add(levels, sk_tree_keep(tree, g_strdup_printf("%.6g", vanishes ? 0 : value + 0.0)));
    }
    return true;
}

static bool read_levels(sk_tree *tree, const sk_yaml *value, GPtrArray *levels, sk_error *error)
{
    const sk_yaml *sweep = sk_yaml_child(value, "sweep");
    if (sweep->kind == SK_YAML_MAP && !read_series(tree, sweep, levels, error))
        return false;
    bool ok = value->children->len == 1 && sweep->children->len && sweep->children->len <= MOST_LEVELS;
    for (guint i = 0; ok && sweep->kind == SK_YAML_LIST && i < sweep->children->len; i++) {
        double number = 0;
        ok = sk_parse_number(sk_yaml_at(sweep, i)->text, &number);
        g_ptr_array_add(levels, sk_tree_keep(tree, g_strdup_printf("%.15g", number + 0.0)));
    }
    if (!ok)
        return sk_bad_input(error,
                            "%s: a sweep of %s is like {sweep: [0.1, 0.2]} or {sweep: {from: 0, to: 1, steps: 5}}, "
                            "with up to %d numbers",
                            value->place, value->key, MOST_LEVELS);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < levels->len; i++)
        if (!g_hash_table_add(seen, levels->pdata[i]))
            return sk_bad_input(error, "%s: the sweep of %s has %s twice. Remove one", value->place, value->key,
                                (char *)levels->pdata[i]);
    return true;
}

/* A copy with `level` in the place of `swept`. All that does not lead to that is shared. */
static sk_yaml *copy_with(sk_tree *tree, const sk_yaml *node, const sk_yaml *swept, const char *level, int depth)
{
    sk_yaml *copy = sk_yaml_new(tree, node == swept ? SK_YAML_SCALAR : node->kind, node->file, node->place);
    copy->key = node->key;
    copy->text = node == swept ? level : node->text;
    for (guint i = 0; node != swept && i < node->children->len; i++) {
        sk_yaml *child = sk_yaml_at(node, i);
        g_ptr_array_add(copy->children, find_sweep(child, depth + 1) == swept
                                            ? copy_with(tree, child, swept, level, depth + 1)
                                            : child);
    }
    return copy;
}

/* Several sweeps in one condition are crossed. */
static bool expand(sk_tree *tree, sk_yaml *condition, int crossed, GPtrArray *made, sk_error *error)
{
    const sk_yaml *swept = find_sweep(condition, 0);
    if (!swept) {
        g_ptr_array_add(made, condition);
        return strlen(condition->key) <= SK_MAX_KEY_BYTES ||
               sk_bad_input(error, "%s: with its sweeps, the condition's name has over %d bytes. Shorten it",
                            condition->place, SK_MAX_KEY_BYTES);
    }
    if (crossed == MOST_CROSSED)
        return sk_bad_input(error, "%s: a condition may cross %d sweeps. Use fewer", swept->place, MOST_CROSSED);
    g_autoptr(GPtrArray) levels = g_ptr_array_new();
    bool ok = read_levels(tree, swept, levels, error);
    for (guint i = 0; ok && i < levels->len; i++) {
        if (made->len >= SK_MOST_CONDITIONS)
            return sk_bad_input(error, "%s: sweeps make over %d conditions. Use fewer values", swept->place,
                                SK_MOST_CONDITIONS);
        sk_yaml *one = copy_with(tree, condition, swept, levels->pdata[i], 0);
        one->key =
            sk_tree_keep(tree, g_strdup_printf("%s %s=%s", condition->key, swept->key, (char *)levels->pdata[i]));
        ok = expand(tree, one, crossed + 1, made, error);
    }
    return ok;
}

bool sk_expand_sweeps(sk_tree *tree, const sk_yaml *root, sk_error *error)
{
    const sk_yaml *conditions = sk_yaml_child(root, "conditions"), *draws = sk_yaml_child(root, "draws");
    g_autoptr(GPtrArray) made = g_ptr_array_new();
    if (!conditions || conditions->kind != SK_YAML_MAP)
        return true;
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; draws && draws->kind == SK_YAML_MAP && i < draws->children->len; i++)
        g_hash_table_insert(counts, (char *)sk_yaml_at(draws, i)->key, sk_yaml_at(draws, i));
    for (guint i = 0; i < conditions->children->len; i++) {
        sk_yaml *condition = sk_yaml_at(conditions, i), *count = g_hash_table_lookup(counts, condition->key);
        const guint first = made->len;
        if (!expand(tree, condition, 0, made, error))
            return false;
        if (!draws || !count || (made->pdata[first] == condition && condition->kind != SK_YAML_REMOVED))
            continue;
        for (guint level = first; condition->kind != SK_YAML_REMOVED && level < made->len; level++) {
            sk_yaml *copy = sk_yaml_new(tree, count->kind, count->file, count->place);
            copy->key = ((sk_yaml *)made->pdata[level])->key;
            copy->text = count->text;
            g_ptr_array_add(draws->children, copy);
        }
        count->kind = SK_YAML_REMOVED;
    }
    g_ptr_array_set_size(conditions->children, 0);
    g_ptr_array_extend(conditions->children, made, NULL, NULL);
    return true;
}
