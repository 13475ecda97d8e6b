/* The photographs that were decoded last, kept for their other objects and conditions. Any thread may use them. */
#ifndef SK_SOURCES_PICTURES_H
#define SK_SOURCES_PICTURES_H

#include "image/codec.h"
#include "sources/source.h"

typedef struct sk_pictures sk_pictures;

sk_pictures *sk_pictures_new(int threads);
void sk_pictures_free(sk_pictures *pictures);

/* Gives a share in what sk_image_read_for gives. `reading` is the same whenever the photograph is. One picture for
   each thread is always kept, and more while they take up less than `kept_bytes`. */
SK_MUST_USE sk_shared_picture *sk_pictures_take(sk_pictures *pictures, const sk_photograph *photograph,
                                                sk_read_request reading, int size_px, size_t kept_bytes,
                                                sk_error *error);

#endif
