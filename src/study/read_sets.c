/* A study's sets: recipes to build, images to pack, and sets that are already there. */
#include "base/text.h"
#include "study/reading.h"

enum { MOST_SETS = 1000, MOST_CONDITIONS_IN_ALL = 100000 };

typedef struct {
    sk_path pack, root, built;
    const char *control;
} set_keys;

static const sk_param pack_params[] = {
    {"pack", SK_PATH, offsetof(set_keys, pack), "A folder or table of finished images."},
    {"root", SK_PATH, offsetof(set_keys, root), .preset = "none", .word = "none"},
    {"control", SK_TEXT, offsetof(set_keys, control), .preset = "none", .word = "none"},
    {0},
};

static const sk_param built_params[] = {{"built", SK_PATH, offsetof(set_keys, built), "The folder of a set."}, {0}};

sk_product *sk_find_set(const sk_study *study, const sk_yaml *node, const char *name, sk_error *error)
{
    sk_product *set = g_hash_table_lookup(study->sets, name);
    if (set)
        return set;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    g_autoptr(GList) names = g_hash_table_get_keys(study->sets);
    for (const GList *link = names; link; link = link->next)
        g_ptr_array_add(known, link->data);
    g_ptr_array_sort(known, sk_compare_strings);
    sk_unknown_name(node, name, "set", "", known, error);
    return NULL;
}

static sk_product *add_set(sk_study *study, const sk_yaml *root, const char *name, sk_error *error)
{
    g_autofree char *id = sk_make_id(name);
    sk_job *job = sk_study_add_job(study, SK_JOB_SET, name, 1);
    return sk_read_slurm(study, root, NULL, job, error)
               ? sk_study_add_made(study, SK_MADE_SET, sk_study_text(study, "sets/%s", id), job, 0)
               : NULL;
}

static sk_product *read_packed(sk_study *study, const sk_yaml *root, const sk_yaml *node, const char *title,
                               sk_error *error)
{
    set_keys keys = {0};
    if (!sk_read_values(study->tree, node, node, title, pack_params, &keys, error))
        return NULL;
    sk_product *images = sk_find_given(study, SK_GIVEN_IMAGES, sk_given(node, "pack"), keys.pack.written, error);
    sk_product *set = images ? add_set(study, root, node->key, error) : NULL;
    if (!set)
        return NULL;
    set->job->part_count = 1;
    sk_product_add_path(study, set, "", images);
    images->root = keys.root.actual;
    if (images->root)
        g_ptr_array_add(set->command, (char *)sk_study_text(study, "--root=%s", images->root));
    if (keys.control)
        sk_product_add_word(set, sk_study_text(study, "--control=%s", keys.control));
    return set;
}

/* Where a recipe wants a built set, the name of one of the study's sets stands for its folder. The recipe keeps the
   name, so that the set's bytes do not depend on where the study is written. */
static bool link_set(const sk_study *study, const sk_yaml *root, sk_product *set, const sk_path *path,
                     const char **actual, sk_error *error)
{
    sk_product *other = path->actual ? g_hash_table_lookup(study->sets, path->written) : NULL;
    if (!other)
        return !path->actual || !sk_given(sk_given(root, "sets"), path->written) ||
               sk_bad_input(error, "%s: the set '%s' must stand above the one that uses it", path->place,
                            path->written);
    *actual = other->path;
    g_ptr_array_add(set->needs, other);
    return true;
}

static sk_product *read_recipe(sk_study *study, const sk_yaml *root, sk_yaml *node, sk_error *error)
{
    const char *name = node->key;
    const char *file = node->replaced ? node->replaced : node->text; /* --set may have added keys to a file alone */
    if (*file) {
        sk_yaml *extends = sk_yaml_new(study->tree, SK_YAML_SCALAR, node->file, node->place);
        extends->key = "extends";
        extends->text = file;
        g_ptr_array_add(node->children, extends);
        node->kind = SK_YAML_MAP;
        node->text = "";
    }
    sk_product *set = add_set(study, root, name, error);
    if (!set || !sk_tree_extend(study->tree, &node, error) ||
        !(set->recipe = sk_recipe_read(sk_tree_new(), node, name, error)))
        return NULL;
    g_autoptr(sk_json_writer) json = sk_json_writer_new(false);
    sk_recipe_write(set->recipe, json, NULL);
    g_string_append(set->settings, sk_json_written(json)->str);
    sk_path *target = &set->recipe->objects.equalise_to;
    const sk_texts *avoid = &set->recipe->objects.avoid;
    bool ok = link_set(study, root, set, target, &target->actual, error);
    for (size_t i = 0; ok && i < avoid->count; i++)
        ok = link_set(study, root, set, &(sk_path){avoid->items[i], avoid->values[i], avoid->place}, &avoid->values[i],
                      error);
    return ok ? set : NULL;
}

static sk_product *read_set(sk_study *study, const sk_yaml *root, sk_yaml *node, sk_error *error)
{
    const char *title = sk_study_text(study, "sets.%s", node->key);
    set_keys keys = {0};
    if (sk_given(node, "pack"))
        return read_packed(study, root, node, title, error);
    if (sk_given(node, "built"))
        return sk_read_values(study->tree, node, node, title, built_params, &keys, error)
                   ? sk_find_given(study, SK_GIVEN_SET, sk_given(node, "built"), keys.built.written, error)
                   : NULL;
    if (node->kind == SK_YAML_MAP || (node->kind == SK_YAML_SCALAR && *node->text &&
                                      !g_file_test(sk_yaml_path(study->tree, node), G_FILE_TEST_IS_DIR)))
        return read_recipe(study, root, node, error);
    sk_error_set(error, SK_BAD_INPUT, "%s: %s must be a recipe, a recipe's file, {pack: IMAGES} or {built: SET}",
                 node->place, title);
    return NULL;
}

bool sk_read_sets(sk_study *study, const sk_yaml *root, sk_error *error)
{
    const sk_yaml *map = sk_given(root, "sets");
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    size_t conditions = 0;
    for (guint i = 0; map->kind == SK_YAML_MAP && i < map->children->len; i++) {
        sk_yaml *node = sk_yaml_at(map, i);
        if (node->kind == SK_YAML_REMOVED)
            continue;
        sk_product *set =
            sk_claim_name(taken, node, node->key, "set", error) ? read_set(study, root, node, error) : NULL;
        if (!set)
            return false;
        g_hash_table_insert(study->sets, (char *)node->key, set);
        conditions += set->recipe ? set->recipe->condition_count : 0;
        if (g_hash_table_size(study->sets) > MOST_SETS || conditions > MOST_CONDITIONS_IN_ALL)
            return sk_bad_input(error, "%s: a study may have %d sets, with %d conditions in all. Divide this one",
                                node->place, MOST_SETS, MOST_CONDITIONS_IN_ALL);
    }
    return g_hash_table_size(study->sets) ||
           sk_bad_input(error, "%s: sets must be a map with at least one, such as {test: RECIPE.yaml}", map->place);
}
