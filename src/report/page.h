/* The report's page. */
#ifndef SK_REPORT_PAGE_H
#define SK_REPORT_PAGE_H

#include "analysis/results.h"

/* Writes index.html, its figures and the tables. */
SK_MUST_USE bool sk_page_write(const sk_results *results, const sk_outdir *outdir, sk_error *error);

/* Each appends its part: how the numbers were made, and from what. */
void sk_page_methods(GString *page, const sk_results *results);
void sk_page_provenance(GString *page, const sk_results *results);
/* One paragraph on what a section's set holds and who saw it. */
void sk_describe_section(GString *page, const sk_results *results, const sk_section *section);

#endif
