/* The results as tables. */
#ifndef SK_REPORT_TABLES_H
#define SK_REPORT_TABLES_H

#include "analysis/comparison.h"
#include "report/frame.h"

/* Attaches every CSV table that the results have rows for. */
void sk_attach_tables(sk_page *page, const sk_results *results);

/* Each appends one section's, for the page or for a terminal. */
void sk_accuracy_html(GString *page, const sk_section *section);
void sk_accuracy_text(GString *text, const sk_section *section);
void sk_findings_html(GString *page, const sk_section *section);
void sk_findings_text(GString *text, const sk_section *section);
/* Nothing if no observer has reaction times. */
void sk_reaction_html(GString *page, const sk_section *section);
void sk_audit_html(GString *page, const sk_section *section);

/* Such as "r = 0.70, p = 0.004"; empty if the section lacks that finding. Free with g_free. */
char *sk_finding_text(const sk_section *section, const char *name);

#endif
