/* A whole study from one file: sets, training, runs and a report. See docs/studies.md. */
#ifndef SK_STUDY_RUN_H
#define SK_STUDY_RUN_H

#include <stddef.h>
#include <stdio.h>

#include "stimkiln/error.h"
#include "stimkiln/part.h"

/* An option of a command that a study calls. A list of these ends with an empty one. */
typedef struct {
    const char *name; /* without dashes */
    bool repeatable, takes_file;
} sk_command_option;

typedef struct {
    const char *path;
    const char *const *overrides; /* each KEY=VALUE */
    size_t override_count;
    const char *folder;
    const char *program; /* the path of stimkiln, which does each step in a process of its own */
    const sk_command_option *eval_options, *report_options;
    const char *only;   /* a job or a kind of job; NULL for all */
    const char *expect; /* the fingerprint that the study must have; may be NULL */
    sk_part part;
    int threads;   /* 0 means all */
    bool on_slurm; /* submit the work and do none of it */
    FILE *plan;    /* if not NULL, gets what would be done, and nothing is */
    FILE *log;
} sk_study_options;

/* Does whatever is not finished, or whose inputs have changed. */
SK_MUST_USE bool sk_study_run(const sk_study_options *options, sk_error *error);

#endif
