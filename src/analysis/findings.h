/* The tests of the paper's Results, each with a name for tables and a text for readers. */
#ifndef SK_ANALYSIS_FINDINGS_H
#define SK_ANALYSIS_FINDINGS_H

#include "analysis/comparison.h"

typedef enum { SK_PLAIN_VALUE, SK_DIFFERENCE, SK_CORRELATION, SK_VARIANCE, SK_COEFFICIENT } sk_finding_kind;

typedef struct {
    char *name, *text;
    sk_finding_kind kind;
    sk_test test; /* a plain value is its estimate */
    bool headline;
} sk_finding;

void sk_list_findings(sk_results *results, sk_section *section);
/* NULL if it is undefined. */
const sk_finding *sk_find_finding(const sk_section *section, const char *name);

#endif
