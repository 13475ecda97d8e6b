/* The results as tables. The caller frees what is returned. */
#ifndef SK_REPORT_TABLES_H
#define SK_REPORT_TABLES_H

#include "analysis/results.h"

GString *sk_accuracy_csv(const sk_results *results);
GString *sk_confusion_csv(const sk_results *results);

/* Each appends one section's accuracies. */
void sk_accuracy_html(GString *page, const sk_section *section);
void sk_accuracy_text(GString *text, const sk_section *section);

/* NULL, and nothing, if no observer has reaction times. */
GString *sk_reaction_csv(const sk_results *results);
void sk_reaction_html(GString *page, const sk_section *section);

#endif
