/* Finding random disks that cover a wanted share of an object. The search runs on bit masks of the object's box. */
#ifndef SK_OPS_COVER_H
#define SK_OPS_COVER_H

#include "base/random.h"
#include "image/cutout.h"

enum { SK_MAX_RADIUS_PX = 4000 }; /* square roots in single precision give exact disks up to here */

/* A disk holds the pixels with dx^2 + dy^2 <= radius^2. */
typedef struct {
    int *x, *y, *radius;
    int count;
} sk_disks;

typedef struct {
    double hidden;
    int radius_px[2];
    double tolerance;
} sk_cover_goal;

typedef struct sk_cover sk_cover;

sk_cover *sk_cover_new(void);
void sk_cover_free(sk_cover *cover);
/* Borrows `object` until it is given another. */
void sk_cover_take_object(sk_cover *cover, const sk_cutout *object, int canvas_px);
/* Forgets what earlier searches hid. */
void sk_cover_reveal(sk_cover *cover);

/* Finds disks that hide the goal's share, inside them or else outside. They are lent until the next search.
   `all_hidden` gets the share that all searches since sk_cover_reveal hide between them. */
SK_MUST_USE const sk_disks *sk_cover_search(sk_cover *cover, const sk_cover_goal *goal, bool hide_inside,
                                            sk_random random, double *all_hidden, sk_error *error);

#endif
