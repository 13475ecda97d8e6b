/* A recipe as YAML gives it, after `extends` and overrides, with the place that each value came from. */
#ifndef SK_RECIPE_TREE_H
#define SK_RECIPE_TREE_H

#include "base/error.h"

typedef enum {
    SK_YAML_BLANK,   /* nothing after the colon */
    SK_YAML_NULL,    /* a null that had nothing to remove */
    SK_YAML_REMOVED, /* a null that took a value's place */
    SK_YAML_SCALAR,
    SK_YAML_LIST,
    SK_YAML_MAP,
} sk_yaml_kind;

enum { SK_MAX_KEY_BYTES = 500 }; /* YAML allows 1024 characters, and JSON's escapes may double them */

typedef struct sk_yaml {
    sk_yaml_kind kind;
    const char *key;      /* if it is in a map */
    const char *text;     /* empty in a list or a map */
    const char *replaced; /* the text of a scalar that an override made a map of, or NULL */
    GPtrArray *children;
    const char *file;  /* NULL for an override, whose paths start at the working folder */
    const char *place; /* "FILE:LINE" or "--set KEY" */
} sk_yaml;

typedef struct {
    size_t values, bytes;
} sk_yaml_size;

/* Owns all nodes, and whatever else lives as long as the recipe. */
typedef struct {
    GPtrArray *nodes, *blocks;
    sk_yaml_size from_files; /* with aliases written out */
} sk_tree;

sk_tree *sk_tree_new(void);
void sk_tree_free(sk_tree *tree);
/* Takes over memory from g_malloc, and gives it back. */
void *sk_tree_keep(sk_tree *tree, void *block);

/* Whether it is UTF-8 with no control character but tabs and line breaks, so that it can be written and read back. */
bool sk_yaml_is_text(const char *text, size_t length);

/* Both give a node of the tree. */
SK_MUST_USE sk_yaml *sk_tree_parse(sk_tree *tree, const char *yaml, const char *file, const char *place,
                                   sk_error *error);
SK_MUST_USE sk_yaml *sk_tree_load(sk_tree *tree, const char *path, const char *const *overrides, size_t override_count,
                                  sk_error *error);

/* Lays KEY=VALUE over a map of the tree. */
SK_MUST_USE bool sk_tree_override(sk_tree *tree, sk_yaml **root, const char *override, sk_error *error);

/* Lays a map of the tree over the recipe that it extends, if any, and leaves the result in its place. */
SK_MUST_USE bool sk_tree_extend(sk_tree *tree, sk_yaml **map, sk_error *error);

sk_yaml *sk_yaml_new(sk_tree *tree, sk_yaml_kind kind, const char *file, const char *place);
/* NULL if `map` is NULL or lacks the key. */
sk_yaml *sk_yaml_child(const sk_yaml *map, const char *key);

static inline bool sk_yaml_is_null(const sk_yaml *node)
{
    return node->kind == SK_YAML_NULL || node->kind == SK_YAML_REMOVED;
}

static inline sk_yaml *sk_yaml_at(const sk_yaml *node, size_t index)
{
    return node->children->pdata[index];
}

/* Calls anything else a list of one. NULL has no items. */
static inline size_t sk_item_count(const sk_yaml *node)
{
    return !node ? 0 : node->kind == SK_YAML_LIST ? node->children->len : 1;
}

static inline const sk_yaml *sk_item_at(const sk_yaml *node, size_t index)
{
    return node->kind == SK_YAML_LIST ? sk_yaml_at(node, index) : node;
}

#endif
