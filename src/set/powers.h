/* The targets of equalise_power: each is pooled in a pass over all objects, drawn up to that step. */
#ifndef SK_SET_POWERS_H
#define SK_SET_POWERS_H

#include "set/studio.h"

/* Fills the studio's table of them. */
SK_MUST_USE bool sk_pool_powers(const sk_studio *studio, sk_error *error);

#endif
