/* A run's folder: writing it, and reading back what it says of itself. */
#ifndef SK_EVAL_RUN_H
#define SK_EVAL_RUN_H

#include "base/manifest.h"
#include "eval/readout.h"
#include "stimkiln/eval.h"

#define SK_RUN_INDEX "run.json"
#define SK_RUN_TRIALS "trials.csv"
#define SK_RUN_OUTPUTS "outputs.safetensors"
/* Part of the name of every observer with random weights. */
#define SK_UNTRAINED "(untrained)"

typedef struct {
    const char *observer;
    const char *weights; /* as the user named them */
    const sk_engine *engine;
    const sk_readout *readout;
} sk_evaluation;

/* Writes every file and commits the folder. */
SK_MUST_USE bool sk_run_write(const sk_evaluation *evaluation, sk_outdir *outdir, sk_error *error);

/* Read-only. `index` owns the texts. */
typedef struct {
    char *path;
    sk_json *index;
    sk_manifest *manifest;
    const char *version, *observer, *model, *device, *instruction_set, *precision;
    const char *weights, *weights_hash;
    bool untrained;
    const char *set_name, *set_hash, *set_relative_path, *set_absolute_path;
    const char *readout;                       /* cv or fit */
    const char *training_name, *training_hash; /* fit; otherwise "" */
    uint64_t folds, objects_without_control, steps, input_size;
    GPtrArray *classes; /* the first `category_count` are the set's categories */
    size_t category_count;
} sk_run;

/* Checks every file's hash. A run without trials is refused. */
SK_MUST_USE sk_run *sk_run_open(const char *path, sk_error *error);
void sk_run_close(sk_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_run, sk_run_close)

/* The run's set, verified. Fails if it has moved or changed since. */
SK_MUST_USE sk_set *sk_run_open_set(const sk_run *run, sk_error *error);

#endif
