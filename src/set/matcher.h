/* Matching all stimuli of a set to one another. Each step's target is pooled in a pass over them all, in sums whose
   order is fixed or does not matter, so any thread, part or resumed build arrives at the same one. */
#ifndef SK_SET_MATCHER_H
#define SK_SET_MATCHER_H

#include "recipe/matching.h"
#include "set/draft.h"

typedef struct {
    const sk_match_settings *settings;
    sk_image shape;
    const sk_stimulus *stimuli;
    size_t count, group;     /* `group` is as in sk_shard_plan */
    sk_stimulus_maker *make; /* makes a stimulus as it is before matching */
    void *context;
    uint64_t seed;
    int threads;
    bool makes_cheaply; /* as when it only reads, so that keeping stimuli between passes may not pay */
} sk_match_request;

typedef struct sk_matcher sk_matcher;

/* Finds the targets. Borrows what the request points to. */
SK_MUST_USE sk_matcher *sk_matcher_new(sk_match_request request, sk_error *error);
void sk_matcher_free(sk_matcher *matcher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_matcher, sk_matcher_free)

/* An sk_stimulus_maker. An index past the request's stimuli leaves `stimulus` alone to say what is made. */
SK_MUST_USE bool sk_matcher_make(void *matcher, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels,
                                 sk_error *error);

#endif
