/* The method of Kar et al. (2019): I1, challenge images, solution times and predictivity. See docs/neural.md. */
#ifndef STIMKILN_NEURAL_H
#define STIMKILN_NEURAL_H

#include <stddef.h>
#include <stdio.h>

#include "stimkiln/error.h"

SK_BEGIN_API

/* In milliseconds from the image's onset. It takes the bins whose centres are from `from_ms` up to, but not including,
   `to_ms`. */
typedef struct {
    double from_ms, to_ms;
} sk_time_window;

/* Lists end with NULL. Whatever is NULL or 0 has its default. */
typedef struct {
    const char *output;            /* a folder */
    const char *recordings;        /* a CSV or safetensors file, or a table of solution times */
    const char *behaviour;         /* two-choice trials in a table or a folder, or a table of I1 */
    const char *const *columns;    /* what those trials call a field: each FIELD=COLUMN,... */
    const char *const *features;   /* runs, folders of runs and safetensors files */
    const char *const *layers;     /* the names of those to use */
    const int *step;               /* at which the first network's last layer decides the groups */
    const char *groups;            /* a table or a set that names them instead */
    const char *const *properties; /* tables with a row for each image */
    const double *level;           /* the I1 that counts as solved, in place of each image's behavioural one */
    const sk_time_window *response, *baseline;
    bool included_sites_only, unbalanced, fold_by_image;
    double cost; /* the SVMs' C; by default it is tuned on each training set */
    int folds, splits, principal_components, pls_components;
    int seed, threads;
    FILE *summary, *notes; /* get the main results and the page's notes, once the folder is whole; may be NULL */
} sk_neural_options;

/* Both set OpenBLAS to one thread for the whole process. */

/* Writes a page, figures and tables of every analysis that the inputs allow. */
SK_MUST_USE bool sk_neural(const sk_neural_options *options, sk_error *error);
/* Writes a set of the challenge and control images of `behaviour` and one run. */
SK_MUST_USE bool sk_challenge(const sk_neural_options *options, sk_error *error);

SK_END_API

#endif
