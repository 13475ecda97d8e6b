/* A hash of everything that a built set follows from: the program, the recipe, and the content of its inputs. */
#ifndef SK_SET_FINGERPRINT_H
#define SK_SET_FINGERPRINT_H

#include "set/studio.h"

SK_MUST_USE bool sk_fingerprint(const sk_studio *studio, sk_hash *fingerprint, sk_error *error);

#endif
