#include "eval/head.h"

#include <math.h>
#include <string.h>

#include "base/csv.h"
#include "base/text.h"

static size_t add_class(sk_pooling *pooling, const char *name)
{
    g_ptr_array_add(pooling->classes, g_strdup(name));
    g_ptr_array_add(pooling->members, g_array_new(FALSE, FALSE, sizeof(size_t)));
    return pooling->classes->len - 1;
}

static sk_pooling *pooling_new(const sk_head_outputs *outputs, const sk_set *set)
{
    sk_pooling *pooling = g_new0(sk_pooling, 1);
    pooling->outputs = outputs->count;
    pooling->classes = g_ptr_array_new_with_free_func(g_free);
    pooling->members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t c = 0; c < set->category_count; c++)
        add_class(pooling, set->categories[c]);
    return pooling;
}

void sk_pooling_free(sk_pooling *pooling)
{
    g_ptr_array_unref(pooling->classes);
    g_ptr_array_unref(pooling->members);
    g_free(pooling);
}

static void add_member(sk_pooling *pooling, size_t class, size_t output)
{
    g_array_append_vals(pooling->members->pdata[class], &output, 1);
}

static sk_pooling *seal(sk_pooling *pooling)
{
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (guint class = 0; class < pooling->classes->len; class ++) {
        const GArray *members = pooling->members->pdata[class];
        sk_hasher_add(hasher, pooling->classes->pdata[class], strlen(pooling->classes->pdata[class]) + 1);
        sk_hasher_add(hasher, members->data, members->len * sizeof(size_t));
    }
    pooling->hash = sk_hasher_result(hasher);
    return pooling;
}

const char *sk_head_lacks(const sk_head_outputs *outputs, const sk_set *set)
{
    g_autoptr(GHashTable) named = sk_index_names(outputs->names, outputs->names ? outputs->count : 0);
    for (size_t c = 0; c < set->category_count; c++)
        if (sk_look_up(named, set->categories[c]) < 0)
            return set->categories[c];
    return NULL;
}

static bool check_names(const sk_head_outputs *outputs, const sk_set *set, sk_error *error)
{
    if (!outputs->names)
        return sk_bad_input(error,
                            "the weights do not say what the head's %zu outputs stand for. Name them in order with "
                            "--classes, or pool them into categories with --readout map:FILE",
                            outputs->count);
    const char *lacking = sk_head_lacks(outputs, set);
    if (lacking)
        return sk_bad_input(error,
                            "the classes of %s lack the category '%s' of %s (their nearest is '%s'). Categories are "
                            "matched by name: --readout map:FILE can rename them",
                            outputs->named_by, lacking, set->path,
                            sk_nearest_name(outputs->names, outputs->count, lacking));
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < outputs->count; i++)
        if (!*outputs->names[i] || !g_hash_table_add(seen, (char *)outputs->names[i]))
            return sk_bad_input(error,
                                "class %zu of %s, '%s', is empty or named twice. --readout map:FILE can pool them", i,
                                outputs->named_by, outputs->names[i]);
    return true;
}

sk_pooling *sk_pooling_by_name(const sk_head_outputs *outputs, const sk_set *set, sk_error *error)
{
    if (!check_names(outputs, set, error))
        return NULL;
    sk_pooling *pooling = pooling_new(outputs, set);
    g_autoptr(GHashTable) categories = sk_index_names(set->categories, set->category_count);
    for (size_t output = 0; output < outputs->count; output++) {
        ptrdiff_t category = sk_look_up(categories, outputs->names[output]);
        add_member(pooling, category < 0 ? add_class(pooling, outputs->names[output]) : (size_t)category, output);
    }
    return seal(pooling);
}

/* Gives each output the class of its category. One in another letter case or form would otherwise become a rival of
   itself. */
static void pool(sk_pooling *pooling, const char *const *categories, const sk_set *set)
{
    g_autoptr(GHashTable) exact = sk_index_names(set->categories, set->category_count);
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t c = set->category_count; c-- > 0;)
        sk_index_name(folded, sk_fold_name(set->categories[c]), c);
    for (size_t output = 0; output < pooling->outputs; output++) {
        const char *category = categories[output] ? categories[output] : "";
        ptrdiff_t class = sk_look_up(exact, category);
        if (!*category || (class < 0 && g_str_equal(category, "NA"))) /* R's empty cell */
            continue;
        g_autofree char *key = sk_fold_name(category);
        class = class < 0 ? sk_look_up(folded, key) : class;
        if (class < 0) {
            class = (ptrdiff_t)add_class(pooling, category);
            sk_index_name(folded, g_steal_pointer(&key), (size_t) class);
        }
        add_member(pooling, (size_t) class, output);
    }
}

/* A name that several outputs have stands for one past the last. */
static GHashTable *index_outputs(const sk_head_outputs *outputs)
{
    GHashTable *index = sk_index_names(NULL, 0);
    for (size_t i = 0; outputs->names && i < outputs->count; i++)
        sk_index_name(index, outputs->names[i], sk_look_up(index, outputs->names[i]) < 0 ? i : outputs->count);
    return index;
}

static bool find_output(const sk_head_outputs *outputs, GHashTable *by_name, const char *cell, size_t *output,
                        sk_error *error)
{
    ptrdiff_t named = sk_look_up(by_name, cell);
    double number = 0;
    bool counted =
        sk_parse_number(cell, &number) && number >= 0 && number < (double)outputs->count && number == floor(number);
    if (named < 0 && !counted)
        return sk_bad_input(error, "the class '%s' is none of the head's outputs. Give its number, from 0 to %zu%s",
                            cell, outputs->count - 1, outputs->names ? ", or its name" : "");
    *output = named < 0 ? (size_t)number : (size_t)named;
    bool named_twice = *output == outputs->count;
    return !(named_twice || (counted && *output != (size_t)number)) ||
           sk_bad_input(error, "the class '%s' could be either of two outputs, going by the names of %s", cell,
                        outputs->named_by);
}

/* `categories` gets the cell of each output that has one. */
static bool read_map_row(const sk_table *table, size_t row, const sk_head_outputs *outputs, GHashTable *by_name,
                         const char **categories, sk_error *error)
{
    const char *class = sk_table_cell(table, row, sk_table_column(table, "class"));
    size_t output = 0;
    if (!find_output(outputs, by_name, class, &output, error))
        return false;
    if (categories[output])
        return sk_bad_input(error, "the class '%s' is listed twice. Give it one category", class);
    categories[output] = sk_table_cell(table, row, sk_table_column(table, "category"));
    return true;
}

static bool fill_from_map(sk_pooling *pooling, const sk_table *table, const sk_head_outputs *outputs, const sk_set *set,
                          sk_error *error)
{
    g_autofree const char **categories = g_new0(const char *, outputs->count);
    g_autoptr(GHashTable) by_name = index_outputs(outputs);
    for (size_t row = 0; row < table->rows; row++)
        if (!read_map_row(table, row, outputs, by_name, categories, error))
            return sk_fail_within(error, "%s:%u", table->path, sk_table_line(table, row));
    pool(pooling, categories, set);
    for (size_t c = 0; c < set->category_count; c++)
        if (!((GArray *)pooling->members->pdata[c])->len)
            return sk_bad_input(error, "%s gives no class to the category '%s' of %s. Add a row for it", table->path,
                                set->categories[c], set->path);
    return true;
}

sk_pooling *sk_pooling_from_map(const char *path, const sk_head_outputs *outputs, const sk_set *set, sk_error *error)
{
    g_autoptr(sk_table) table = sk_table_read(path, (const char *const[]){"class", "category", NULL}, error);
    g_autoptr(sk_pooling) pooling = pooling_new(outputs, set);
    return table && fill_from_map(pooling, table, outputs, set, error) ? seal(g_steal_pointer(&pooling)) : NULL;
}

void sk_pooling_score(const sk_pooling *pooling, const float *logits, float *scores)
{
    for (guint class = 0; class < pooling->members->len; class ++) {
        const GArray *members = pooling->members->pdata[class];
        double highest = -INFINITY, sum = 0;
        for (guint i = 0; i < members->len; i++)
            highest = fmax(highest, logits[g_array_index(members, size_t, i)]);
        for (guint i = 0; i < members->len; i++)
            sum += exp(logits[g_array_index(members, size_t, i)] - highest);
        scores[class] = (float)(highest + log(sum / members->len));
    }
}
