/* Giving all objects the same distribution of luma. Each pixel counts by its opacity. */
#ifndef SK_IMAGE_EQUALISE_H
#define SK_IMAGE_EQUALISE_H

#include "image/cutout.h"
#include "image/moments.h"

typedef enum { SK_EQUALISE_HISTOGRAM, SK_EQUALISE_MEAN_SD, SK_EQUALISE_NONE } sk_equalisation;

/* Pooled over objects, starting from zeros. Whole numbers make the order of pooling irrelevant. */
typedef struct {
    uint64_t histogram[256];
    uint64_t objects;
    uint64_t sum_of_means, sum_of_sds; /* in millionths of a grey level */
} sk_luma_pool;

/* The pool of one object. */
sk_luma_pool sk_cutout_lumas(const sk_cutout *cutout);
void sk_luma_pool_add(sk_luma_pool *pool, const sk_luma_pool *more);

/* Chroma is kept, except where it must shrink for the new luma to be a colour at all. An object whose mean and SD
   are both nearer than `tolerance` to those of the average object is left alone. */
void sk_equalise(const sk_cutout *cutout, sk_equalisation method, double tolerance, const sk_luma_pool *target);

#endif
