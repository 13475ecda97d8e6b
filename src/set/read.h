/* An open set's files as they were written, for code that passes them on. The set owns the tables. */
#ifndef SK_SET_READ_H
#define SK_SET_READ_H

#include "base/csv.h"
#include "stimkiln/set.h"

const sk_table *sk_set_stimulus_table(const sk_set *set);
/* NULL in a set without masks. */
const sk_table *sk_set_mask_table(const sk_set *set);
bool sk_set_has_file(const sk_set *set, const char *name);
/* For a set that is made from this one, and must not take its place. */
SK_MUST_USE bool sk_set_check_elsewhere(const sk_set *set, const char *folder, sk_error *error);

#endif
