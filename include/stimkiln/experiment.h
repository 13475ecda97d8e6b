/* Writing a set as an experiment for people. It is described in docs/experiments.md. */
#ifndef STIMKILN_EXPERIMENT_H
#define STIMKILN_EXPERIMENT_H

#include <stdio.h>

#include "stimkiln/set.h"

SK_BEGIN_API

typedef struct {
    const char *format; /* "jspsych" or "psychopy" */
    const char *folder;
    const char *design;           /* a YAML file with an `experiment` block; NULL for that of the set's recipe */
    const char *const *overrides; /* each like experiment.KEY=VALUE */
    size_t override_count;
    const char *jspsych; /* a folder to copy jsPsych from; NULL to load it from its CDN */
    int threads;         /* 0 means all */
    FILE *log;           /* for the balance and any warnings; may be NULL */
} sk_experiment_options;

/* Verifies the set first. The folder appears whole or not at all, and replaces only an earlier export. */
SK_MUST_USE bool sk_export_experiment(const sk_set *set, const sk_experiment_options *options, sk_error *error);

SK_END_API

#endif
