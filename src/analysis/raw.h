/* The files that jsPsych and PsychoPy save: a row for each event, of which some are trials. */
#ifndef SK_ANALYSIS_RAW_H
#define SK_ANALYSIS_RAW_H

#include "analysis/reading.h"

/* Whether it has stim_id, and the marks of either program. */
bool sk_is_raw(const sk_csv_file *file);
/* Finds the fields that are not `settled`. */
SK_MUST_USE bool sk_lay_out_raw(sk_layout *layout, const bool *settled, sk_error *error);

/* Remembers where each trial was read, to refuse one that comes twice. */
GHashTable *sk_raw_trials_new(void);
/* Adds the further columns that it needs to `columns`, with sk_place_column. Free with g_free. */
struct sk_raw *sk_raw_new(const sk_reading *from, sk_csv_reader *reader, GArray *columns);
/* Turns the cells of `from` into those of a trial, and counts its timing. `row` is the batch's. */
SK_MUST_USE bool sk_take_raw_row(sk_reading *from, const sk_cell *const *row, bool *is_trial, sk_error *error);
/* Once the table is read, and once all are. */
void sk_note_raw_table(const sk_reading *from);
void sk_note_timing(sk_results *results);

#endif
