/* A hash of everything that a built set follows from: the program, the recipe, and the content of its inputs. */
#ifndef SK_SET_FINGERPRINT_H
#define SK_SET_FINGERPRINT_H

#include "set/studio.h"

SK_MUST_USE bool sk_fingerprint(const sk_studio *studio, sk_hash *fingerprint, sk_error *error);
/* The same without the machine's libraries and instruction set. The studio need not be for drawing. */
SK_MUST_USE bool sk_hash_inputs(const sk_studio *studio, sk_hash *inputs, sk_error *error);

#endif
