/* A set's images at a network's input size. */
#ifndef SK_EVAL_FEED_H
#define SK_EVAL_FEED_H

#include "base/error.h"
#include "image/taps.h"
#include "stimkiln/set.h"

typedef struct sk_resizing_worker sk_resizing_worker;

typedef struct {
    const sk_set *set;
    int input_size, threads;
    double crop;
    sk_resizing_worker *workers;
    int scratch_fd;      /* -1 unless images are kept */
    _Atomic(bool) *kept; /* by image */
} sk_feed;

/* `crop` is the side of a central square as a share of the shorter side, or 0 for the whole image. */
sk_feed *sk_feed_new(const sk_set *set, int input_size, double crop, int threads);
/* From now on each image is read and resized once, and kept in a nameless file in `folder` for the runs that follow.
   Those that find no room there are resized again. */
void sk_feed_keep(sk_feed *feed, const char *folder);
/* `image` counts the stimuli, then the masks. Threads may call it at once, each with its own `worker`. */
SK_MUST_USE bool sk_feed_read(sk_feed *feed, size_t image, int worker, uint8_t *pixels, sk_error *error);
/* Whether a back end that can resize should be given the originals. */
bool sk_feed_offers_originals(const sk_feed *feed);
SK_MUST_USE bool sk_feed_read_original(const sk_feed *feed, size_t image, uint8_t *pixels, sk_error *error);
/* How the set's width or height is resized. */
sk_axis sk_feed_axis(const sk_feed *feed, int length);
void sk_feed_free(sk_feed *feed);

/* Which of the set's masks follows a stimulus. Its own, or one that follows from its ID and the number of masks. */
size_t sk_mask_for(const sk_set *set, size_t stimulus);

#endif
