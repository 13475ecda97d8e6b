/* The `experiment` block of a recipe or study. It is checked against a set only when it is exported. */
#ifndef SK_RECIPE_EXPERIMENT_H
#define SK_RECIPE_EXPERIMENT_H

#include "recipe/values.h"

enum { SK_MOST_DURATIONS = 32, SK_MOST_LISTS = 10000 };

typedef struct {
    double fixation_ms;
    int gap_ms[2];
    double target_ms[SK_MOST_DURATIONS];
    size_t target_count;
    double mask_ms, unmasked_ms, blank_ms, limit_ms, between_ms;
} sk_timeline;

typedef enum { SK_BY_KEYS, SK_TWO_PICTURES, SK_TWO_NAMES } sk_response_kind;

typedef struct {
    const char *name;
    sk_texts conditions[2]; /* unmasked and masked; without items if they were not given */
} sk_group_settings;

typedef struct {
    uint64_t seed;
    sk_timeline timeline;
    sk_response_kind response;
    sk_texts keys;
    sk_group_settings everyone;
    sk_group_settings *groups;
    size_t group_count;
    int repeats; /* 0 for all */
    int lists;   /* 0 for the fewest */
    int blocks, practice;
    double set_aside, size_deg, background; /* NaN where they follow from the rest */
    double refresh_hz;
    int calibrate;
    const char *instructions, *post_to, *finish_at;
} sk_experiment;

extern const sk_param sk_experiment_params[];

/* `block` may be NULL, which gives the defaults. `parent` lends its place to that. The tree owns the result. */
SK_MUST_USE sk_experiment *sk_experiment_read(sk_tree *tree, const sk_yaml *block, const sk_yaml *parent,
                                              sk_error *error);
void sk_experiment_write(const sk_experiment *experiment, sk_json_writer *json, const char *key);

#endif
