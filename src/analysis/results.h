/* Trials, sorted into what may be pooled and what may be compared, with their scores. */
#ifndef SK_ANALYSIS_RESULTS_H
#define SK_ANALYSIS_RESULTS_H

#include "analysis/inputs.h"
#include "analysis/names.h"
#include "stats/intervals.h"

/* A condition with one masking at one step: a row of accuracy.csv. */
typedef struct {
    char *condition, *masking, *step;
} sk_treatment;

/* A row of the page's tables: a treatment, or for a run with responses at every step, its course over them. */
typedef struct {
    const char *condition;
    char *label;
    guint phase; /* Trials of different phases, which are maskings and the steps of tables, are never pooled. */
} sk_row;

/* An observer's treatments in one row, in the order of their steps. The last stands for the row. */
typedef struct {
    guint steps; /* 0 if it has no trials there */
    guint treatments[SK_MAX_STEPS];
    uint64_t blind_steps; /* a bit for each step whose output cannot depend on the stimulus */
} sk_course;

/* `seed` indexes the observer's seeds; the other numbers index the section's arrays. */
typedef struct {
    guint seed, stimulus, treatment, category, response;
    bool correct;
    bool decides; /* its step is the stimulus's reaction time */
} sk_trial;

typedef struct {
    size_t trials, correct, seeds; /* with no trials, the rest is NaN */
    size_t decisions, correct_decisions;
    double accuracy, seed_sd;
    sk_interval interval;
} sk_accuracy;

typedef struct {
    size_t trials, decided; /* the rest is over those that reached the threshold, and NaN if none did */
    double mean_step, accuracy;
} sk_reaction;

typedef struct {
    guint treatment, category, response;
    size_t count;
} sk_confusion;

/* Trials are pooled only if their observers' names and all of these agree. */
enum {
    SK_BY_SET,
    SK_BY_MODEL,
    SK_BY_READOUT,
    SK_BY_WEIGHTS,
    SK_BY_TIME,
    SK_BY_THRESHOLD,
    SK_BY_CROP,
    SK_BY_NORMALISATION,
    SK_BY_PRECISION,
    SK_BY_VERSION,
    SK_BY_TASK,
    SK_FACETS
};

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
    sk_names *sittings;        /* seeds, and for runs each seed with each mask */
    GPtrArray *sitting_inputs; /* the sk_input of each */
    GArray *trials;
    bool contradicts_itself; /* some `correct` disagrees with its response */
    sk_accuracy *accuracy;   /* by treatment */
    GArray *courses;         /* by row */
    GArray *confusions;      /* those that occurred; none if it contradicts itself */
} sk_observer;

/* All who saw one set. Tables name no set, and share one section. */
struct sk_section {
    const char *title;
    const sk_run *run; /* its first; NULL for tables */
    GPtrArray *observers, *treatments, *rows;
    sk_names *row_keys, *phases;                 /* the text of a phase is what it adds to a label */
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

bool sk_has_reaction_times(const sk_observer *observer);
/* Whether the observer is a run with responses at every step. */
bool sk_has_time_course(const sk_observer *observer);
const sk_course *sk_course_of(const sk_observer *observer, guint row);
/* The row that this treatment stands for, or NULL if it is an earlier step. */
const sk_row *sk_row_of_treatment(const sk_observer *observer, guint treatment);
/* At the last step. */
const sk_accuracy *sk_row_accuracy(const sk_observer *observer, guint row);
bool sk_has_phase(const sk_observer *observer, guint phase);
/* Over the section's rows of that phase; NaN if the observer lacks one. */
double sk_mean_accuracy(const sk_observer *observer, guint phase);
sk_reaction sk_row_reaction(const sk_observer *observer, guint row);

/* The steps of sk_results_read. */

SK_MUST_USE bool sk_read_trials(sk_results *results, const sk_input *input, sk_error *error);
/* The observer that these trials belong to, added if it is new. */
sk_observer *sk_find_observer(sk_results *results, const sk_input *input, const char *name, bool two_choice);
void sk_facets_clear(sk_facet facets[SK_FACETS]);
void sk_tell_observers_apart(sk_results *results);
/* Gives the treatment its place in the observer's rows. False if a run's steps are out of order. */
bool sk_place_treatment(sk_observer *observer, const sk_run *run, guint treatment);
void sk_note_networks(sk_results *results);
void sk_score_observer(sk_results *results, sk_observer *observer);

#endif
