/* YAML text to nodes. */
#include "recipe/tree.h"

#include <string.h>
#include <yaml.h>

enum { MAX_DEPTH = 32, MAX_VALUES = 500000, MAX_TEXT_BYTES = 16000000, MAX_VALUE_BYTES = 32000 };

static void free_node(void *node)
{
    g_ptr_array_unref(((sk_yaml *)node)->children);
    g_free(node);
}

sk_tree *sk_tree_new(void)
{
    sk_tree *tree = g_new(sk_tree, 1);
    *tree = (sk_tree){g_ptr_array_new_with_free_func(free_node), g_ptr_array_new_with_free_func(g_free)};
    return tree;
}

void sk_tree_free(sk_tree *tree)
{
    g_ptr_array_unref(tree->nodes);
    g_ptr_array_unref(tree->blocks);
    g_free(tree);
}

void *sk_tree_keep(sk_tree *tree, void *block)
{
    g_ptr_array_add(tree->blocks, block);
    return block;
}

sk_yaml *sk_yaml_new(sk_tree *tree, sk_yaml_kind kind, const char *file, const char *place)
{
    sk_yaml *node = g_new(sk_yaml, 1);
    *node = (sk_yaml){.kind = kind, .text = "", .children = g_ptr_array_new(), .file = file, .place = place};
    g_ptr_array_add(tree->nodes, node);
    return node;
}

sk_yaml *sk_yaml_child(const sk_yaml *map, const char *key)
{
    for (guint i = 0; map && i < map->children->len; i++)
        if (g_strcmp0(sk_yaml_at(map, i)->key, key) == 0)
            return sk_yaml_at(map, i);
    return NULL;
}

typedef struct {
    sk_tree *tree;
    const char *file, *place;
    yaml_parser_t parser;
    yaml_event_t event; /* the latest */
    GHashTable *anchors;
    sk_yaml_size *size;
} reader;

static const char *place_of(const reader *self, yaml_mark_t mark)
{
    return self->file ? sk_tree_keep(self->tree, g_strdup_printf("%s:%zu", self->file, mark.line + 1)) : self->place;
}

static bool advance(reader *self, sk_error *error)
{
    const yaml_parser_t *parser = &self->parser;
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(&self->parser, &self->event))
        return true;
    g_autofree char *context =
        parser->context ? g_strdup_printf(" %s from line %zu", parser->context, parser->context_mark.line + 1) : NULL;
    return sk_bad_input(
        error, "%s: not valid YAML: %s%s. Check the brackets, quotes and pasted spaces, and indent with spaces",
        place_of(self, parser->error == YAML_READER_ERROR ? parser->mark : parser->problem_mark), parser->problem,
        context ? context : "");
}

static bool count_node(const reader *self, const sk_yaml *node, int depth, sk_error *error)
{
    self->size->values++;
    self->size->bytes += strlen(node->text) + (node->key ? strlen(node->key) : 0);
    return (depth <= MAX_DEPTH && self->size->values <= MAX_VALUES && self->size->bytes <= MAX_TEXT_BYTES) ||
           sk_bad_input(
               error,
               "%s: a recipe or study may nest %d deep and hold %d values of %d MB in all, and this is past that",
               node->place, MAX_DEPTH, MAX_VALUES, MAX_TEXT_BYTES / 1000000);
}

/* An alias is a copy, so that overriding a value in one place leaves the other alone. */
static sk_yaml *copy_node(reader *self, const sk_yaml *original, int depth, sk_error *error)
{
    if (!count_node(self, original, depth, error))
        return NULL;
    sk_yaml *copy = sk_yaml_new(self->tree, original->kind, original->file, original->place);
    copy->text = original->text;
    for (guint i = 0; i < original->children->len; i++) {
        sk_yaml *child = copy_node(self, sk_yaml_at(original, i), depth + 1, error);
        if (!child)
            return NULL;
        child->key = sk_yaml_at(original, i)->key;
        g_ptr_array_add(copy->children, child);
    }
    return copy;
}

static bool is_plain(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static sk_yaml *read_node(reader *self, int depth, sk_error *error);

/* `<<: *anchor` lends a map the entries of another, or of a list of them. They come first, and its own win. */
static bool borrow_entries(sk_yaml *map, const sk_yaml *lent, GHashTable *keys, sk_error *error)
{
    g_autoptr(GPtrArray) own = map->children;
    map->children = g_ptr_array_new();
    for (size_t i = 0; i < sk_item_count(lent); i++) {
        const sk_yaml *other = sk_item_at(lent, i);
        if (other->kind != SK_YAML_MAP)
            return sk_bad_input(error, "%s: << takes a map or a list of maps, as in <<: *anchor", lent->place);
        for (guint j = 0; j < other->children->len; j++)
            if (g_hash_table_add(keys, (char *)sk_yaml_at(other, j)->key))
                g_ptr_array_add(map->children, sk_yaml_at(other, j));
    }
    g_ptr_array_extend(map->children, own, NULL, NULL);
    return true;
}

static bool check_key(const sk_yaml *key, GHashTable *keys, sk_error *error)
{
    if (!*key->text || strlen(key->text) > SK_MAX_KEY_BYTES)
        return sk_bad_input(error, "%s: a key must be a name of up to %d bytes", key->place, SK_MAX_KEY_BYTES);
    return g_hash_table_add(keys, (char *)key->text) ||
           sk_bad_input(error, "%s: '%s' is given twice. Remove or rename one", key->place, key->text);
}

static bool read_entries(reader *self, sk_yaml *map, int depth, sk_error *error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    const sk_yaml *lent = NULL;
    while (advance(self, error)) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return !lent || borrow_entries(map, lent, keys, error);
        const sk_yaml *key = read_node(self, depth + 1, error);
        const bool merges = key && g_str_equal(key->text, "<<") && is_plain(&self->event);
        sk_yaml *value =
            key && check_key(key, keys, error) && advance(self, error) ? read_node(self, depth + 1, error) : NULL;
        if (!value)
            return false;
        value->key = key->text;
        value->place = key->place;
        if (merges)
            lent = value;
        else
            g_ptr_array_add(map->children, value);
    }
    return false;
}

static bool read_items(reader *self, sk_yaml *list, int depth, sk_error *error)
{
    while (advance(self, error)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        sk_yaml *item = read_node(self, depth + 1, error);
        if (!item)
            return false;
        g_ptr_array_add(list->children, item);
    }
    return false;
}

bool sk_yaml_is_text(const char *text, size_t length)
{
    bool ok = g_utf8_validate_len(text, length, NULL);
    for (const char *at = text; ok && at < text + length; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        ok = c == '\t' || c == '\n' || c == '\r' ||
             !(g_unichar_iscntrl(c) || c == 0x2028 || c == 0x2029 || c == 0xFFFE || c == 0xFFFF);
    }
    return ok;
}

static bool take_scalar(const reader *self, sk_yaml *node, sk_error *error)
{
    const char *text = (const char *)self->event.data.scalar.value;
    const size_t length = self->event.data.scalar.length;
    if (length > MAX_VALUE_BYTES)
        return sk_bad_input(error, "%s: a value may have %d bytes, and this is past that", node->place,
                            MAX_VALUE_BYTES);
    if (!sk_yaml_is_text(text, length))
        return sk_bad_input(error, "%s: this holds a control character. Put text with a backslash in 'single quotes'",
                            node->place);
    const bool plain = is_plain(&self->event), null = g_str_equal(text, "~") || !g_ascii_strcasecmp(text, "null");
    node->kind = plain && !*text ? SK_YAML_BLANK : plain && null ? SK_YAML_NULL : SK_YAML_SCALAR;
    node->text = sk_tree_keep(self->tree, g_strdup(text));
    return true;
}

static sk_yaml *read_node(reader *self, int depth, sk_error *error)
{
    const yaml_event_t *event = &self->event;
    const char *place = place_of(self, event->start_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        const sk_yaml *original = g_hash_table_lookup(self->anchors, event->data.alias.anchor);
        if (!original)
            sk_error_set(error, SK_BAD_INPUT, "%s: *%s refers to no anchor above it", place, event->data.alias.anchor);
        return original ? copy_node(self, original, depth, error) : NULL;
    }
    bool scalar = event->type == YAML_SCALAR_EVENT, list = event->type == YAML_SEQUENCE_START_EVENT;
    g_autofree char *anchor = g_strdup((const char *)(scalar ? event->data.scalar.anchor
                                                      : list ? event->data.sequence_start.anchor
                                                             : event->data.mapping_start.anchor));
    sk_yaml *node = sk_yaml_new(self->tree, list ? SK_YAML_LIST : SK_YAML_MAP, self->file, place);
    if ((scalar && !take_scalar(self, node, error)) || !count_node(self, node, depth, error) ||
        (!scalar && !(list ? read_items : read_entries)(self, node, depth, error)))
        return NULL;
    if (anchor)
        g_hash_table_insert(self->anchors, g_steal_pointer(&anchor), node);
    return node;
}

static sk_yaml *read_stream(reader *self, sk_error *error)
{
    sk_yaml *root = NULL;
    while (advance(self, error)) {
        yaml_event_type_t type = self->event.type;
        if (type == YAML_STREAM_END_EVENT)
            return root ? root : sk_yaml_new(self->tree, SK_YAML_BLANK, self->file, self->place);
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT || type == YAML_DOCUMENT_END_EVENT)
            continue;
        sk_yaml *document = read_node(self, 0, error);
        if (!document)
            return NULL;
        if (root && document->kind != SK_YAML_BLANK) {
            sk_error_set(error, SK_BAD_INPUT, "%s: a second YAML document starts here. Remove the ---",
                         document->place);
            return NULL;
        }
        root = document->kind == SK_YAML_BLANK ? root : document;
    }
    return NULL;
}

sk_yaml *sk_tree_parse(sk_tree *tree, const char *yaml, const char *file, const char *place, sk_error *error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader self = {tree, file, place, .anchors = anchors, .size = file ? &tree->from_files : &(sk_yaml_size){0}};
    if (!yaml_parser_initialize(&self.parser)) {
        sk_error_set(error, SK_FAILURE, "out of memory");
        return NULL;
    }
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)yaml, strlen(yaml));
    sk_yaml *root = read_stream(&self, error);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    return root;
}
