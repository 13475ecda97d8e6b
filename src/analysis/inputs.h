/* Where trials come from: runs, folders of runs, and tables. */
#ifndef SK_ANALYSIS_INPUTS_H
#define SK_ANALYSIS_INPUTS_H

#include "eval/run.h"

typedef struct {
    char *path;   /* of the run or the table */
    char *trials; /* the CSV file */
    sk_hash hash; /* of that file */
    sk_run *run;  /* NULL for a table on its own */
} sk_input;

/* An array of sk_input in the order given. A run's own trials.csv stands for the run. */
SK_MUST_USE GPtrArray *sk_find_inputs(const char *const *paths, size_t count, sk_error *error);

#endif
