/* A linear classifier: ridge regression of +1 and -1 targets on z-scored features, with classes weighted equally. No
   feature's SD counts as less than a tenth of their mean SD. The penalty is the one of a fixed grid with the least
   leave-one-out squared error on the training rows. */
#ifndef SK_STATS_RIDGE_H
#define SK_STATS_RIDGE_H

#include "base/error.h"

enum { SK_RIDGE_PENALTIES = 15 };
/* Of the rows or the dimensions, whichever are fewer. Time grows with its cube, and memory with its square. */
enum { SK_RIDGE_LARGEST_ORDER = 16384 };

/* The grid: 0.1 to a million, in half decades. */
double sk_ridge_penalty(int index);

typedef struct {
    const float *const *features; /* `count` rows of `dimensions` finite values */
    const size_t *labels;         /* each class must occur */
    size_t count, dimensions, classes;
} sk_examples;

typedef struct {
    size_t dimensions, classes;
    double penalty;
    double *centre, *gain; /* a feature enters as (value - centre) * gain */
    double *weights;       /* [classes, dimensions] */
} sk_ridge;

/* Works on the calling thread alone, and sets OpenBLAS to one thread for the whole process: its sums depend on its
   thread count. Several fits may run at once. */
SK_MUST_USE sk_ridge *sk_ridge_fit(const sk_examples *examples, sk_error *error);
/* The memory that a fit takes while it runs. */
size_t sk_ridge_fit_bytes(size_t count, size_t dimensions, size_t classes);
/* Fills a score for each class. */
void sk_ridge_score(const sk_ridge *ridge, const float *features, float *scores);
void sk_ridge_free(sk_ridge *ridge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_ridge, sk_ridge_free)

#endif
