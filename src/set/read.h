/* An open set's files as they were written, for code that passes them on. The set owns the tables. */
#ifndef SK_SET_READ_H
#define SK_SET_READ_H

#include "base/csv.h"
#include "base/manifest.h"
#include "stimkiln/set.h"

const sk_table *sk_set_stimulus_table(const sk_set *set);
/* NULL in a set without masks. */
const sk_table *sk_set_mask_table(const sk_set *set);
const sk_table *sk_set_object_table(const sk_set *set);
/* set.json, and the files that it lists. */
const sk_json *sk_set_index(const sk_set *set);
const sk_manifest *sk_set_manifest(const sk_set *set);
/* Fails if the set was replaced after it was opened. Reading an image checks that by itself. */
SK_MUST_USE bool sk_set_check_current(const sk_set *set, sk_error *error);
bool sk_set_has_file(const sk_set *set, const char *name);
/* For a set that is made from this one, and must not take its place. */
SK_MUST_USE bool sk_set_check_elsewhere(const sk_set *set, const char *folder, sk_error *error);

#endif
