/* Consistency in every draw: the correlation of two patterns of accuracy over conditions. */
#ifndef SK_ANALYSIS_FIT_CONDITIONS_H
#define SK_ANALYSIS_FIT_CONDITIONS_H

#include "analysis/draws.h"

/* The people's share of errors: by condition, an sk_shares or NULL. Draw 0 is what is reported of them, and so are the
   others if there are no `members`. Also widens the intervals of their accuracies, and fills the correlation between
   the members' halves. The caller frees the result. */
GPtrArray *sk_people_errors(const sk_draws *draws, sk_view view, const GArray *members, double halves_r[SK_DRAWS]);

/* What one seed leaves for the next. */
typedef struct sk_seed_errors sk_seed_errors;
sk_seed_errors *sk_seed_errors_new(const sk_draws *draws, const sk_observer *observer);
void sk_seed_errors_free(sk_seed_errors *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_seed_errors, sk_seed_errors_free)

/* `people` and `r` have an entry for each view. A pattern may be NULL. */
void sk_correlate_errors(sk_seed_errors *self, const sk_seed *seed, GPtrArray *const *people, double (*r)[SK_DRAWS]);

#endif
