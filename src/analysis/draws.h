/* An observer's accuracies and confusions under all the draws of a bootstrap at once.

   Weights and sums are rows with a column for each draw. In column 0 every weight is 1, which gives the data as they
   are. A trial adds its object's row of weights, times its participant's, to a few rows of sums. */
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
    bool *compared;   /* by condition: both sides have it. True for 0, which stands for all */
    int *places;      /* by label: its number among the categories that both sides have, or -1 */
    guint categories; /* those */
    size_t lengths[SK_MEASURES], rows;
    uint8_t *object_weights; /* NULL if objects are not resampled */
    uint8_t ones[SK_DRAW_COLUMNS];
} sk_draws;

SK_MUST_USE bool sk_draws_init(sk_draws *draws, sk_results *results, const sk_section *section, sk_error *error);
void sk_draws_clear(sk_draws *draws);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_draws, sk_draws_clear)

/* Fills the rows of `weights` that `members` names, or if that is NULL the first `count`. Column 0 of halves has every
   other member. */
void sk_draw_weights(sk_random random, bool halves, const guint *members, size_t count, uint8_t *weights);

/* Rows of zeros. Free with g_free. */
SK_MUST_USE float *sk_sums_new(const sk_draws *draws, sk_error *error);
/* Adds what blocks from sk_select_blocks hold of that measure. Gives whether their objects were resampled. */
bool sk_add_blocks(const sk_draws *draws, float *sums, const GPtrArray *blocks, sk_measure measure,
                   const uint8_t *weights, bool by_object);
/* Makes `sums` those of the seed alone. They must be those of `earlier`, unless that is NULL. */
bool sk_sum_seed(const sk_draws *draws, float *sums, const sk_observer *observer, const sk_seed *seed,
                 const sk_seed *earlier);

double sk_drawn_accuracy(const sk_draws *draws, const float *sums, guint condition, size_t draw);
/* The values that are correlated: an accuracy for each condition, NaN unless it is compared, or a count for each
   confusion of two categories. */
void sk_drawn_pattern(const sk_draws *draws, const float *sums, sk_measure measure, size_t draw, double *pattern);
/* The same counts without any draw. */
void sk_confusion_pattern(const sk_draws *draws, const GPtrArray *blocks, double *pattern);

/* By condition: whether it is in the people's counts of confusions. The caller frees it. */
bool *sk_people_coverage(const sk_draws *draws, sk_view view);
/* Whether the seed's counts pool those very conditions. True if the tables of either side do not tell. */
bool sk_covers_the_same(const sk_draws *draws, const sk_observer *observer, const sk_seed *seed, const bool *people);

#endif
