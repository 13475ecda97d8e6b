/* How a section's observers compare with each other and with its people. What is undefined is NaN. */
#ifndef SK_ANALYSIS_COMPARISON_H
#define SK_ANALYSIS_COMPARISON_H

#include "analysis/people.h"
#include "analysis/rows.h"
#include "stats/tests.h"

enum { SK_RESAMPLES = 1000 };
#define SK_ALPHA 0.05

typedef struct {
    double value;
    sk_interval interval; /* by the bootstrap */
    double seed_margin;   /* the paper's 95% margin, from the seeds alone */
} sk_estimate;

typedef struct {
    const sk_observer *observer;
    sk_summary accuracy, by_difficulty[2]; /* over its seeds' means; easy, then hard */
    sk_estimate fits[SK_MAX_VIEWS][SK_MEASURES];
    guint conditions;               /* that it shares with the people */
    bool objects_resampled;         /* its own */
    bool pools_other_conditions;    /* than the people, in some seed's confusions */
    double participant_confusion_r; /* of its seeds' pooled confusions, as the mean over participants */
    sk_estimate kappa;
} sk_standing;

typedef struct {
    guint a, b; /* standings */
    sk_test test;
} sk_pair_test;

/* Of the observers' accuracies in one condition with their overall accuracies. */
typedef struct {
    double with_accuracy, with_rank, spearman;
} sk_convergence;

typedef struct sk_comparison {
    guint count;
    sk_standing *standings; /* in the order of the section's observers */
    bool *tested;           /* by condition: some observer has it */
    bool people_objects_resampled;
    GArray *agreements;                   /* of sk_agreement */
    GArray *pooled_agreements;            /* over the conditions, which inflates them; without pairs of several seeds */
    double people_accuracy, people_kappa; /* over the conditions that are tested */
    GArray *contrasts;                    /* of sk_pair_test */
    sk_convergence *convergence;          /* by condition */
    GArray *findings;                     /* of sk_finding */
} sk_comparison;

/* Whether some observer has the condition. If none has any, all count. */
static inline bool sk_is_tested(const sk_section *section, guint condition)
{
    return !section->rows->len || section->comparison->tested[condition];
}

SK_MUST_USE bool sk_compare(sk_results *results, sk_section *section, sk_error *error);
void sk_comparison_free(sk_comparison *comparison);
/* An observer's unmasked accuracy less that in this row; NaN for a row of its main phase. */
double sk_row_masking_effect(const sk_observer *observer, guint row);

#endif
