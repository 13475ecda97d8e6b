/* What a set's stimuli measure, and whether one such value alone gives the category away. */
#ifndef SK_ANALYSIS_AUDIT_H
#define SK_ANALYSIS_AUDIT_H

#include "analysis/results.h"
#include "stats/tests.h"

typedef enum {
    SK_MEAN_LUMINANCE,
    SK_CONTRAST,
    SK_OBJECT_AREA,
    SK_HIDDEN_SHARE,
    SK_CLIPPED_SHARE,
    SK_PROPERTIES
} sk_audited_property;

typedef struct {
    sk_summary values;
    sk_test anova;   /* between categories, over objects */
    double accuracy; /* of the nearest category mean, leaving each object out; the mean over categories */
    double chance, corrected_p;
    bool predicts;
} sk_cue;

enum { SK_EXAMPLES = 4, SK_MOST_EXAMPLES = 200 };

typedef struct sk_audit {
    GArray *examples;              /* of size_t: stimuli to show, by condition. Their shards have been verified */
    guint examples_each;           /* SK_EXAMPLES, or with many conditions 1; a condition may have fewer */
    sk_cue (*cues)[SK_PROPERTIES]; /* by the set's condition */
} sk_audit;

const char *sk_property_name(sk_audited_property property);
/* If a file that it needs is damaged, the section gets a note and no audit. */
SK_MUST_USE bool sk_audit_set(sk_results *results, sk_section *section, sk_error *error);
void sk_note_no_audit(sk_results *results, const sk_section *section, const char *reason);
void sk_audit_free(sk_audit *audit);

#endif
