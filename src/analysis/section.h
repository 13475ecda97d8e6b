/* Trials, sorted into what may be pooled and what may be compared, with their scores. */
#ifndef SK_ANALYSIS_SECTION_H
#define SK_ANALYSIS_SECTION_H

#include "analysis/inputs.h"
#include "analysis/names.h"
#include "stats/intervals.h"

#define SK_NONE G_MAXUINT
/* Maskings, however a table spells them. The last is a summary table's total of the others. */
#define SK_MASKED_NAME "masked"
#define SK_UNMASKED_NAME "unmasked"
#define SK_ALL_NAME "all"

/* Number 0 of a section's conditions, labels, stimuli and objects is the empty text: none, or not known. */

enum { SK_MAX_TREATMENTS = 10000, SK_MAX_MASKINGS = 64 };

/* A condition with one masking at one step, or for people with one target duration: a row of accuracy.csv. */
typedef struct {
    guint condition;
    char *masking, *step;
    double step_number; /* infinite without a step, which makes it the last */
    double duration_ms; /* NaN if it is not given */
    guint row;          /* SK_NONE unless a network has it */
} sk_treatment;

/* A row of the page's tables: a condition with one masking, which an observer may have at several steps. */
typedef struct {
    guint condition;
    char *label;
    guint phase; /* the masking; trials of different phases are never pooled */
} sk_row;

/* An observer's treatments in one row, in the order of their steps. The last stands for the row. */
typedef struct {
    guint steps; /* 0 if it has no trials there */
    guint16 treatments[SK_MAX_STEPS];
    uint64_t blind_steps; /* a bit for each step whose output cannot depend on the stimulus */
} sk_course;

typedef struct {
    unsigned stimulus : 29;
    unsigned correct : 1;
    unsigned scored : 1;  /* the table said whether it is correct */
    unsigned decides : 1; /* its step is the stimulus's reaction time */
    guint16 category, response;
    float rt_ms; /* NaN if there is none */
} sk_trial;

typedef struct {
    double trials, correct;
    bool uncounted;       /* a table gave an accuracy alone, which weighs as one trial */
    double timed, rt_sum; /* of correct trials */
    double all_timed, all_rt_sum;
    double decisions, correct_decisions;
} sk_tally;

typedef struct {
    guint treatment, category, response;
    size_t count;
} sk_confusion;

/* One seed's trials of one treatment, or what summary tables say of them. */
typedef struct {
    guint treatment;
    const sk_input *input, *second_input; /* the second is NULL unless they come from several */
    GArray *trials;                       /* NULL from summary tables */
    GArray *confusions;                   /* NULL if they are not known */
    bool names_stimuli;                   /* some of its trials do */
    sk_tally tally;
} sk_block;

/* One instance of a network. A participant has just one. */
typedef struct {
    GPtrArray *blocks; /* by treatment; see sk_block_of */
} sk_seed;

typedef struct {
    sk_tally tally; /* with no trials, the rest is NaN */
    size_t seeds;
    double accuracy, seed_sd;
    sk_interval interval;
    const char *method;
} sk_accuracy;

typedef struct {
    size_t trials, decided; /* the rest is over those that reached the threshold, and NaN if none did */
    double mean_step, accuracy;
} sk_reaction;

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

/* A network, a participant, or anyone else who is scored. */
typedef struct {
    char *name;
    GString *label; /* for tables: the name, with what tells it from others of that name */
    char *title;    /* for the page: the label, or its name in the table of models */
    sk_facet facets[SK_FACETS];
    sk_section *section;
    const sk_run *run; /* its first; NULL if it comes from tables */
    GPtrArray *inputs;
    sk_names *seed_names;
    GPtrArray *seeds;
    bool person, two_choice;

    double chance, parameters, recurrent; /* NaN if unknown; the last is 1 or 0 */
    sk_tally all_trials;                  /* before any exclusion */
    size_t too_fast, too_slow, repeats;
    bool excluded;        /* for low accuracy */
    char *contradiction;  /* NULL, or how its responses disagree with its scores */
    bool lacks_responses; /* a table of its confusions has fewer trials than that of its accuracies */
    bool shows_confusions;
    GPtrArray *scores;  /* by treatment; see sk_score_of */
    GArray *confusions; /* those that occurred; none unless it shows them */
    GArray *courses;    /* by row; a participant has none */
    guint main_phase;   /* unmasked if it has that */
    guint *main;        /* by condition: the last treatment of that phase, or SK_NONE */
} sk_observer;

/* The mean share of the object that tables say was hidden in a condition. */
typedef struct {
    double sum, count;
} sk_hidden;

/* All who saw one set. Tables name no set, and share one section. */
struct sk_section {
    char *title, *key;
    const sk_run *run;      /* its first; NULL for tables */
    sk_set *set;            /* NULL for tables, and if it is gone */
    char *missing_set;      /* why */
    const char *experiment; /* that the names of its files give, or NULL */
    GPtrArray *observers;   /* all but the people */
    GPtrArray *participants;
    sk_observer *people_totals; /* from summary tables that name no participant; may be NULL */
    bool has_masked_people;
    guint network_seeds; /* of all the observers together */
    GHashTable *observer_keys;
    GHashTable *set_ids; /* the set's stimuli by ID, once a table has needed them */

    GPtrArray *treatments, *rows;
    sk_names *treatment_keys, *row_keys, *masking_keys;
    sk_names *phases; /* the text of a phase is what it adds to a label */
    sk_names *conditions;
    sk_names *labels; /* the empty one, then `categories` categories, then other responses */
    guint categories;
    sk_names *stimuli, *objects;
    GArray *stimulus_objects;
    GArray *hidden[2];          /* by condition: for the others, and for people */
    struct sk_lexicon *lexicon; /* how the tables spell all these */

    struct sk_people *people; /* NULL if there are none */
    struct sk_comparison *comparison;
    struct sk_audit *audit; /* NULL without the set */
};

/* For a run, or else for the tables of that experiment, which may be NULL. It is added to `sections` if it is new. */
sk_section *sk_find_section(GPtrArray *sections, const sk_run *run, const char *experiment);
void sk_section_free(void *item);

static inline guint sk_condition_count(const sk_section *section)
{
    return section->conditions->texts->len;
}

static inline const char *sk_condition_name(const sk_section *section, guint condition)
{
    return section->conditions->texts->pdata[condition];
}

static inline const sk_treatment *sk_treatment_of(const sk_section *section, guint treatment)
{
    return section->treatments->pdata[treatment];
}

static inline guint sk_block_condition(const sk_section *section, const sk_block *block)
{
    return sk_treatment_of(section, block->treatment)->condition;
}

/* NULL if the seed has nothing there, as for SK_NONE. */
static inline sk_block *sk_block_of(const sk_seed *seed, guint treatment)
{
    return treatment < seed->blocks->len ? seed->blocks->pdata[treatment] : NULL;
}

/* The first seed's that has one. */
static inline const sk_block *sk_any_block(const sk_observer *observer, guint treatment)
{
    const sk_block *block = NULL;
    for (guint seed = 0; !block && seed < observer->seeds->len; seed++)
        block = sk_block_of(observer->seeds->pdata[seed], treatment);
    return block;
}

#endif
