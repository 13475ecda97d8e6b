/* The page, which holds its own style and figures. */
#ifndef SK_REPORT_PAGE_H
#define SK_REPORT_PAGE_H

#include "analysis/results.h"

/* Writes index.html and an SVG file for each of its figures. Adds a note for any figure that it cannot draw. */
SK_MUST_USE bool sk_page_write(sk_results *results, const sk_outdir *outdir, sk_error *error);

/* Appends how the numbers were made, and from what. */
void sk_page_methods(GString *page, const sk_results *results);

#endif
