#include "recipe/values.h"

#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/text.h"

void sk_unknown_name(const sk_yaml *node, const char *name, const char *what, const char *title, const GPtrArray *known,
                     sk_error *error)
{
    g_autoptr(GString) all = g_string_new(NULL);
    for (guint i = 0; i < known->len; i++)
        g_string_append_printf(all, "%s%s", i ? ", " : "", (char *)known->pdata[i]);
    sk_error_set(error, SK_BAD_INPUT, "%s: unknown %s '%s'%s%s. Did you mean '%s'? Known here: %s", node->place, what,
                 name, *title ? " in " : "", title,
                 sk_nearest_name((const char *const *)known->pdata, known->len, name), all->str);
}

static bool read_number(const sk_yaml *node, const sk_param *param, double *value)
{
    return sk_parse_number(node->text, value) && *value >= param->least && *value <= param->most;
}

static bool read_integer(const sk_yaml *node, const sk_param *param, int *value)
{
    double number = 0;
    if (!read_number(node, param, &number) || number != floor(number))
        return false;
    *value = (int)number;
    return true;
}

static bool read_span(const sk_yaml *node, const sk_param *param, int span[2])
{
    bool pair = node->kind == SK_YAML_LIST && node->children->len == 2;
    return read_integer(pair ? sk_yaml_at(node, 0) : node, param, &span[0]) &&
           read_integer(pair ? sk_yaml_at(node, 1) : node, param, &span[1]) && span[0] <= span[1];
}

static bool read_interval(const sk_yaml *node, const sk_param *param, double ends[2])
{
    bool pair = node->kind == SK_YAML_LIST && node->children->len == 2;
    return read_number(pair ? sk_yaml_at(node, 0) : node, param, &ends[0]) &&
           read_number(pair ? sk_yaml_at(node, 1) : node, param, &ends[1]) && ends[0] <= ends[1];
}

static bool read_choice(const sk_yaml *node, const sk_param *param, int *value)
{
    for (*value = 0; param->choices[*value]; ++*value)
        if (!g_ascii_strcasecmp(node->text, param->choices[*value]))
            return true;
    return false;
}

static const char *place_of(sk_tree *tree, const sk_yaml *node, const char *title)
{
    return node->file ? sk_tree_keep(tree, g_strdup_printf("%s: %s", node->place, title)) : node->place;
}

const char *sk_yaml_path(sk_tree *tree, const sk_yaml *node)
{
    return sk_tree_keep(tree, g_str_has_prefix(node->text, "~/")
                                  ? g_build_filename(g_get_home_dir(), node->text + 2, NULL)
                                  : sk_path_beside(node->file ? node->file : ".", node->text));
}

/* One name may stand for a list of one, and a repeat is dropped. */
static bool read_texts(sk_tree *tree, const sk_yaml *node, const char *title, sk_param_type type, sk_texts *texts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const size_t count = node->kind == SK_YAML_SCALAR ? 1 : node->children->len;
    if ((node->kind == SK_YAML_MAP) != (type == SK_PAIRS))
        return false;
    const char **room = sk_tree_keep(tree, g_new(const char *, 2 * count + 1));
    *texts = (sk_texts){room, room + count, 0, place_of(tree, node, title)};
    for (size_t i = 0; i < count; i++) {
        const sk_yaml *item = node->kind == SK_YAML_SCALAR ? node : sk_yaml_at(node, i);
        const char *name = type == SK_PAIRS ? item->key : item->text;
        if (type == SK_PAIRS && sk_yaml_is_null(item))
            continue;
        if (!*item->text)
            return false;
        if (!g_hash_table_add(seen, (char *)name))
            continue;
        texts->items[texts->count] = name;
        texts->values[texts->count++] = type == SK_PATHS ? sk_yaml_path(tree, item) : item->text;
    }
    return true;
}

#define LIST_SEPARATORS ",;\t"

/* Cuts the first cell out of a line, in place. `has_more` tells whether anything but a comment follows it. */
static char *name_in_line(char *line, bool *has_more)
{
    char *name = line + strspn(line, " \t");
    const bool quoted = *name == '"';
    char *end = name + quoted + strcspn(name + quoted, quoted ? "\"" : LIST_SEPARATORS "#");
    const char next = end[strspn(end, LIST_SEPARATORS "\" ")];
    *has_more = next && next != '#';
    *end = '\0';
    return g_strstrip(name + quoted);
}

/* A name to a line. A table whose first column is `object`, such as objects.csv, serves too. */
static bool read_list_file(sk_tree *tree, const sk_yaml *node, const char *title, sk_texts *texts, sk_error *error)
{
    enum { MAX_LIST_BYTES = 100000000 };
    char *text = sk_tree_keep(tree, sk_file_read_text(sk_yaml_path(tree, node), MAX_LIST_BYTES, error)), *rest = NULL;
    if (!text)
        return sk_fail_within(error, "%s: %s is not in [brackets], so it is taken for a file", node->place, title);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_sized_new(1);
    bool is_table = false, has_more = false;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest)) {
        char *name = name_in_line(line, &has_more);
        if (!names->len && !g_ascii_strcasecmp(name, "object"))
            is_table = true;
        else if (has_more && !is_table)
            return sk_bad_input(error,
                                "%s: %s: %s has more after '%s' on its line. Give one name to a line, with any remark "
                                "after a #, or a table whose first column is headed object",
                                node->place, title, node->text, name);
        else if (*name && g_hash_table_add(seen, name))
            g_ptr_array_add(names, name);
    }
    *texts =
        (sk_texts){(const char **)names->pdata, (const char **)names->pdata, names->len, place_of(tree, node, title)};
    sk_tree_keep(tree, g_ptr_array_free(g_steal_pointer(&names), FALSE));
    return true;
}

static bool is_word(const sk_yaml *node, const sk_param *param)
{
    return param->word && !g_ascii_strcasecmp(node->text, param->word);
}

/* Where no list means all, an empty one would too. */
static bool is_enough(const sk_param *param, const sk_texts *texts)
{
    return texts->count || g_strcmp0(param->word, "all") != 0;
}

static bool read_value(sk_tree *tree, const sk_yaml *node, const char *title, const sk_param *param, void *value)
{
    if (is_word(node, param)) {
        for (int i = 0; i < (param->type == SK_INTERVAL ? 2 : param->type == SK_NUMBER); i++)
            ((double *)value)[i] = NAN;
        return true;
    }
    switch (param->type) {
    case SK_INTEGER:
        return read_integer(node, param, value);
    case SK_SEED:
        return g_ascii_string_to_unsigned(node->text, 10, 0, INT64_MAX, value, NULL);
    case SK_NUMBER:
        return read_number(node, param, value);
    case SK_SPAN:
        return read_span(node, param, value);
    case SK_INTERVAL:
        return read_interval(node, param, value);
    case SK_CHOICE:
        return read_choice(node, param, value);
    case SK_TEXTS:
    case SK_LISTED:
    case SK_PAIRS:
    case SK_PATHS:
        return read_texts(tree, node, title, param->type, value) && is_enough(param, value);
    case SK_PATH:
        *(sk_path *)value = (sk_path){node->text, sk_yaml_path(tree, node), place_of(tree, node, title)};
        return *node->text;
    default:
        *(const char **)value = node->text;
        return *node->text;
    }
}

static bool refuse_value(const sk_yaml *node, const char *title, const sk_param *param, sk_error *error)
{
    g_autofree char *accepts = sk_param_accepts(param);
    if (*node->text)
        return sk_bad_input(error, "%s: %s must be %s, not '%s'", node->place, title, accepts, node->text);
    return sk_bad_input(error, "%s: %s must be %s%s", node->replaced ? sk_yaml_at(node, 0)->place : node->place, title,
                        accepts, node->kind == SK_YAML_LIST && !node->children->len ? ", and is empty" : "");
}

/* Most defaults are one word or number, for which a parser would cost more than all the rest. */
static bool read_preset(sk_tree *tree, const char *place, const char *title, const sk_param *param, void *value,
                        sk_error *error)
{
    const sk_yaml *node = *param->preset == '[' ? sk_tree_parse(tree, param->preset, NULL, place, error)
                                                : &(sk_yaml){SK_YAML_SCALAR, .text = param->preset, .place = place};
    return node && (read_value(tree, node, title, param, value) || sk_fail(error, "the default of %s is wrong", title));
}

static bool read_param(sk_tree *tree, const sk_yaml *map, const sk_yaml *around, const char *map_title,
                       const sk_param *param, void *value, sk_error *error)
{
    g_autofree char *title = g_strconcat(map_title, *map_title ? "." : "", param->name, NULL);
    const sk_yaml *node = sk_yaml_child(map, param->name);
    if (node && node->kind == SK_YAML_BLANK)
        return sk_bad_input(error, "%s: %s has no value. Give one, or null for the default", node->place, title);
    if (param->type == SK_SECTION)
        return sk_read_values(tree, node, around, title, param->members, value, error);
    if (node && sk_yaml_is_null(node))
        node = NULL;
    if (!node && !param->preset) {
        g_autofree char *accepts = sk_param_accepts(param);
        return sk_bad_input(error, "%s: %s is missing. %s%s%s", around->place, title, param->summary,
                            *accepts ? " Give " : "", accepts);
    }
    if (param->type == SK_CUSTOM)
        return true;
    if (!node)
        return read_preset(tree, around->place, title, param, value, error);
    if (param->type == SK_LISTED && node->kind == SK_YAML_SCALAR && !is_word(node, param))
        return read_list_file(tree, node, title, value, error) &&
               (is_enough(param, value) ||
                sk_bad_input(error, "%s: %s is the file %s, which is empty", node->place, title, node->text));
    return read_value(tree, node, title, param, value) || refuse_value(node, title, param, error);
}

bool sk_read_values(sk_tree *tree, const sk_yaml *map, const sk_yaml *parent, const char *title, const sk_param *params,
                    void *settings, sk_error *error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const sk_param *param = params; param->name; param++)
        g_ptr_array_add(known, (char *)param->name);
    if (!params->name && map && (map->kind == SK_YAML_SCALAR || map->children->len))
        return sk_bad_input(error, "%s: %s takes no values. Write its name alone", map->place, title);
    if (params->name && map && (map->kind == SK_YAML_SCALAR || map->kind == SK_YAML_LIST))
        return sk_bad_input(error, "%s: %s must be a map, such as {%s: ...}", map->place, title, params->name);
    for (guint i = 0; map && i < map->children->len; i++) {
        const sk_yaml *child = sk_yaml_at(map, i);
        if (sk_find_name((const char *const *)known->pdata, known->len, child->key) < 0) {
            sk_unknown_name(child, child->key, "key", title, known, error);
            return false;
        }
    }
    for (const sk_param *param = params; param->name; param++)
        if (!read_param(tree, map, map ? map : parent, title, param, (char *)settings + param->offset, error))
            return false;
    return true;
}

static bool is_empty(const sk_param *param, const void *value)
{
    return param->type == SK_NUMBER || param->type == SK_INTERVAL ? isnan(*(const double *)value)
           : param->type == SK_INTEGER                            ? !*(const int *)value
                                       : !*(const char *const *)value; /* the first member of the other types */
}

static void write_value(sk_json_writer *json, const sk_param *param, const void *value)
{
    const int *integers = value;
    const sk_texts *texts = value;
    if (param->word && is_empty(param, value)) {
        sk_json_text(json, param->name, param->word);
    } else if (param->type == SK_INTEGER || param->type == SK_SEED) {
        sk_json_integer(json, param->name, param->type == SK_SEED ? *(const int64_t *)value : *integers);
    } else if (param->type == SK_NUMBER) {
        sk_json_number(json, param->name, *(const double *)value);
    } else if (param->type == SK_SPAN) {
        sk_json_open_array(json, param->name);
        sk_json_integer(json, NULL, integers[0]);
        sk_json_integer(json, NULL, integers[1]);
        sk_json_close_array(json);
    } else if (param->type == SK_INTERVAL) {
        sk_json_open_array(json, param->name);
        sk_json_number(json, NULL, ((const double *)value)[0]);
        sk_json_number(json, NULL, ((const double *)value)[1]);
        sk_json_close_array(json);
    } else if (param->type == SK_PAIRS) {
        sk_json_open_object(json, param->name);
        for (size_t i = 0; i < texts->count; i++)
            sk_json_text(json, texts->items[i], texts->values[i]);
        sk_json_close_object(json);
    } else if (param->type == SK_TEXTS || param->type == SK_LISTED || param->type == SK_PATHS) {
        sk_json_texts(json, param->name, texts->items, texts->count);
    } else {
        sk_json_text(json, param->name,
                     param->type == SK_CHOICE ? param->choices[*integers] : *(const char *const *)value);
    }
}

void sk_write_values(sk_json_writer *json, const char *key, const sk_param *params, const void *settings,
                     void (*write_custom)(sk_json_writer *, const char *, const void *), const void *context)
{
    sk_json_open_object(json, key);
    for (const sk_param *param = params; param->name; param++) {
        const void *value = (const char *)settings + param->offset;
        if (param->type == SK_SECTION)
            sk_write_values(json, param->name, param->members, value, write_custom, context);
        else if (param->type != SK_CUSTOM)
            write_value(json, param, value);
        else if (write_custom)
            write_custom(json, param->name, context);
    }
    sk_json_close_object(json);
}
