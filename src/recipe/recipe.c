#include "recipe/recipe.h"

#include "base/text.h"
#include "recipe/values.h"

static sk_param *with_shared_params(const sk_param *own)
{
    GArray *all = g_array_new(TRUE, FALSE, sizeof(sk_param));
    for (const sk_param *param = own; param->name; param++)
        g_array_append_vals(all, param, 1);
    for (const sk_param *param = sk_shared_source_params; param->name; param++)
        g_array_append_vals(all, param, 1);
    return (sk_param *)g_array_free(all, FALSE);
}

static bool read_source(sk_tree *tree, const sk_node *node, sk_source *source, sk_error *error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    if (node->kind == SK_NODE_SCALAR) {
        sk_node *map = sk_node_new(tree, SK_NODE_MAP, node->file, node->place);
        sk_node *folder = sk_node_new(tree, SK_NODE_SCALAR, node->file, node->place);
        folder->key = sk_source_cutouts.params->name;
        folder->text = node->text;
        g_ptr_array_add(map->children, folder);
        node = map;
    }
    if (node->kind != SK_NODE_MAP || !node->children->len)
        return sk_bad_input(error, "%s: each source in objects.from must be like {cutouts: FOLDER}", node->place);
    for (const sk_source_kind *const *kind = sk_source_kinds; *kind; kind++) {
        g_ptr_array_add(known, (char *)(*kind)->params->name);
        if (!sk_node_child(node, (*kind)->params->name))
            continue;
        *source = (sk_source){*kind, sk_tree_keep(tree, with_shared_params((*kind)->params))};
        return sk_read_values(tree, node, node, "objects.from", source->params, source, error);
    }
    sk_unknown_name(sk_node_at(node, 0), sk_node_at(node, 0)->key, "kind of source", "objects.from", known, error);
    return false;
}

static bool read_sources(sk_recipe *recipe, const sk_node *from, sk_error *error)
{
    sk_object_settings *objects = &recipe->objects;
    bool several = from->kind == SK_NODE_LIST && from->children->len;
    objects->source_count = several ? from->children->len : 1;
    objects->sources = sk_tree_keep(recipe->tree, g_new0(sk_source, objects->source_count));
    for (size_t i = 0; i < objects->source_count; i++)
        if (!read_source(recipe->tree, several ? sk_node_at(from, i) : from, &objects->sources[i], error))
            return false;
    return true;
}

static bool read_step(sk_recipe *recipe, const sk_node *item, const char *title, sk_step *step, sk_error *error)
{
    bool named_only = item->kind == SK_NODE_SCALAR;
    if (!named_only && (item->kind != SK_NODE_MAP || item->children->len != 1))
        return sk_bad_input(error, "%s: each item of %s must be one operation, such as {blobs: {hidden: 0.4}}",
                            item->place, title);
    const sk_node *values = named_only ? NULL : sk_node_at(item, 0);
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
    *step = (sk_step){op, sk_tree_keep(recipe->tree, g_malloc0(op->settings_size))};
    if (!sk_read_values(recipe->tree, values, item, step_title, op->params, step->settings, error))
        return false;
    if (op->scene_level && !recipe->scenes.from.actual)
        return sk_bad_input(error, "%s: %s needs scenes. Add scenes: {from: FOLDER}", item->place, step_title);

    return !op->check ||
           op->check(step->settings, &recipe->canvas,
                     recipe->output.size_px ? recipe->output.size_px : recipe->canvas.size_px, error) ||
           sk_fail_within(error, "%s: %s", item->place, step_title);
}

static bool read_condition(sk_recipe *recipe, const sk_node *node, sk_condition *condition, sk_error *error)
{
    g_autofree char *title = g_strconcat("conditions.", node->key, NULL);
    if (node->kind == SK_NODE_NULL)
        return sk_bad_input(error,
                            "%s: %s is null, but there is no such condition to remove. For no operation write []",
                            node->place, title);
    if (node->kind != SK_NODE_LIST)
        return sk_bad_input(error, "%s: %s must be a list, such as [{blobs: {hidden: 0.4}}], or [] for no operation",
                            node->place, title);
    *condition =
        (sk_condition){node->key, node->place, sk_tree_keep(recipe->tree, g_new0(sk_step, node->children->len + 1)),
                       node->children->len};
    const sk_op *spoiler = NULL; /* of the plain background */
    for (size_t i = 0; i < condition->step_count; i++) {
        if (!read_step(recipe, sk_node_at(node, i), title, &condition->steps[i], error))
            return false;
        const sk_op *op = condition->steps[i].op;
        if (spoiler && op->needs_plain_background)
            return sk_bad_input(error, "%s: in %s, %s needs a plain background and cannot follow %s. Put it first",
                                sk_node_at(node, i)->place, title, op->name, spoiler->name);
        spoiler = op->keeps_plain_background ? spoiler : op;
    }
    return true;
}

static bool read_conditions(sk_recipe *recipe, const sk_node *map, sk_error *error)
{
    recipe->conditions = sk_tree_keep(recipe->tree, g_new0(sk_condition, map->children->len));
    for (guint i = 0; map->kind == SK_NODE_MAP && i < map->children->len; i++)
        if (sk_node_at(map, i)->kind != SK_NODE_REMOVED &&
            !read_condition(recipe, sk_node_at(map, i), &recipe->conditions[recipe->condition_count++], error))
            return false;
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

static bool check_whole(const sk_recipe *recipe, const sk_node *root, sk_error *error)
{
    const sk_node *objects = sk_node_child(root, "objects"), *size = sk_node_child(objects, "size");
    const sk_node *extends = sk_node_child(root, "extends");
    if (extends)
        return sk_bad_input(error, "%s: extends can be given only in a recipe's file", extends->place);
    if (recipe->objects.size_px > recipe->canvas.size_px)
        return sk_bad_input(error, "%s: objects.size is %d, which does not fit a canvas of %d. Give a smaller one",
                            (size ? size : objects)->place, recipe->objects.size_px, recipe->canvas.size_px);
    if (recipe->masks.count && !recipe->scenes.from.actual)
        return sk_bad_input(error, "%s: masks need scenes. Add scenes: {from: FOLDER}",
                            sk_node_child(root, "masks")->place);
    if (recipe->objects.equalise_to.actual && recipe->objects.equalise == SK_EQUALISE_NONE)
        return sk_bad_input(error, "%s has no effect with equalise: none. Remove one of them",
                            recipe->objects.equalise_to.place);
    return true;
}

sk_recipe *sk_recipe_read(sk_tree *tree, const sk_node *root, const char *name, sk_error *error)
{
    g_autoptr(sk_recipe) recipe = g_new0(sk_recipe, 1);
    recipe->tree = tree;
    if (!root || !sk_read_values(recipe->tree, root, root, "", sk_recipe_params, recipe, error) ||
        !read_sources(recipe, sk_node_child(sk_node_child(root, "objects"), "from"), error) ||
        !read_conditions(recipe, sk_node_child(root, "conditions"), error) || !check_whole(recipe, root, error) ||
        !sk_read_fine_tuning(recipe, sk_node_child(root, "fine_tuning"), error))
        return NULL;
    for (const sk_condition *condition = recipe->conditions; condition < recipe->conditions + recipe->condition_count;
         condition++)
        for (size_t i = 0; i < condition->step_count; i++)
            if (condition->steps[i].op->scene_level)
                recipe->scene_levels |= 1U << condition->steps[i].op->scene_level(condition->steps[i].settings);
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
    sk_tree_free(recipe->tree);
    g_free(recipe);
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
    }
}

void sk_recipe_write(const sk_recipe *recipe, sk_json_writer *json, const char *key)
{
    sk_write_values(json, key, sk_recipe_params, recipe, write_custom, recipe);
}
