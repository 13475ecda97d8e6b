/* A mask of one object, in whichever form a user has saved it. One that could mean two regions is refused. */
#ifndef SK_SOURCES_OBJECT_MASK_H
#define SK_SOURCES_OBJECT_MASK_H

#include "image/region.h"

SK_MUST_USE bool sk_read_object_mask(const char *path, sk_region *region, sk_error *error);

#endif
