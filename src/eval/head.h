/* Which of a network's own outputs stand for which class: the readouts head and map. */
#ifndef SK_EVAL_HEAD_H
#define SK_EVAL_HEAD_H

#include "base/hash.h"
#include "stimkiln/set.h"

typedef struct {
    size_t count;
    const char *const *names; /* NULL if nobody has named them */
    const char *named_by;     /* for messages */
} sk_head_outputs;

typedef struct {
    size_t outputs;
    GPtrArray *classes; /* the set's categories, then any others */
    GPtrArray *members; /* for each class, a GArray of its outputs as size_t, rising */
    sk_hash hash;       /* of the classes and their members */
} sk_pooling;

/* The first of the set's categories that the outputs' names lack, or NULL. */
const char *sk_head_lacks(const sk_head_outputs *outputs, const sk_set *set);

/* Each output is a class. */
SK_MUST_USE sk_pooling *sk_pooling_by_name(const sk_head_outputs *outputs, const sk_set *set, sk_error *error);
/* From a table with the columns class and category. */
SK_MUST_USE sk_pooling *sk_pooling_from_map(const char *path, const sk_head_outputs *outputs, const sk_set *set,
                                            sk_error *error);
/* A class's score is the log of the mean of exp(logit) over its outputs, which for one output is its logit. */
void sk_pooling_score(const sk_pooling *pooling, const float *logits, float *scores);
void sk_pooling_free(sk_pooling *pooling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_pooling, sk_pooling_free)

#endif
