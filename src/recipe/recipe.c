#include "recipe/recipe.h"

#include "base/text.h"
#include "recipe/sweeps.h"
#include "recipe/values.h"

enum { MOST_DRAWS = 1000000, MOST_SOURCES = 1000 };

static sk_param *with_shared_params(const sk_param *own)
{
    GArray *all = g_array_new(TRUE, FALSE, sizeof(sk_param));
    for (const sk_param *param = own; param->name; param++)
        g_array_append_vals(all, param, 1);
    for (const sk_param *param = sk_shared_source_params; param->name; param++)
        g_array_append_vals(all, param, 1);
    return (sk_param *)g_array_free(all, FALSE);
}

static bool read_source(sk_tree *tree, const sk_yaml *node, sk_source *source, sk_error *error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    if (node->kind == SK_YAML_SCALAR) {
        sk_yaml *map = sk_yaml_new(tree, SK_YAML_MAP, node->file, node->place);
        sk_yaml *folder = sk_yaml_new(tree, SK_YAML_SCALAR, node->file, node->place);
        folder->key = sk_source_cutouts.params->name;
        folder->text = node->text;
        g_ptr_array_add(map->children, folder);
        node = map;
    }
    if (node->kind != SK_YAML_MAP || !node->children->len)
        return sk_bad_input(error, "%s: each source in objects.from must be like {cutouts: FOLDER}", node->place);
    for (const sk_source_kind *const *kind = sk_source_kinds; *kind; kind++) {
        g_ptr_array_add(known, (char *)(*kind)->params->name);
        if (!sk_yaml_child(node, (*kind)->params->name))
            continue;
        *source = (sk_source){*kind, sk_tree_keep(tree, with_shared_params((*kind)->params))};
        return sk_read_values(tree, node, node, "objects.from", source->params, source, error);
    }
    sk_unknown_name(sk_yaml_at(node, 0), sk_yaml_at(node, 0)->key, "kind of source", "objects.from", known, error);
    return false;
}

static bool read_sources(sk_recipe *recipe, const sk_yaml *from, sk_error *error)
{
    sk_object_settings *objects = &recipe->objects;
    bool several = from->kind == SK_YAML_LIST && from->children->len;
    objects->source_count = several ? from->children->len : 1;
    if (objects->source_count > MOST_SOURCES)
        return sk_bad_input(error, "%s: objects.from has %zu sources, and the limit is %d", from->place,
                            objects->source_count, MOST_SOURCES);
    objects->sources = sk_tree_keep(recipe->tree, g_new0(sk_source, objects->source_count));
    for (size_t i = 0; i < objects->source_count; i++)
        if (!read_source(recipe->tree, several ? sk_yaml_at(from, i) : from, &objects->sources[i], error))
            return false;
    return true;
}

static bool draws_scenes(const sk_step *step)
{
    return step->op->scene_level || (step->op->shelf && !step->op->shelf(step->settings).folder);
}

static bool read_step(sk_recipe *recipe, const sk_yaml *item, const char *title, sk_step *step, sk_error *error)
{
    bool named_only = item->kind == SK_YAML_SCALAR;
    if (!named_only && (item->kind != SK_YAML_MAP || item->children->len != 1))
        return sk_bad_input(error, "%s: each item of %s must be one operation, such as {blobs: {hidden: 0.4}}",
                            item->place, title);
    const sk_yaml *values = named_only ? NULL : sk_yaml_at(item, 0);
    const char *name = named_only ? item->text : values->key;
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const sk_op *const *op = sk_ops; *op; op++)
        g_ptr_array_add(known, (char *)(*op)->name);
    int found = sk_find_name((const char *const *)known->pdata, known->len, name);
    if (found < 0) {
        sk_unknown_name(item, name, "operation", title, known, error);
        return false;
    }
    const sk_op *op = sk_ops[found];
    g_autofree char *step_title = g_strconcat(title, ".", name, NULL);
    *step = (sk_step){op, sk_tree_keep(recipe->tree, g_malloc0(MAX(op->settings_size, 1)))};
    if (!sk_read_values(recipe->tree, values, item, step_title, op->params, step->settings, error))
        return false;
    if (draws_scenes(step) && !recipe->scenes.from.actual)
        return sk_bad_input(error, "%s: %s needs scenes. Add scenes: {from: FOLDER}", item->place, step_title);
    for (size_t i = 0; op->role == SK_REPLACES && i < recipe->objects.source_count; i++)
        if (recipe->objects.sources[i].kind == &sk_source_cutouts)
            return sk_bad_input(error,
                                "%s: %s needs photographs, which cut-outs lack. Remove it, or change objects.from",
                                item->place, step_title);

    return !op->check ||
           op->check(step->settings, &recipe->canvas,
                     recipe->output.size_px ? recipe->output.size_px : recipe->canvas.size_px, error) ||
           sk_fail_within(error, "%s: %s", item->place, step_title);
}

static bool read_condition(sk_recipe *recipe, const sk_yaml *node, sk_condition *condition, sk_error *error)
{
    g_autofree char *title = g_strconcat("conditions.", node->key, NULL);
    if (node->kind == SK_YAML_NULL)
        return sk_bad_input(error,
                            "%s: %s is null, but there is no such condition to remove. For no operation write []",
                            node->place, title);
    if (node->kind != SK_YAML_LIST)
        return sk_bad_input(error, "%s: %s must be a list, such as [{blobs: {hidden: 0.4}}], or [] for no operation",
                            node->place, title);
    if (node->children->len > SK_MOST_STEPS)
        return sk_bad_input(error, "%s: %s has %u operations, and the limit is %d", node->place, title,
                            node->children->len, SK_MOST_STEPS);
    *condition =
        (sk_condition){node->key, node->place, sk_tree_keep(recipe->tree, g_new0(sk_step, node->children->len + 1)),
                       node->children->len, 1};
    for (size_t i = 0; i < condition->step_count; i++) {
        if (!read_step(recipe, sk_yaml_at(node, i), title, &condition->steps[i], error))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (!sk_check_order(condition->steps[earlier].op, condition->steps[i].op, error))
                return sk_fail_within(error, "%s: %s", sk_yaml_at(node, i)->place, title);
    }
    return true;
}

static bool read_conditions(sk_recipe *recipe, const sk_yaml *map, sk_error *error)
{
    recipe->conditions = sk_tree_keep(recipe->tree, g_new0(sk_condition, map->children->len));
    for (guint i = 0; map->kind == SK_YAML_MAP && i < map->children->len; i++) {
        const sk_yaml *node = sk_yaml_at(map, i);
        if (node->kind == SK_YAML_REMOVED)
            continue;
        if (recipe->condition_count == SK_MOST_CONDITIONS)
            return sk_bad_input(error, "%s: a recipe may have %d conditions. Divide this one", node->place,
                                SK_MOST_CONDITIONS);
        if (!read_condition(recipe, node, &recipe->conditions[recipe->condition_count++], error))
            return false;
    }
    recipe->condition_names = sk_tree_keep(recipe->tree, g_new(const char *, recipe->condition_count));
    g_autoptr(GHashTable) folded = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < recipe->condition_count; i++) {
        const char *name = recipe->condition_names[i] = recipe->conditions[i].name;
        if (!g_hash_table_add(folded, sk_fold_name(name)))
            return sk_bad_input(error, "%s: '%s' differs from another condition only in case or form. Rename one",
                                recipe->conditions[i].place, name);
    }
    return recipe->condition_count ||
           sk_bad_input(error, "%s: conditions must be a map with at least one, such as {control: []}", map->place);
}

static bool read_draws(sk_recipe *recipe, sk_error *error)
{
    const sk_texts *draws = &recipe->draws;
    const char *const *names = recipe->condition_names;
    if (draws->count && recipe->fine_tuning.images_per_category)
        return sk_bad_input(error, "%s has no effect on a fine-tuning set. Use fine_tuning.shares, and draws: null",
                            draws->place);
    g_autoptr(GHashTable) index = sk_index_names(names, recipe->condition_count);
    for (size_t i = 0; i < draws->count; i++) {
        const ptrdiff_t found = sk_look_up(index, draws->items[i]);
        guint64 count = 0;
        if (found < 0)
            return sk_bad_input(error, "%s names '%s', which is no condition. Did you mean '%s'?", draws->place,
                                draws->items[i], sk_nearest_name(names, recipe->condition_count, draws->items[i]));
        if (!g_ascii_string_to_unsigned(draws->values[i], 10, 1, MOST_DRAWS, &count, NULL))
            return sk_bad_input(error, "%s of '%s' must be a whole number from 1 to %d, not '%s'", draws->place,
                                draws->items[i], MOST_DRAWS, draws->values[i]);
        recipe->conditions[found].draws = (int)count;
    }
    return true;
}

static bool read_match(sk_recipe *recipe, const sk_yaml *section, sk_error *error)
{
    if (!section)
        return true;
    if (section->children->len && !sk_yaml_child(section, "equal"))
        return sk_bad_input(error, "%s: match needs equal, such as {equal: histogram}", section->place);
    return sk_match_settings_finish(&recipe->match, error) || sk_fail_within(error, "%s: match", section->place);
}

static bool check_masks(const sk_recipe *recipe, const sk_yaml *section, sk_error *error)
{
    const sk_mask_settings *masks = &recipe->masks;
    if (!section || !section->children->len)
        return true;
    if (masks->from == SK_MASKS_FROM_STIMULI)
        return !masks->count ||
               sk_bad_input(error, "%s: masks from stimuli are one for each, so they take no count. Give count: null",
                            section->place);
    if (masks->from == SK_MASKS_FROM_PINK_NOISE)
        return masks->count ||
               sk_bad_input(error, "%s: masks of pink noise need a count, such as count: 80", section->place);
    if (!sk_yaml_child(section, "count"))
        return sk_bad_input(error, "%s: masks need a count, such as count: 80", section->place);
    return !masks->count || recipe->scenes.from.actual ||
           sk_bad_input(error, "%s: masks need scenes. Add scenes: {from: FOLDER}, or give them from: pink_noise",
                        section->place);
}

static bool check_whole(const sk_recipe *recipe, const sk_yaml *root, sk_error *error)
{
    const sk_yaml *objects = sk_yaml_child(root, "objects"), *size = sk_yaml_child(objects, "size");
    const sk_yaml *extends = sk_yaml_child(root, "extends");
    if (extends)
        return sk_bad_input(error, "%s: extends can be given only in a recipe's file", extends->place);
    if (recipe->objects.size_px > recipe->canvas.size_px)
        return sk_bad_input(error, "%s: objects.size is %d, which does not fit a canvas of %d. Give a smaller one",
                            (size ? size : objects)->place, recipe->objects.size_px, recipe->canvas.size_px);
    if (recipe->objects.equalise_to.actual && recipe->objects.equalise == SK_EQUALISE_NONE)
        return sk_bad_input(error, "%s has no effect with equalise: none. Remove one of them",
                            recipe->objects.equalise_to.place);
    return check_masks(recipe, sk_yaml_child(root, "masks"), error);
}

static bool check_not_a_study(const sk_yaml *root, sk_error *error)
{
    return !sk_yaml_child(root, "sets") ||
           sk_bad_input(error, "%s is a study, not a recipe. Use `stimkiln run`, or name one of its sets' recipes",
                        root->place);
}

sk_recipe *sk_recipe_read(sk_tree *tree, const sk_yaml *root, const char *name, sk_error *error)
{
    g_autoptr(sk_recipe) recipe = g_new0(sk_recipe, 1);
    recipe->tree = tree;
    if (!root || !sk_expand_sweeps(tree, root, error) || !check_not_a_study(root, error) ||
        !sk_read_values(recipe->tree, root, root, "", sk_recipe_params, recipe, error) ||
        !read_sources(recipe, sk_yaml_child(sk_yaml_child(root, "objects"), "from"), error) ||
        !read_conditions(recipe, sk_yaml_child(root, "conditions"), error) || !check_whole(recipe, root, error) ||
        !read_draws(recipe, error) || !read_match(recipe, sk_yaml_child(root, "match"), error) ||
        !sk_read_fine_tuning(recipe, sk_yaml_child(root, "fine_tuning"), error))
        return NULL;
    recipe->uses_scenes = recipe->masks.count && recipe->masks.from == SK_MASKS_FROM_SCENES;
    for (const sk_condition *condition = recipe->conditions; condition < recipe->conditions + recipe->condition_count;
         condition++)
        for (const sk_step *step = condition->steps; step < condition->steps + condition->step_count; step++) {
            recipe->uses_scenes |= draws_scenes(step);
            if (step->op->scene_level)
                recipe->scene_levels |= 1U << step->op->scene_level(step->settings);
        }
    const sk_yaml *experiment = sk_yaml_child(root, "experiment");
    if (experiment && !sk_yaml_is_null(experiment) &&
        !(recipe->experiment = sk_experiment_read(tree, experiment, root, error)))
        return NULL;
    if (!recipe->name)
        recipe->name = sk_tree_keep(recipe->tree, g_strdup(name));
    if (!recipe->output.size_px)
        recipe->output.size_px = recipe->canvas.size_px;
    return g_steal_pointer(&recipe);
}

sk_recipe *sk_recipe_load(const char *path, const char *const *overrides, size_t override_count, sk_error *error)
{
    g_autofree char *file_name = g_path_get_basename(path), *name = sk_path_stem(file_name);
    sk_tree *tree = sk_tree_new();
    return sk_recipe_read(tree, sk_tree_load(tree, path, overrides, override_count, error), name, error);
}

void sk_recipe_free(sk_recipe *recipe)
{
    if (!recipe)
        return;
    sk_tree_free(recipe->tree);
    g_free(recipe);
}

size_t sk_stimuli_per_object(const sk_recipe *recipe)
{
    size_t count = 0;
    for (size_t i = 0; i < recipe->condition_count; i++)
        count += (size_t)recipe->conditions[i].draws;
    return count;
}

static void write_condition(sk_json_writer *json, const sk_condition *condition)
{
    sk_json_open_array(json, condition->name);
    for (const sk_step *step = condition->steps; step < condition->steps + condition->step_count; step++) {
        sk_json_open_object(json, NULL);
        sk_write_values(json, step->op->name, step->op->params, step->settings, NULL, NULL);
        sk_json_close_object(json);
    }
    sk_json_close_array(json);
}

static void write_custom(sk_json_writer *json, const char *key, const void *context)
{
    const sk_recipe *recipe = context;
    if (g_str_equal(key, "from")) {
        sk_json_open_array(json, key);
        for (size_t i = 0; i < recipe->objects.source_count; i++) {
            const sk_source *source = &recipe->objects.sources[i];
            sk_write_values(json, NULL, source->params, source, NULL, NULL);
        }
        sk_json_close_array(json);
    } else if (g_str_equal(key, "conditions")) {
        sk_json_open_object(json, key);
        for (size_t i = 0; i < recipe->condition_count; i++)
            write_condition(json, &recipe->conditions[i]);
        sk_json_close_object(json);
    } else if (g_str_equal(key, "experiment") && recipe->experiment) {
        sk_experiment_write(recipe->experiment, json, key);
    }
}

void sk_recipe_write(const sk_recipe *recipe, sk_json_writer *json, const char *key)
{
    sk_write_values(json, key, sk_recipe_params, recipe, write_custom, recipe);
}
