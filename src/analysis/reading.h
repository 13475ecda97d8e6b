/* One table while it is read. */
#ifndef SK_ANALYSIS_READING_H
#define SK_ANALYSIS_READING_H

#include "analysis/columns.h"
#include "analysis/lexicon.h"
#include "analysis/values.h"

/* The fields up to here say which block a row belongs to. */
enum { SK_BLOCK_FIELDS = SK_DISTRACTOR + 1 };

typedef struct {
    const sk_cell *cells[SK_BLOCK_FIELDS];
    sk_block *block;
    guint reading;
} sk_known_block;

typedef struct {
    sk_results *results;
    sk_input *input;
    sk_section *section; /* NULL until the first row shows where the table belongs */
    sk_layout layout;
    int places[SK_FIELDS];                 /* in a batch's row, or -1 */
    int present[SK_FIELDS], present_count; /* the fields that have a place */
    sk_known_block *known_blocks;          /* a cache that all tables share */
    guint number;                          /* which tells their entries apart */
    char *default_observer;
    GHashTable *given; /* the rows of a summary table so far */
    bool rt_in_seconds;
    GHashTable *raw_trials; /* from sk_raw_trials_new; all tables share it */
    struct sk_raw *raw;     /* NULL for any other table */

    /* The row: */
    const sk_cell *cells[SK_FIELDS]; /* empty where the table lacks the field */
    unsigned line;
} sk_reading;

void sk_reading_clear(sk_reading *from);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_reading, sk_reading_clear)
/* Once the layout is known, gives the columns to stream, as an array of int that the caller frees. */
GArray *sk_place_fields(sk_reading *from, sk_csv_reader *reader);
/* Fills `cells` from a row. Only raw results have rows that are no trials. */
SK_MUST_USE bool sk_take_trial(sk_reading *from, const sk_csv_batch *batch, size_t row, bool *is_trial,
                               sk_error *error);

/* Each adds the row to its block. */
SK_MUST_USE bool sk_read_trial(sk_reading *from, sk_block *block, sk_error *error);
SK_MUST_USE bool sk_read_condition_summary(sk_reading *from, sk_block *block, sk_error *error);
SK_MUST_USE bool sk_read_confusion_count(sk_reading *from, sk_block *block, sk_error *error);

/* The cell's text, but empty for what R, pandas and Excel write in place of an empty cell. */
const char *sk_filled_text(const sk_reading *from, sk_field field);
/* "FILE:LINE: 'COLUMN' is 'TEXT'. REMEDY". */
bool sk_bad_cell(const sk_reading *from, sk_field field, const char *remedy, sk_error *error);
/* Without the target's duration, which that cell or its own may give; NaN if neither does. NULL on an error. */
SK_MUST_USE const char *sk_read_people_masking(const sk_reading *from, double *duration_ms, sk_error *error);
SK_MUST_USE bool sk_read_share(const sk_reading *from, sk_field field, double *share, sk_error *error);

#endif
