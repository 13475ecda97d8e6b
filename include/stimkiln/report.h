/* Turning runs and tables of trials into a page, figures and tables. They are described in docs/report.md. */
#ifndef STIMKILN_REPORT_H
#define STIMKILN_REPORT_H

#include <stddef.h>
#include <stdio.h>

#include "stimkiln/error.h"

SK_BEGIN_API

/* A field that is 0 or NULL has its default. */
typedef struct {
    const char *const *inputs; /* runs, CSV files, and folders of either */
    size_t input_count;
    const char *output; /* a folder */
    /* Once the folder is whole, these get a short table and the page's notes. Either may be NULL. */
    FILE *summary, *notes;

    const char *const *humans; /* the tables of those whom the others are compared with */
    size_t human_count;
    const char *models;         /* a table of networks' sizes and recurrence */
    const char *const *columns; /* each FIELD=COLUMN,... */
    size_t column_count;
    double min_accuracy;         /* participants below it are excluded */
    double min_rt_ms, max_rt_ms; /* people's trials outside them are excluded */
    double hard_below;           /* the accuracy below which a condition is hard; default 0.9 */
    bool keep_contradictory;     /* use the confusions of those whose responses contradict their scores */
    bool drop_mistimed;          /* exclude trials whose target or mask missed its frames */
    int threads;
} sk_report_options;

SK_MUST_USE bool sk_report(const sk_report_options *options, sk_error *error);

/* Brings the stimuli and human trials of Maniquet et al. (2025) into `folder`, as set/ and human.csv. `source` is an
   address or a folder that holds the authors' files; NULL means their repository. */
SK_MUST_USE bool sk_fetch_maniquet2025(const char *source, const char *folder, int threads, sk_error *error);

SK_END_API

#endif
