#ifndef SK_STATS_SVM_KERNELS_H
#define SK_STATS_SVM_KERNELS_H

#include "base/isa.h"

enum { SK_SVM_PADDING = 32 };

/* The dual problem on some of the points, with the others' weights held. Arrays are padded to `pitch`, a multiple of
   SK_SVM_PADDING, and the padding can neither rise nor fall. */
typedef struct {
    size_t pitch;
    const float *dots, *squares; /* [points, pitch], and its diagonal */
    float *slopes;               /* of the dual objective along each weight, less any constant */
    float *no_rise, *no_fall;    /* infinity for a weight at that bound, and otherwise 0 */
    double *weights;
    const double *floors; /* a weight lies between its floor and that plus `cost` */
    double cost;
} sk_svm_part;

typedef struct {
    /* Moves pairs of weights until no slope that can rise is more than `gap` above one that can fall. Every instruction
       set gives the same bits. */
    void (*climb)(const sk_svm_part *part, float gap, size_t most_moves);
} sk_svm_kernels;

SK_ISA_DECLARE(sk_svm_kernels, sk_svm_loops);

#endif
