/* Trials, sorted into what may be pooled and what may be compared, with their scores. */
#ifndef SK_ANALYSIS_RESULTS_H
#define SK_ANALYSIS_RESULTS_H

#include "analysis/inputs.h"
#include "analysis/names.h"
#include "stats/intervals.h"

/* A condition with one masking at one step: a row of the accuracy table. */
typedef struct {
    char *condition, *masking, *step;
    char *label;
} sk_treatment;

/* `seed` indexes the observer's seeds; the other numbers index the section's arrays. */
typedef struct {
    guint seed, stimulus, treatment, category, response;
    bool correct;
} sk_trial;

typedef struct {
    size_t trials, correct, seeds; /* with no trials, the rest is NaN */
    double accuracy, seed_sd;
    sk_interval interval;
} sk_accuracy;

typedef struct {
    guint treatment, category, response;
    size_t count;
} sk_confusion;

/* Trials are pooled only if their observers' names and all of these agree. */
enum { SK_BY_SET, SK_BY_MODEL, SK_BY_READOUT, SK_BY_WEIGHTS, SK_BY_PRECISION, SK_BY_VERSION, SK_BY_TASK, SK_FACETS };

typedef struct {
    char *identity, *shown;
} sk_facet;

typedef struct sk_section sk_section;

typedef struct {
    char *name;
    GString *label; /* the name, with what tells it from others of that name */
    sk_facet facets[SK_FACETS];
    sk_section *section;
    const sk_run *run; /* its first; NULL if it comes from tables */
    double chance;     /* NaN if unknown */
    sk_names *seeds;
    GPtrArray *seed_inputs; /* the sk_input of each seed */
    GArray *trials;
    bool contradicts_itself; /* some `correct` disagrees with its response */
    sk_accuracy *accuracy;   /* by treatment */
    double mean_accuracy;    /* over the section's treatments; NaN if it lacks one */
    GArray *confusions;      /* those that occurred; none if it contradicts itself */
} sk_observer;

/* All who saw one set. Tables name no set, and share one section. */
struct sk_section {
    const char *title;
    const sk_run *run; /* its first; NULL for tables */
    GPtrArray *observers, *treatments;
    sk_names *treatment_keys, *stimuli, *labels; /* labels are categories and responses */
};

typedef struct {
    GPtrArray *inputs, *sections, *observers;
    GPtrArray *notes; /* what a reader must know before using the numbers */
} sk_results;

/* `paths` are runs, folders of runs, and tables. */
SK_MUST_USE sk_results *sk_results_read(const char *const *paths, size_t count, sk_error *error);
void sk_results_note(sk_results *results, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sk_results_free(sk_results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_results, sk_results_free)

/* The steps of sk_results_read. */

SK_MUST_USE bool sk_read_trials(sk_results *results, const sk_input *input, sk_error *error);
/* The observer that these trials belong to, added if it is new. */
sk_observer *sk_find_observer(sk_results *results, const sk_input *input, const char *name, bool two_choice);
void sk_facets_clear(sk_facet facets[SK_FACETS]);
void sk_tell_observers_apart(sk_results *results);
void sk_score_observer(sk_results *results, sk_observer *observer);

#endif
