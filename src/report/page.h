/* The report's page. */
#ifndef SK_REPORT_PAGE_H
#define SK_REPORT_PAGE_H

#include "analysis/results.h"
#include "report/frame.h"

/* With its figures and tables. The caller frees it. */
SK_MUST_USE sk_page *sk_report_page(const sk_results *results, sk_error *error);

#endif
