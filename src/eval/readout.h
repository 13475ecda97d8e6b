/* From a network's activity to a score for each class. */
#ifndef SK_EVAL_READOUT_H
#define SK_EVAL_READOUT_H

#include "base/json.h"
#include "eval/folds.h"
#include "eval/forward.h"

typedef enum { SK_READOUT_NONE, SK_READOUT_CV, SK_READOUT_FIT } sk_readout_kind;

typedef struct {
    sk_readout_kind kind;
    const sk_set *set;
    sk_set *training;               /* fit */
    size_t *object_folds;           /* cv */
    size_t objects_without_control; /* cv */
    size_t fold_count;              /* classifiers to fit */
    /* What the scores' columns are: the set's categories, then any that only the training set has. Empty for none. */
    GPtrArray *classes;
    /* Known after sk_readout_run. */
    double penalties[SK_MAX_FOLDS];
    float *scores; /* [stimuli, width] */
    size_t width;
} sk_readout;

/* Makes every check that needs no network. `choice` is cv, fit:SET or none. `set` must outlive the result. */
SK_MUST_USE sk_readout *sk_readout_plan(const char *choice, const sk_set *set, sk_error *error);
/* `observer` labels the progress line. */
SK_MUST_USE bool sk_readout_run(sk_readout *readout, const sk_engine *engine, const char *observer, sk_error *error);
/* The class with the highest score; a tie goes to the lowest. */
size_t sk_readout_response(const sk_readout *readout, size_t stimulus);
/* Writes its kind and settings into the open object. */
void sk_readout_describe(const sk_readout *readout, sk_json_writer *json);
void sk_readout_free(sk_readout *readout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_readout, sk_readout_free)

#endif
