/* What a section's set holds and who saw it, in words that a paper's Methods can start from. */
#ifndef SK_REPORT_SECTION_METHODS_H
#define SK_REPORT_SECTION_METHODS_H

#include "analysis/results.h"

/* Appends one paragraph. */
void sk_describe_section(GString *page, const sk_results *results, const sk_section *section);

#endif
