/* Linear support vector machines, one for each class against the rest. Each minimises |w|^2 / 2 + cost x the sum of the
   hinge losses, with a bias that is not penalised. */
#ifndef SK_STATS_SVM_H
#define SK_STATS_SVM_H

#include "stats/matrix.h"

/* At the solution, no training point's score misses the conditions for an optimum by more than this. */
#define SK_SVM_TOLERANCE 1e-7

enum { SK_SVM_COSTS = 11, SK_TUNING_FOLDS = 3 };

typedef struct {
    const sk_matrix *points;
    const size_t *labels; /* each of two or more classes must occur, and in two tuning folds if there are any */
    size_t classes;
    const size_t *tuning_folds; /* NULL, or for each point */
} sk_svm_training;

/* Makes `scores`, [test rows, classes]. With tuning folds it first sets `cost` to the one whose held-out scores, after
   a softmax, have the least log loss. Works on the calling thread alone, with 12 bytes for each pair of training rows.
 */
SK_MUST_USE bool sk_svm_scores(const sk_svm_training *training, double *cost, const sk_matrix *test, sk_matrix *scores,
                               sk_error *error);

/* That choice alone. `dots` are the points' dot products, in rows padded with zeros to `pitch`. */
SK_MUST_USE bool sk_svm_tune(const sk_svm_training *training, const float *dots, size_t pitch, double *cost,
                             sk_error *error);

#endif
