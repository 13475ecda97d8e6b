/* The end of the report's page. It describes only the methods that these results used. */
#ifndef SK_REPORT_METHODS_H
#define SK_REPORT_METHODS_H

#include "analysis/results.h"

/* Each appends its part: how the numbers were made, and from what. */
void sk_page_methods(GString *page, const sk_results *results);
void sk_page_provenance(GString *page, const sk_results *results);

#endif
