/* Some of a set's stimuli as a new set, with their IDs, pixels, columns and credits, under new conditions. */
#ifndef SK_SET_SUBSET_H
#define SK_SET_SUBSET_H

#include "base/manifest.h"
#include "stimkiln/set.h"

typedef struct {
    const char *name;
    const double *values; /* for each stimulus of the whole set */
} sk_subset_column;

typedef struct {
    const char *name;
    const char *const *conditions;
    size_t condition_count;
    int control;
    const int *condition_of; /* for each stimulus of the whole set; -1 leaves it out */
    const sk_subset_column *columns;
    size_t column_count;
    /* Adds to `subset` in set.json how the stimuli were chosen. */
    void (*describe)(sk_json_writer *json, const void *context);
    const void *context;
} sk_subset;

/* Commits `outdir`. The old condition becomes the column `source_condition`. Objects and categories that are left with
   no stimulus are dropped, and so are the masks made from stimuli that are. */
SK_MUST_USE bool sk_subset_write(const sk_set *set, const sk_subset *subset, int threads, sk_outdir *outdir,
                                 sk_error *error);

#endif
