/* A copy of a finished set, with its stimuli matched to one another. */
#ifndef SK_SET_MATCH_H
#define SK_SET_MATCH_H

#include "recipe/matching.h"
#include "stimkiln/set.h"

/* Everything but the stimuli's pixels, and the columns that describe those, is copied as it is. 0 threads means all. */
SK_MUST_USE bool sk_set_match(const sk_set *set, const sk_match_settings *settings, uint64_t seed, const char *folder,
                              int threads, sk_error *error);

#endif
