/* Shuffling a fine-tuning set. Decoding a photograph costs more than drawing from it, so a few images of one photograph
   go into the same window, where they are made together and stored far apart. */
#ifndef SK_SET_SHUFFLE_H
#define SK_SET_SHUFFLE_H

#include "set/draft.h"
#include "sources/objects.h"

/* Reorders the plan's stimuli, fills in their making order, and marks the objects that share a photograph. */
void sk_shuffle(sk_draft *draft, const sk_shard_plan *plan, sk_objects *objects, sk_random random);

#endif
