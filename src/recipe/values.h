/* From nodes to the structs that sk_param lists describe, and from those to JSON. */
#ifndef SK_RECIPE_VALUES_H
#define SK_RECIPE_VALUES_H

#include "base/json.h"
#include "ops/param.h"
#include "recipe/tree.h"

/* Fills `settings` from a map, or from the defaults if that is absent. `title` names the map in messages, and is ""
   for the recipe itself. `parent` lends its place to a map that is absent. */
SK_MUST_USE bool sk_read_values(sk_tree *tree, const sk_yaml *map, const sk_yaml *parent, const char *title,
                                const sk_param *params, void *settings, sk_error *error);

/* The node's text as a path, seen from the working folder. The tree owns it. */
const char *sk_yaml_path(sk_tree *tree, const sk_yaml *node);

/* Fails, with the nearest of the names. `what` is "key", "operation" and so on. */
void sk_unknown_name(const sk_yaml *node, const char *name, const char *what, const char *title, const GPtrArray *known,
                     sk_error *error);

/* Calls `write_custom`, which may be NULL, with `context` for each value of type SK_CUSTOM. */
void sk_write_values(sk_json_writer *json, const char *key, const sk_param *params, const void *settings,
                     void (*write_custom)(sk_json_writer *, const char *, const void *), const void *context);

#endif
