#ifndef SK_REPORT_THUMBNAIL_H
#define SK_REPORT_THUMBNAIL_H

#include "stimkiln/set.h"

/* A stimulus as a small PNG, to put into a page. Free with g_free. */
SK_MUST_USE char *sk_thumbnail_base64(const sk_set *set, size_t stimulus, sk_error *error);

#endif
