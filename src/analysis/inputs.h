/* Where trials come from: runs, tables, and folders of either. */
#ifndef SK_ANALYSIS_INPUTS_H
#define SK_ANALYSIS_INPUTS_H

#include "eval/run.h"
#include "stimkiln/report.h"

/* Counts of the trials in a file from jsPsych or PsychoPy. */
typedef struct {
    size_t trials, timed, missed, missed_targets, missed_masks;
    double refresh_hz, list;
} sk_timing;

typedef struct {
    char *path;       /* of the run or the table */
    char *trials;     /* the CSV file */
    sk_run *run;      /* NULL for a table on its own */
    char *experiment; /* from a file name in model-vs-human's form; otherwise NULL */
    bool human;
    /* Once it is read: */
    sk_hash hash;     /* of the CSV file */
    const char *form; /* what kind of table it is, in words */
    char *unread_columns;
    size_t rows;
    bool has_masking_column, has_masked_rows;
    sk_timing timing;
} sk_input;

/* An array of sk_input: the runs, the other tables, then people's. A run's own trials.csv stands for the run. */
SK_MUST_USE GPtrArray *sk_find_inputs(const sk_report_options *options, sk_error *error);

#endif
