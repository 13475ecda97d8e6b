/* A checked recipe, with every default filled in. */
#ifndef SK_RECIPE_RECIPE_H
#define SK_RECIPE_RECIPE_H

#include "base/json.h"
#include "ops/op.h"
#include "recipe/experiment.h"
#include "recipe/matching.h"
#include "recipe/tree.h"
#include "sources/objects.h"
#include "sources/scenes.h"
#include "stimkiln/build.h"

typedef enum { SK_BOTH_BACKGROUNDS, SK_ONLY_PLAIN, SK_ONLY_ORIGINAL } sk_backgrounds;
typedef enum { SK_BOTH_COLOURS, SK_ONLY_GREY, SK_ONLY_RGB } sk_colours;

/* How an object is shown before any operation. */
typedef struct {
    bool on_original;
    sk_colour colour;
} sk_rendering;

typedef struct {
    int images_per_category; /* 0 if this is no fine-tuning set */
    sk_backgrounds backgrounds;
    sk_colours colours;
    double validation;
    int repeats;
    sk_texts shares;

    /* These follow from the rest. Any other set has one rendering, and no shares. */
    sk_rendering renderings[4];
    size_t rendering_count;
    size_t unshared_count;       /* of conditions that were dropped */
    double *condition_shares[2]; /* on the plain background and on the original one */
} sk_fine_tuning;

typedef enum { SK_MASKS_FROM_SCENES, SK_MASKS_FROM_STIMULI, SK_MASKS_FROM_PINK_NOISE } sk_mask_origin;

typedef struct {
    sk_mask_origin from;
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
    const char **condition_names;
    size_t condition_count;
    sk_texts draws;
    bool uses_scenes;
    unsigned scene_levels; /* a bit for each sk_scene_level that some condition draws */
    sk_fine_tuning fine_tuning;
    sk_match_settings match;
    sk_mask_settings masks;
    sk_output_settings output;
    const sk_experiment *experiment; /* NULL if there is none */
    sk_tree *tree;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_recipe, sk_recipe_free)

extern const sk_param sk_recipe_params[];

/* Takes over `tree`. `root` may be of another, which must outlive the recipe; if it is NULL, `error` is left as it is.
   `name` serves if the recipe gives none. */
SK_MUST_USE sk_recipe *sk_recipe_read(sk_tree *tree, const sk_yaml *root, const char *name, sk_error *error);

/* Checks the section, which may be NULL, against the rest of the recipe, and works out what follows from it. */
SK_MUST_USE bool sk_read_fine_tuning(sk_recipe *recipe, const sk_yaml *section, sk_error *error);

/* Unless it is a fine-tuning set. */
size_t sk_stimuli_per_object(const sk_recipe *recipe);

/* What it writes is itself a recipe. */
void sk_recipe_write(const sk_recipe *recipe, sk_json_writer *json, const char *key);

#endif
