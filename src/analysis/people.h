/* A section's people, pooled. */
#ifndef SK_ANALYSIS_PEOPLE_H
#define SK_ANALYSIS_PEOPLE_H

#include "analysis/results.h"

/* What tables call them together. */
#define SK_PEOPLE_NAME "people"

/* Which of their trials. If they had several target durations, the first three views pool those, and each masking at
   each duration follows. */
typedef guint sk_view;
enum { SK_ALL, SK_MASKED, SK_UNMASKED, SK_POOLED_VIEWS, SK_MAX_VIEWS = SK_POOLED_VIEWS + SK_MAX_MASKINGS };

typedef struct {
    const char *masking;
    double duration_ms;
    char *name; /* like "masked 34 ms" */
} sk_timed_view;

/* The two correlations with people, and so what each is made from: accuracies, and confusions. */
typedef enum { SK_CONSISTENCY, SK_CONFUSION_R, SK_MEASURES } sk_measure;

typedef struct {
    size_t participants;
    double split_half, sd; /* over random splits */
    double corrected;      /* the mean of Spearman and Brown's correction of each */
    double odd_even;
} sk_ceiling;

typedef struct {
    sk_accuracy score; /* its seeds are participants */
    double rt_ms, all_rt_ms, rt_margin_ms;
} sk_people_score;

typedef struct sk_people {
    GPtrArray *kept; /* the participants who are not excluded */
    sk_view views;
    sk_timed_view timed[SK_MAX_VIEWS];     /* from SK_POOLED_VIEWS on */
    sk_people_score *scores[SK_MAX_VIEWS]; /* by condition */
    GPtrArray *sources[SK_MAX_VIEWS];      /* the blocks that the confusions are summed from */
    GArray *confusions[SK_MAX_VIEWS];
    bool has_scores[SK_MAX_VIEWS], has_rt;
    bool *hard; /* by condition */
    double hard_below, chance;
    size_t too_fast, too_slow, contradictory; /* among those who are kept */
    sk_ceiling ceilings[SK_MAX_VIEWS][SK_MEASURES];
} sk_people;

/* Leaves `section->people` NULL if it has none. */
SK_MUST_USE bool sk_pool_people(sk_results *results, sk_section *section, sk_error *error);
void sk_people_free(sk_people *people);

/* The first is for the pooled views alone. */
const char *sk_view_name(sk_view view);
const char *sk_people_view_name(const sk_people *people, sk_view view);
/* With the duration, if people had several. Free with g_free. */
char *sk_masking_label(const sk_section *section, const sk_treatment *treatment);
bool sk_people_saw(const sk_people *people, guint condition);
/* Unmasked less masked accuracy. */
double sk_masking_effect(const sk_people *people, guint condition);

static inline bool sk_has_measure(const sk_block *block, sk_measure measure)
{
    return measure == SK_CONSISTENCY ? block->tally.trials > 0 : block->confusions != NULL;
}

/* The seed's blocks that have that measure, with no trial twice. For any but a person, those of its main treatments,
   whatever the view. The caller frees the array. */
GPtrArray *sk_select_blocks(const sk_observer *observer, const sk_seed *seed, sk_view view, sk_measure measure);

#endif
