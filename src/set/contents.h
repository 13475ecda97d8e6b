/* Which stimuli a recipe makes, and in what order. */
#ifndef SK_SET_CONTENTS_H
#define SK_SET_CONTENTS_H

#include "set/draft.h"
#include "set/studio.h"

/* Fills in the draft's description, objects, scenes and stimuli. They point into the studio. */
SK_MUST_USE bool sk_list_contents(const sk_studio *studio, sk_draft *draft, sk_error *error);

#endif
