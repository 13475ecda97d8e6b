/* The confusion correlation in every draw. A cell that no one has adds nothing to any sum, so the work follows the
   errors that were made, and not the square of the categories. */
#ifndef SK_ANALYSIS_FIT_CONFUSIONS_H
#define SK_ANALYSIS_FIT_CONFUSIONS_H

#include "analysis/draws.h"

typedef struct sk_people_confusions sk_people_confusions;

/* As sk_people_errors. */
SK_MUST_USE sk_people_confusions *sk_people_confusions_new(const sk_draws *draws, sk_view view, const GArray *members,
                                                           double halves_r[SK_DRAWS], sk_error *error);
void sk_people_confusions_free(sk_people_confusions *self);

/* For a seed's blocks. `people` and `r` have an entry for each view. A pattern may be NULL. */
void sk_correlate_confusions(const sk_draws *draws, const GPtrArray *blocks, sk_people_confusions *const *people,
                             double (*r)[SK_DRAWS]);

/* Of the blocks' pooled counts with each member's, as the mean over the members. */
double sk_correlate_with_members(const sk_draws *draws, const GPtrArray *blocks, const sk_people_confusions *people);

#endif
