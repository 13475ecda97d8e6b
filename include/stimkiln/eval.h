/* Running one network over a stimulus set. The readouts and the run's files are described in docs/evaluation.md. */
#ifndef STIMKILN_EVAL_H
#define STIMKILN_EVAL_H

#include <stddef.h>

#include "stimkiln/error.h"

enum { SK_RUN_FORMAT = 1, SK_MAX_OBSERVER_BYTES = 200 };

typedef struct {
    const char *set, *output; /* folders */
    const char *model;
    const char *weights; /* a safetensors file or random:SEED */
    const char *readout; /* cv, fit:SET or none; NULL for cv */
    const char *device;  /* auto or cpu; NULL for auto */
    const char *name;    /* of the observer; NULL for the model's. Random weights add " (untrained)" */
    int threads;         /* 0 for all */
} sk_eval_options;

typedef struct {
    char observer[SK_MAX_OBSERVER_BYTES + 1];
    size_t stimuli;
    size_t trials, correct;         /* 0 with the readout none */
    size_t objects_without_control; /* with cv; if there are any, show SK_NO_CONTROL_WARNING */
} sk_eval_summary;

#define SK_NO_CONTROL_WARNING                                                                                          \
    "objects have no control image, so the cv readout takes them for photographs that it never trained on. If they "   \
    "are control objects under other names, their scores are inflated: give each object one name in all conditions, "  \
    "and pack again."

/* Writes the run, whole or not at all. Fitting a readout sets OpenBLAS to one thread for the whole process. */
SK_MUST_USE bool sk_eval(const sk_eval_options *options, sk_eval_summary *summary, sk_error *error);

#endif
