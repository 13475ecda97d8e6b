/* How a network's activity becomes a score for each class, and the checks that this is fair. */
#ifndef SK_EVAL_READOUT_H
#define SK_EVAL_READOUT_H

#include "eval/folds.h"
#include "eval/head.h"

typedef enum {
    SK_READOUT_NONE,
    SK_READOUT_CV,
    SK_READOUT_FIT,
    SK_READOUT_HEAD,
    SK_READOUT_MAP,
    SK_READOUT_KINDS
} sk_readout_kind;

typedef struct {
    sk_readout_kind kind;
    const sk_set *set;
    sk_set *training;               /* fit */
    size_t *taught_classes;         /* cv and fit: the class of each category of the set that is trained on */
    size_t teacher_count;           /* the stimuli that some fold trains on */
    bool photographs_unknown;       /* fit: in either set, so the two may share some */
    size_t *object_folds;           /* cv */
    size_t objects_without_control; /* cv */
    size_t fold_count;              /* classifiers to fit at each step; 0 unless cv or fit */
    sk_pooling *pooling;            /* head and map */
    const char *origin;             /* of the pooling */
    /* What the scores' columns are: the set's categories, then any others. Empty for none. */
    GPtrArray *classes;
} sk_readout;

const char *sk_readout_name(sk_readout_kind kind);

/* `choice` is head, cv, fit:SET, map:FILE or none. It and `set` must outlive the result. One that has folds does not
   depend on `outputs`, and serves any network. */
SK_MUST_USE sk_readout *sk_readout_plan(const char *choice, const sk_set *set, const sk_head_outputs *outputs,
                                        sk_error *error);
/* Whether some fold trains on this stimulus, which is of the training set if there is one. */
bool sk_readout_learns_from(const sk_readout *readout, const sk_stimulus *stimulus);
void sk_readout_free(sk_readout *readout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_readout, sk_readout_free)

#endif
