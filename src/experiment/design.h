/* An experiment's settings applied to a set: who may see what, and the lists that follow. */
#ifndef SK_EXPERIMENT_DESIGN_H
#define SK_EXPERIMENT_DESIGN_H

#include "base/random.h"
#include "recipe/experiment.h"
#include "stimkiln/set.h"

/* One way of seeing an object. */
typedef struct {
    size_t condition;
    bool masked;
    double target_ms;
} sk_viewing;

/* What the Latin square rotates through the viewings: an object, or a further draw of one. */
typedef struct {
    size_t object, draw;
    bool set_aside;
    const ptrdiff_t *stimuli; /* by condition; -1 where it has none */
} sk_item;

typedef struct {
    const char *name; /* "" if there are no groups */
    GArray *viewings;
    size_t cycle; /* the lists after which every item has had each of its viewings equally often */
    size_t trials;
} sk_group;

typedef struct {
    size_t stimulus;
    size_t viewing; /* in its group */
    ptrdiff_t mask; /* -1 for none */
    int block, gap_ms;
    size_t distractor; /* a category, if there are two choices */
    bool answer_is_right;
} sk_showing;

typedef struct {
    const sk_group *group;
    size_t number; /* from 1; 0 for practice */
    GArray *showings;
} sk_list;

typedef struct {
    const sk_set *set;
    const sk_experiment *settings;
    sk_random random;
    GArray *items;
    ptrdiff_t *item_stimuli;
    sk_group *groups;
    size_t group_count;
    size_t set_aside; /* objects of each category */
    size_t *pictures; /* the stimulus that stands for each category, if choices are pictures */
    char **keys;      /* of each category, or of left and right */
    size_t round;     /* the lists that complete the design once */
    size_t list_count;
    GArray *lists; /* each group's practice, then the participants' */
} sk_design;

/* Borrows `set` and `settings`. */
SK_MUST_USE sk_design *sk_design_new(const sk_set *set, const sk_experiment *settings, sk_random random,
                                     sk_error *error);
void sk_design_free(sk_design *design);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_design, sk_design_free)

/* How many of the group's viewings the item has a stimulus for. */
size_t sk_viewing_count(const sk_item *item, const sk_group *group);
/* How often a person sees an item that has so many viewings. */
size_t sk_repeats(const sk_design *design, size_t viewings);
size_t sk_common_divisor(size_t a, size_t b);

/* Fills in the design's lists. */
SK_MUST_USE bool sk_draw_lists(sk_design *design, sk_error *error);

static inline const sk_viewing *sk_viewing_at(const sk_group *group, size_t index)
{
    return &g_array_index(group->viewings, sk_viewing, index);
}

#endif
