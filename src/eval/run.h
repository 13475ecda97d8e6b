/* A run's folder: writing it, and reading back what it says of itself. */
#ifndef SK_EVAL_RUN_H
#define SK_EVAL_RUN_H

#include "base/manifest.h"
#include "eval/scores.h"
#include "stimkiln/eval.h"

#define SK_RUN_INDEX "run.json"
#define SK_RUN_TRIALS "trials.csv"
#define SK_RUN_OUTPUTS "outputs.safetensors"
/* Part of the name of every observer with random weights. */
#define SK_UNTRAINED "(untrained)"
#define SK_NO_CONTROL_WARNING                                                                                          \
    "objects have no control image, so the cv readout takes them for photographs that it never trained on. If they "   \
    "are control objects under other names, their scores are inflated: give each object one name in all conditions, "  \
    "and pack again."
#define SK_UNKNOWN_PHOTOGRAPHS_WARNING                                                                                 \
    "the training set or the test set does not say which photographs its images come from, so the fit readout could "  \
    "rule out only identical images. If the sets share photographs, the scores are inflated: pack them from tables "   \
    "with a 'source' column."
#define SK_UNKNOWN_TRAINING_WARNING                                                                                    \
    "not all photographs of its training and of the test set are on record, so the two may share some, which would "   \
    "inflate the scores."
/* Takes their number and the first one's name. */
#define SK_OTHER_CLASSES_NOTE                                                                                          \
    "possible responses that are none of the set's categories, and so always wrong: %zu, the first '%s'."

typedef struct {
    const sk_eval_options *options;
    const char *observer;
    const char *weights; /* as the user named them */
    const sk_engine *engine;
    const sk_readout *readout;
    const sk_scores *scores;
    const sk_activations *activations;
} sk_evaluation;

static inline bool sk_has_every_step(const sk_eval_options *options)
{
    return options->steps || options->threshold;
}

/* Writes every file and commits the folder. */
SK_MUST_USE bool sk_run_write(const sk_evaluation *evaluation, sk_outdir *outdir, sk_error *error);

/* Writes what run.json says between its heading and its files. */
void sk_run_describe(const sk_evaluation *evaluation, const sk_outdir *outdir, sk_json_writer *json);

typedef struct {
    const char *schedule;
    uint64_t steps, mask_step; /* the second is 0 without a mask */
    bool every_step;
    uint64_t blind_steps;        /* a bit for each step whose output cannot depend on the stimulus */
    uint64_t steps_for_top_down; /* 0 without such connections */
    double threshold;            /* 0 without reaction times */
} sk_run_time;

/* Read-only. `index` owns the texts. */
typedef struct {
    char *path;
    sk_json *index;
    sk_manifest *manifest;
    const char *version, *observer, *model, *device, *instruction_set, *precision;
    const char *weights, *weights_hash;
    const char *weights_address; /* NULL unless they are the public checkpoint */
    /* Runs with one `training_hash` differ only in the seed of their training. NULL if the weights do not say. */
    const char *regimen, *training_hash;
    bool training_may_overlap; /* with the set */
    bool untrained, reconstructed;
    const char *set_name, *set_hash, *set_relative_path, *set_absolute_path;
    sk_readout_kind readout;
    const char *readout_source, *readout_hash; /* of the training set, the map or the head's classes; "" for cv */
    const char *classifier;                    /* in words; NULL unless one was fitted */
    bool photographs_unknown;
    uint64_t folds, objects_without_control, input_size;
    double crop;         /* 0 for none */
    char *normalisation; /* the mean and SD, in words */
    sk_run_time time;
    GPtrArray *classes; /* the first `category_count` are the set's categories */
    size_t category_count;
} sk_run;

/* Checks the hash of every file but the recorded layers. A run without trials is refused. */
SK_MUST_USE sk_run *sk_run_open(const char *path, sk_error *error);
/* The same for a run that may have no trials. It leaves out what the run says of its readout. */
SK_MUST_USE sk_run *sk_run_open_any(const char *path, sk_error *error);
void sk_run_close(sk_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_run, sk_run_close)

/* The run's set, whose pixels are not verified. Fails if it has moved or changed since. */
SK_MUST_USE sk_set *sk_run_open_set(const sk_run *run, sk_error *error);

#endif
