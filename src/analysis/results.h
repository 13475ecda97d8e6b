/* All that a report says, from reading its inputs to the last test. */
#ifndef SK_ANALYSIS_RESULTS_H
#define SK_ANALYSIS_RESULTS_H

#include "analysis/section.h"

typedef struct {
    const sk_report_options *options;
    GPtrArray *inputs, *sections;
    GPtrArray *observers; /* of all sections, with their people */
    sk_names *notes;      /* what a reader must know before using the numbers */
} sk_results;

/* Borrows `options`. */
SK_MUST_USE sk_results *sk_results_read(const sk_report_options *options, sk_error *error);
void sk_results_note(sk_results *results, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sk_results_free(sk_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_results, sk_results_free)

#endif
