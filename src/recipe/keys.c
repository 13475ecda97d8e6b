/* The keys of a recipe, apart from those that operations and sources declare themselves. */
#include "recipe/recipe.h"

enum { MAX_CANVAS_PX = 4096 };

static const sk_param canvas[] = {
    {"size", SK_INTEGER, offsetof(sk_canvas, size_px), "The side of the square that stimuli are drawn on.",
     .unit = "pixels", .preset = "700", .least = 8, .most = MAX_CANVAS_PX},
    {"degrees", SK_NUMBER, offsetof(sk_canvas, size_deg), "The visual angle that it spans.", .unit = "degrees",
     .preset = "10", .least = 0.01, .most = 180},
    {"background", SK_INTEGER, offsetof(sk_canvas, background), "Its grey.", .preset = "100", .most = 255},
    {"colour", SK_CHOICE, offsetof(sk_canvas, colour), "Whether stimuli have one channel or three.", .preset = "grey",
     .choices = SK_CHOICES("grey", "rgb")},
    {0},
};

static const sk_param objects[] = {
    {"from", SK_CUSTOM, .summary = "A list of sources, such as [{cutouts: FOLDER}]. A folder alone means cut-outs."},
    {"categories", SK_TEXTS, offsetof(sk_object_settings, categories),
     "The categories to use, in the order of their labels; all means sorted by name.", .preset = "all", .word = "all"},
    {"per_category", SK_INTEGER, offsetof(sk_object_settings, per_category),
     "How many objects to draw at random from each category.", .preset = "all", .word = "all", .least = 1, .most = 1e7},
    {"min_area", SK_INTEGER, offsetof(sk_object_settings, filters.min_area_px), "Smaller objects are left out.",
     .unit = "source pixels", .preset = "1", .most = SK_MAX_IMAGE_PIXELS},
    {"max_area", SK_INTEGER, offsetof(sk_object_settings, filters.max_area_px), "Larger objects are left out.",
     .unit = "source pixels", .preset = "none", .word = "none", .least = 1, .most = SK_MAX_IMAGE_PIXELS},
    {"min_margin", SK_INTEGER, offsetof(sk_object_settings, filters.min_margin_px),
     "Objects nearer than this to their photograph's border are left out; 1 removes those that touch it.",
     .unit = "source pixels", .preset = "0", .most = SK_MAX_IMAGE_SIDE},
    {"max_fragments", SK_INTEGER, offsetof(sk_object_settings, filters.max_fragments),
     "Objects in more separate pieces are left out.", .preset = "none", .word = "none", .least = 1, .most = 1e6},
    {"licences", SK_TEXTS, offsetof(sk_object_settings, filters.licences),
     "The licences that may be used, by name or address.", .preset = "all", .word = "all"},
    {"include", SK_LISTED, offsetof(sk_object_settings, filters.include),
     "Only these may be used: object IDs, source IDs or image files.", .preset = "all", .word = "all"},
    {"exclude", SK_LISTED, offsetof(sk_object_settings, filters.exclude), "These may not be used.", .preset = "none",
     .word = "none"},
    {"avoid", SK_PATHS, offsetof(sk_object_settings, avoid), "Sets whose photographs may not be used.",
     .preset = "none", .word = "none"},
    {"damaged", SK_CHOICE, offsetof(sk_object_settings, damaged),
     "Whether a damaged annotation or image ends the build, or is named and left out.", .preset = "refuse",
     .choices = SK_CHOICES("refuse", "skip")},
    {"size", SK_INTEGER, offsetof(sk_object_settings, size_px), "Each object's longer side.", .unit = "canvas pixels",
     .preset = "350", .least = 1, .most = MAX_CANVAS_PX},
    {"size_tolerance", SK_INTEGER, offsetof(sk_object_settings, size_tolerance_px),
     "An object that falls short of the size by no more than this is left as it is, and so is not blurred.",
     .unit = "canvas pixels", .preset = "0", .most = MAX_CANVAS_PX},
    {"edges", SK_CHOICE, offsetof(sk_object_settings, edges),
     "Smooth edges are anti-aliased; hard ones keep only the fully opaque pixels.", .preset = "smooth",
     .choices = SK_CHOICES("smooth", "hard")},
    {"equalise", SK_CHOICE, offsetof(sk_object_settings, equalise), "What all objects' luma is made to share.",
     .preset = "histogram", .choices = SK_CHOICES("histogram", "mean_sd", "none")},
    {"equalise_tolerance", SK_NUMBER, offsetof(sk_object_settings, equalise_tolerance),
     "An object whose mean and SD are already this near to the target's is left as it is.", .unit = "grey levels",
     .preset = "0", .most = 255},
    {"equalise_to", SK_PATH, offsetof(sk_object_settings, equalise_to),
     "A built set whose target is used in place of these objects' own.", .preset = "none", .word = "none"},
    {0},
};

static const sk_param scenes[] = {
    {"from", SK_PATH, offsetof(sk_scene_settings, from), "A folder of photographs, for clutter and masks.",
     .preset = "none", .word = "none"},
    {"count", SK_INTEGER, offsetof(sk_scene_settings, count), "How many of them to draw at random.", .preset = "all",
     .word = "all", .least = 1, .most = 1e7},
    {"licence", SK_TEXT, offsetof(sk_scene_settings, licence), "As for a source.", .preset = "none", .word = "none"},
    {"credits", SK_PATH, offsetof(sk_scene_settings, credits), "As for a source.", .preset = "none", .word = "none"},
    {"share", SK_NUMBER, offsetof(sk_scene_settings, share),
     "Light and heavy clutter each draw on this share of the ranked scenes.", .preset = "0.16", .most = 0.5},
    {0},
};

static const sk_param fine_tuning[] = {
    {"images_per_category", SK_INTEGER, offsetof(sk_fine_tuning, images_per_category),
     "Makes a shuffled fine-tuning set, with this many images in each category.", .preset = "none", .word = "none",
     .least = 1, .most = 1e7},
    {"backgrounds", SK_CHOICE, offsetof(sk_fine_tuning, backgrounds),
     "The canvas's grey, the object's own photograph, or half each.", .preset = "both",
     .choices = SK_CHOICES("both", "plain", "original")},
    {"colours", SK_CHOICE, offsetof(sk_fine_tuning, colours), "Grey, colour, or half each on each background.",
     .preset = "both", .choices = SK_CHOICES("both", "grey", "rgb")},
    {"validation", SK_NUMBER, offsetof(sk_fine_tuning, validation),
     "The share of images that is held out, by photograph.", .preset = "0.2", .most = 0.9},
    {"repeats", SK_INTEGER, offsetof(sk_fine_tuning, repeats),
     "How often one object may be used in one rendering, if there are too few.", .preset = "1", .least = 1,
     .most = 1e6},
    {"shares", SK_PAIRS, offsetof(sk_fine_tuning, shares),
     "Conditions' shares of the images. Those not named share the rest equally, or are left out if there is none.",
     .preset = "equal", .word = "equal"},
    {0},
};

static const sk_param masks[] = {
    {"count", SK_INTEGER, offsetof(sk_mask_settings, count), "How many backward masks to make.", .preset = "0",
     .most = 1e6},
    {"mean", SK_NUMBER, offsetof(sk_mask_settings, levels.mean), "Each mask's mean.", .unit = "grey levels",
     .preset = "scene", .word = "scene", .most = 255},
    {"sd", SK_NUMBER, offsetof(sk_mask_settings, levels.sd), "Each mask's contrast.", .unit = "grey levels",
     .preset = "scene", .word = "scene", .least = 1, .most = 128},
    {"range", SK_CHOICE, offsetof(sk_mask_settings, levels.range), "How a mask is brought into 0..255.",
     .preset = "fit", .choices = SK_CHOICES(SK_RANGE_NAMES)},
    {0},
};

static const sk_param output[] = {
    {"size", SK_INTEGER, offsetof(sk_output_settings, size_px), "Stimuli are drawn on the canvas, then scaled to this.",
     .unit = "pixels", .preset = "canvas", .word = "canvas", .least = 1, .most = MAX_CANVAS_PX},
    {0},
};

const sk_param sk_recipe_params[] = {
    {"extends", SK_CUSTOM, .summary = "The path of a recipe to start from.", .preset = "none"},
    {"name", SK_TEXT, offsetof(sk_recipe, name), "What reports call the set; by default, the recipe's file name.",
     .preset = "none", .word = "none"},
    {"seed", SK_SEED, offsetof(sk_recipe, seed), "Every random draw follows from this and the item's ID.",
     .preset = "1"},
    {"canvas", SK_SECTION, offsetof(sk_recipe, canvas), .members = canvas},
    {"objects", SK_SECTION, offsetof(sk_recipe, objects), .members = objects},
    {"scenes", SK_SECTION, offsetof(sk_recipe, scenes), .members = scenes},
    {"conditions", SK_CUSTOM, .summary = "A map from each condition's name to its operations, such as {control: []}."},
    {"fine_tuning", SK_SECTION, offsetof(sk_recipe, fine_tuning), .members = fine_tuning},
    {"masks", SK_SECTION, offsetof(sk_recipe, masks), .members = masks},
    {"output", SK_SECTION, offsetof(sk_recipe, output), .members = output},
    {0},
};
