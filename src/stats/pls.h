/* Partial least squares regression of many targets, each on its own, on principal components. */
#ifndef SK_STATS_PLS_H
#define SK_STATS_PLS_H

#include "stats/pca.h"

/* `targets` is [targets, training points], each row centred. Makes `predicted`, [targets, test points]. Inputs are not
   scaled. A fit that is already exact takes no more components, so enough of them give ordinary least squares. */
SK_MUST_USE bool sk_pls_predict(const sk_pca *inputs, const sk_matrix *targets, size_t components, sk_matrix *predicted,
                                sk_error *error);

#endif
