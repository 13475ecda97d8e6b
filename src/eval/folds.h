/* Keeping the photograph that a readout is scored on out of its training. */
#ifndef SK_EVAL_FOLDS_H
#define SK_EVAL_FOLDS_H

#include "base/error.h"
#include "stimkiln/set.h"

enum { SK_MAX_FOLDS = 10 };

/* For each object, one that stands for all those linked to it by a chain of shared hashes. Free with g_free. */
size_t *sk_photographs_of_objects(const sk_set *set);

/* The objects whose photograph is in no control image. If one does show the same thing as a control image, under
   another name, nothing keeps that image out of the training. */
size_t sk_count_without_control(const sk_set *set);

/* Fills a fold for each object. Objects linked by a chain of shared hashes get the same one, each fold takes about
   the same share of every category's control images, and each leaves some of every category to train on.
   Photographs with no control image are dealt out in turn. */
SK_MUST_USE bool sk_assign_folds(const sk_set *set, size_t *object_folds, size_t *fold_count, sk_error *error);

/* Fails, naming it, if a photograph or a stimulus's pixels are in both sets. */
SK_MUST_USE bool sk_check_disjoint(const sk_set *training, const sk_set *test, sk_error *error);
/* The same for the photographs that weights were trained on, as sk_photograph_keys lists them. */
SK_MUST_USE bool sk_check_unseen(const char *photographs, const sk_set *test, sk_error *error);
/* Whether that check may miss a shared photograph. */
bool sk_overlap_is_unknown(const char *photographs, const sk_set *test);

#endif
