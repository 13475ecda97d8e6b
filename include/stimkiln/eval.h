/* Running networks over a stimulus set. The options, readouts and files are described in docs/evaluation.md. */
#ifndef STIMKILN_EVAL_H
#define STIMKILN_EVAL_H

#include <stddef.h>
#include <stdio.h>

#include "stimkiln/error.h"

SK_BEGIN_API

enum { SK_RUN_FORMAT = 1, SK_MAX_OBSERVER_BYTES = 200 };

/* Lists end with NULL. Whatever is NULL or 0 has its default. */
typedef struct {
    const char *set, *output; /* folders */
    /* Every model runs with all the weights. If that makes several runs, each gets a folder in `output`. */
    const char *const *models;  /* names, or ONNX files, which take no weights */
    const char *const *weights; /* each a file, pretrained, random:SEED or random:FIRST-LAST */
    const char *readout;        /* head, cv, fit:SET, map:FILE or none */
    const char *const *classes; /* what the head's outputs stand for, in order */
    const char *device;         /* auto, cpu or cuda */
    const char *precision;      /* fp32, or on a GPU tf32 or fp16 */
    const char *name;           /* of the observer, in place of the model's. Random weights add " (untrained)" */
    const int *seed;            /* of the training of a file, so that it is pooled with others of the observer */
    int threads;
    int input_size;          /* of an ONNX model that leaves it open */
    double crop;             /* the side of a central square, as a share of the stimulus's shorter side */
    const double *mean, *sd; /* three of each, or both NULL */
    int steps;               /* also asks for responses at every step */
    const char *schedule;
    int mask_step;               /* the first that sees a mask */
    double threshold;            /* the confidence that sets a reaction time */
    const char *const *features; /* layers to save */
    FILE *messages;              /* for warnings and a line on each run; may be NULL */
} sk_eval_options;

/* Checks every run before it starts any, then writes each one whole or not at all. Fitting a readout sets OpenBLAS to
   one thread for the whole process. */
SK_MUST_USE bool sk_eval(const sk_eval_options *options, sk_error *error);

SK_END_API

#endif
