/* Turning runs and tables of trials into a page, figures and tables. They are described in docs/evaluation.md. */
#ifndef STIMKILN_REPORT_H
#define STIMKILN_REPORT_H

#include <stddef.h>
#include <stdio.h>

#include "stimkiln/error.h"

typedef struct {
    const char *const *inputs; /* runs, folders of runs, and CSV files */
    size_t input_count;
    const char *output; /* a folder */
    /* Once the folder is whole, these get a short table and the page's notes. Either may be NULL. */
    FILE *summary, *notes;
} sk_report_options;

SK_MUST_USE bool sk_report(const sk_report_options *options, sk_error *error);

#endif
