/* A checked recipe, with every default filled in. */
#ifndef SK_RECIPE_RECIPE_H
#define SK_RECIPE_RECIPE_H

#include "base/json.h"
#include "ops/op.h"
#include "recipe/tree.h"
#include "sources/objects.h"
#include "stimkiln/build.h"

typedef struct {
    sk_path from;
    double share;
} sk_scene_settings;

typedef struct {
    int count;
    sk_levels levels;
} sk_mask_settings;

typedef struct {
    int size_px;
} sk_output_settings;

struct sk_recipe {
    const char *name;
    uint64_t seed;
    sk_canvas canvas;
    sk_object_settings objects;
    sk_scene_settings scenes;
    sk_condition *conditions;
    size_t condition_count;
    bool ranks_scenes;
    sk_mask_settings masks;
    sk_output_settings output;
    sk_tree *tree;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_recipe, sk_recipe_free)

extern const sk_param sk_recipe_params[];

/* What it writes is itself a recipe. */
void sk_recipe_write(const sk_recipe *recipe, sk_json_writer *json, const char *key);

#endif
