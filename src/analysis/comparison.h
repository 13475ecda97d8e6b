/* How a section's observers compare with each other and with its people. What is undefined is NaN. */
#ifndef SK_ANALYSIS_COMPARISON_H
#define SK_ANALYSIS_COMPARISON_H

#include "analysis/people.h"
#include "stats/tests.h"

enum { SK_RESAMPLES = 1000, SK_MAX_COMPARED_CATEGORIES = 128 };
/* In error consistency, each observer is paired with at most this many peers on either side, and each seed too. */
enum { SK_MAX_PARTNERS = 50, SK_MAX_SEED_PARTNERS = 20 };
#define SK_ALPHA 0.05

typedef struct {
    double value;
    sk_interval interval; /* by the bootstrap */
    double seed_margin;   /* the paper's 95% margin, from the seeds alone */
} sk_estimate;

typedef struct {
    const sk_observer *observer;
    sk_summary accuracy, by_difficulty[2]; /* over its seeds' means; easy, then hard */
    sk_estimate fits[SK_VIEWS][SK_MEASURES];
    guint conditions;               /* that it shares with the people */
    bool objects_resampled;         /* its own */
    bool pools_other_conditions;    /* than the people, in some seed's confusions */
    double participant_confusion_r; /* of its seeds' pooled confusions, as the mean over participants */
    sk_estimate kappa;
} sk_standing;

/* Error consistency in one condition, as the mean over pairs of seeds. */
typedef struct {
    const sk_observer *a, *b;
    guint condition, seed_pairs;
    double stimuli, observed, expected, kappa;
    double a_right, b_right; /* counts, for a single pair of seeds */
} sk_agreement;

/* From its counts, and that of the stimuli on which just one was right. */
static inline void sk_find_kappa(sk_agreement *pair, double differ)
{
    double n = pair->stimuli,
           by_chance = (pair->a_right * (n - pair->b_right) + pair->b_right * (n - pair->a_right)) / n;
    pair->observed = 1 - differ / n;
    pair->expected = 1 - by_chance / n;
    pair->kappa = 1 - differ / by_chance;
}

typedef struct {
    guint a, b; /* standings */
    sk_test test;
} sk_pair_test;

/* Of the observers' accuracies in one condition with their overall accuracies. */
typedef struct {
    double with_accuracy, with_rank, spearman;
} sk_convergence;

typedef enum { SK_PLAIN_VALUE, SK_DIFFERENCE, SK_CORRELATION, SK_VARIANCE, SK_COEFFICIENT } sk_finding_kind;

typedef struct {
    char *name, *text;
    sk_finding_kind kind;
    sk_test test; /* a plain value is its estimate */
    bool headline;
} sk_finding;

typedef struct sk_comparison {
    guint count;
    sk_standing *standings; /* in the order of the section's observers */
    bool *tested;           /* by condition: some observer has it */
    bool people_objects_resampled;
    GArray *agreements;
    GArray *pooled_agreements;            /* over the conditions, which inflates them; without pairs of several seeds */
    double people_accuracy, people_kappa; /* over the conditions that are tested */
    GArray *contrasts;
    sk_convergence *convergence; /* by condition */
    GArray *findings;
} sk_comparison;

/* Whether some observer has the condition. If none has any, all count. */
static inline bool sk_is_tested(const sk_section *section, guint condition)
{
    return !section->rows->len || section->comparison->tested[condition];
}

SK_MUST_USE bool sk_compare(sk_results *results, sk_section *section, sk_error *error);
void sk_comparison_free(sk_comparison *comparison);
/* NULL if it is undefined. */
const sk_finding *sk_find_finding(const sk_section *section, const char *name);
/* An observer's unmasked accuracy less that in this row; NaN for a row of its main phase. */
double sk_row_masking_effect(const sk_observer *observer, guint row);

/* The steps of sk_compare. */

/* Also gives the people their ceilings and intervals. */
SK_MUST_USE bool sk_fit_people(sk_results *results, sk_section *section, sk_error *error);
SK_MUST_USE bool sk_find_agreements(sk_results *results, sk_section *section, sk_error *error);
/* `blocks` has, by condition, the blocks of each participant and then of each seed, with NULL after each one's. */
SK_MUST_USE bool sk_summarise_agreements(sk_section *section, GPtrArray *const *blocks, int threads, sk_error *error);
/* The standard error that the choice of objects and seeds gives the observer's error consistency with people. */
double sk_kappa_spread(const sk_observer *observer, GPtrArray *const *blocks);
void sk_list_findings(sk_section *section);

#endif
