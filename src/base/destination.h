/* The place that -o names for a folder, and what must not be lost of the folder that is there now. */
#ifndef SK_BASE_DESTINATION_H
#define SK_BASE_DESTINATION_H

#include "base/marker.h"

typedef struct {
    char *typed; /* the path as the user gave it */
    char *final; /* absolute, with links resolved */
    char *kind;
    sk_inspection earlier;
} sk_destination;

/* Makes the folders above it, and refuses a place that no folder can be moved to. The caller clears `place`, even after
   a failure. */
SK_MUST_USE bool sk_destination_find(const char *path, const char *kind, sk_destination *place, sk_error *error);
/* Refuses a folder that may not be replaced. */
SK_MUST_USE bool sk_destination_check(sk_destination *place, sk_error *error);
/* After the check: copies the files that someone has edited to beside the folder, and says so on standard error. */
SK_MUST_USE bool sk_destination_save_edited(const sk_destination *place, sk_error *error);
void sk_destination_clear(sk_destination *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_destination, sk_destination_clear)

#endif
