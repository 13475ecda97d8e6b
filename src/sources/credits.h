/* The licences and addresses of photographs whose own source does not give them. */
#ifndef SK_SOURCES_CREDITS_H
#define SK_SOURCES_CREDITS_H

#include "base/error.h"
#include "ops/param.h"
#include "stimkiln/set.h"

typedef struct sk_credits sk_credits;

/* `file`, if one is given, is a CSV or a COCO file. `licence`, which may be NULL, stands where none is known. Both are
   borrowed. */
SK_MUST_USE sk_credits *sk_credits_read(const sk_path *file, const char *licence, sk_error *error);
void sk_credits_free(sk_credits *credits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_credits, sk_credits_free)

/* Fills in the credit of the file `credit->source` with text that it lends. `original` gets the table's name for the
   photograph that the file was cut from, or NULL. A file that the table lacks is an error. */
SK_MUST_USE bool sk_credits_apply(const sk_credits *credits, sk_credit *credit, const char **original, sk_error *error);

#endif
