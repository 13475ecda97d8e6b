/* Counting trials under all the draws of a bootstrap at once.

   Weights and sums are rows with a column for each draw. In column 0 every weight is 1, which gives the data as they
   are. A trial adds its object's row of weights, times its participant's, to a row of sums. */
#ifndef SK_ANALYSIS_DRAWS_H
#define SK_ANALYSIS_DRAWS_H

#include "analysis/comparison.h"
#include "analysis/kernels.h"
#include "base/random.h"

enum { SK_DRAWS = SK_RESAMPLES + 1 };
G_STATIC_ASSERT((int)SK_DRAWS <= (int)SK_DRAW_COLUMNS);

typedef struct {
    const sk_section *section;
    const sk_analysis_kernels *kernels;
    bool *compared;          /* by condition: both sides have it. True for 0, which stands for all */
    bool *compared_labels;   /* the categories that both sides have */
    double confusion_cells;  /* the wrong pairs of those */
    uint8_t *object_weights; /* NULL if objects are not resampled */
    uint8_t ones[SK_DRAW_COLUMNS];
} sk_draws;

SK_MUST_USE bool sk_draws_init(sk_draws *draws, sk_results *results, const sk_section *section, sk_error *error);
void sk_draws_clear(sk_draws *draws);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_draws, sk_draws_clear)

/* Fills the rows of `weights` that `members` names, or if that is NULL the first `count`. Column 0 of halves has every
   other member. */
void sk_draw_weights(sk_random random, bool halves, const guint *members, size_t count, uint8_t *weights);

/* A participant's blocks, with its weights in the bootstrap and in the first of two halves. */
typedef struct {
    GPtrArray *blocks;
    const uint8_t *weights, *half;
} sk_member;

static inline bool sk_resamples_objects(const sk_draws *draws, const sk_block *block)
{
    return draws->object_weights && block->names_stimuli;
}

static inline const uint8_t *sk_object_weights(const sk_draws *draws, const sk_trial *trial)
{
    return draws->object_weights +
           g_array_index(draws->section->stimulus_objects, guint, trial->stimulus) * (size_t)SK_DRAW_COLUMNS;
}

/* Adds the trials of one participant or seed to a row of sums, a few at a time. Flush it after the last. */
typedef struct {
    const sk_draws *draws;
    float *sums;
    const uint8_t *weights;
    size_t waiting;
    const uint8_t *objects[SK_ROWS_AT_ONCE];
} sk_adder;

void sk_adder_flush(sk_adder *to);
/* For trials whose objects are not resampled. */
void sk_add_count(const sk_adder *to, double count);

/* Takes no branch on `wanted`, which is as hard to foresee as an error. */
static inline void sk_add_object(sk_adder *to, const uint8_t *object_weights, bool wanted)
{
    to->objects[to->waiting] = object_weights;
    to->waiting += wanted;
    if (to->waiting == SK_ROWS_AT_ONCE)
        sk_adder_flush(to);
}

/* The sum of squares about the mean; NaN if the values differ only by rounding. */
double sk_variation(double count, double sum, double squares);
/* NaN without variance, or with fewer than 3 pairs. */
void sk_correlate_draws(const sk_pair_sums *moments, double r[SK_DRAWS]);

#endif
