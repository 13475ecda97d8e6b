/* A recipe is laid over the one that it extends, and overrides are laid over both. */
#include <string.h>

#include "base/files.h"
#include "base/marker.h"
#include "base/text.h"
#include "recipe/values.h"

enum { MAX_RECIPE_BYTES = 16000000, MAX_EXTENDS = 16 };

/* Maps merge; anything else replaces. `under` may be NULL. */
static sk_yaml *merge(sk_yaml *under, sk_yaml *over)
{
    if (over->kind == SK_YAML_NULL && under && under->kind != SK_YAML_NULL)
        over->kind = SK_YAML_REMOVED;
    if (!under || under->kind != SK_YAML_MAP || over->kind != SK_YAML_MAP)
        return over;
    g_autoptr(GHashTable) positions = sk_index_names(NULL, 0);
    for (guint i = 0; i < under->children->len; i++)
        sk_index_name(positions, sk_yaml_at(under, i)->key, i);
    for (guint i = 0; i < over->children->len; i++) {
        sk_yaml *child = sk_yaml_at(over, i);
        ptrdiff_t position = sk_look_up(positions, child->key);
        if (position < 0)
            g_ptr_array_add(under->children, child);
        else
            under->children->pdata[position] = merge(sk_yaml_at(under, (size_t)position), child);
    }
    return under;
}

static bool load_file(sk_tree *tree, const char *path, int depth, sk_yaml **root, sk_error *error);

static bool check_format(const sk_yaml *map, sk_error *error)
{
    const sk_yaml *node = sk_yaml_child(map, "format_version");
    guint64 format = 1;
    if (node && !g_ascii_string_to_unsigned(node->text, 10, 1, G_MAXUINT64, &format, NULL))
        return sk_bad_input(error, "%s: format_version must be a whole number, such as 1", node->place);
    return !node || sk_check_format(format, node->place, error);
}

static bool extend(sk_tree *tree, sk_yaml **map, int depth, sk_error *error)
{
    sk_yaml *extends = sk_yaml_child(*map, "extends"), *base = NULL;
    if (!check_format(*map, error))
        return false;
    if (!extends)
        return true;
    if (extends->kind != SK_YAML_SCALAR)
        return sk_bad_input(error, "%s: extends takes the path of one recipe", extends->place);
    if (depth == MAX_EXTENDS)
        return sk_bad_input(error, "recipes extend each other in a circle, or over %d deep", MAX_EXTENDS);
    if (!load_file(tree, sk_yaml_path(tree, extends), depth + 1, &base, error))
        return depth ? false : sk_fail_within(error, "%s: extends", extends->place);
    g_ptr_array_remove((*map)->children, extends);
    *map = merge(base, *map);
    return true;
}

static bool load_file(sk_tree *tree, const char *path, int depth, sk_yaml **root, sk_error *error)
{
    const char *file = sk_tree_keep(tree, g_strdup(path));
    g_autofree char *yaml = sk_file_read_text(path, MAX_RECIPE_BYTES, error);
    if (!yaml || !(*root = sk_tree_parse(tree, yaml, file, file, error)))
        return false;
    if ((*root)->kind != SK_YAML_MAP)
        return sk_bad_input(
            error,
            "%s is not a recipe, which has the keys objects and conditions, or a study, which has sets and models",
            path);
    if (!extend(tree, root, depth, error))
        return false;
    (*root)->place = file;
    return true;
}

bool sk_tree_extend(sk_tree *tree, sk_yaml **map, sk_error *error)
{
    return extend(tree, map, 0, error);
}

/* Lays `value` over whatever the keys lead to, making maps on the way. */
static bool set_value(sk_tree *tree, sk_yaml **slot, char **keys, sk_yaml *value, sk_error *error)
{
    sk_yaml *node = *slot;
    if (!*keys) {
        value->key = node->key;
        *slot = merge(node, value);
        return true;
    }
    guint index = 0;
    if (node->kind == SK_YAML_LIST) {
        guint64 number = 0;
        if (!node->children->len || !g_ascii_string_to_unsigned(*keys, 10, 0, node->children->len - 1, &number, NULL))
            return sk_bad_input(error, "%s: '%s' is no position in a list of %u. Positions count from 0", value->place,
                                *keys, node->children->len);
        index = (guint)number;
    } else {
        node->replaced = node->kind == SK_YAML_SCALAR ? node->text : node->replaced;
        node->text = "";
        node->kind = SK_YAML_MAP;
        if (!g_ptr_array_find(node->children, sk_yaml_child(node, *keys), &index)) {
            sk_yaml *child = sk_yaml_new(tree, SK_YAML_NULL, NULL, value->place);
            child->key = sk_tree_keep(tree, g_strdup(*keys));
            index = node->children->len;
            g_ptr_array_add(node->children, child);
        }
    }
    return set_value(tree, (sk_yaml **)&node->children->pdata[index], keys + 1, value, error);
}

bool sk_tree_override(sk_tree *tree, sk_yaml **root, const char *override, sk_error *error)
{
    const char *equals = strchr(override, '=');
    if (!sk_yaml_is_text(override, strlen(override)))
        return sk_bad_input(error, "--set takes UTF-8 text without control characters");
    if (!equals || equals == override + strspn(override, ".[]") || equals - override > SK_MAX_KEY_BYTES)
        return sk_bad_input(error, "--set takes KEY=VALUE, such as canvas.size=512, not '%s'", override);
    g_autofree char *path = g_strndup(override, (gsize)(equals - override));
    const char *place = sk_tree_keep(tree, g_strconcat("--set ", path, NULL)), *text = equals + 1;
    sk_yaml *value = NULL;
    if (strchr("[{\"'", *text) || g_str_equal(text, "null")) {
        value = sk_tree_parse(tree, text, NULL, place, error);
    } else { /* taken as it is, since a path may hold what YAML reads as a comment or a key */
        value = sk_yaml_new(tree, SK_YAML_SCALAR, NULL, place);
        value->text = sk_tree_keep(tree, g_strdup(text));
    }
    g_auto(GStrv) pieces = g_strsplit_set(path, ".[]", 64);
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (char **piece = pieces; *piece; piece++)
        if (**piece)
            g_ptr_array_add(keys, *piece);
    g_ptr_array_add(keys, NULL);
    return value && set_value(tree, root, (char **)keys->pdata, value, error);
}

sk_yaml *sk_tree_load(sk_tree *tree, const char *path, const char *const *overrides, size_t override_count,
                      sk_error *error)
{
    sk_yaml *root = NULL;
    bool ok = load_file(tree, path, 0, &root, error);
    for (size_t i = 0; ok && i < override_count; i++)
        ok = sk_tree_override(tree, &root, overrides[i], error);
    return ok ? root : NULL;
}
