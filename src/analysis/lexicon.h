/* How a section's tables spell its conditions, labels and stimuli.

   Tables may spell one name in different ways. Names that look alike are one, unless a single table uses both. */
#ifndef SK_ANALYSIS_LEXICON_H
#define SK_ANALYSIS_LEXICON_H

#include "analysis/results.h"
#include "base/csv_stream.h"

enum { SK_MAX_LABELS = 10000 };

typedef struct {
    char *folded;
    const sk_input *shown_in; /* the last table that has it as a category */
    guint shown_rank;         /* from 1, in the order of first use as a category */
    bool listed;              /* a run has it among its classes */
    bool distinct;            /* some table has it and one that looks alike as two categories */
    size_t responses;
    const sk_input *first_input; /* of those */
    unsigned first_line;
    guint16 label; /* once all are read */
} sk_spelling;

/* What a cell has stood for so far; 0 where it has not. */
typedef struct {
    guint spelling, stimulus;
    guint stimulus_category; /* the spelling that `stimulus` goes with */
} sk_meaning;

typedef struct sk_lexicon {
    sk_names *texts;
    GArray *spellings; /* one for each of those */
    guint shown;
    GHashTable *shown_by_form; /* from a folded category to its last spelling */
    GArray *meanings;          /* by cell */
    GHashTable *conditions;    /* from a text, and from a folded one, to its number */
    GHashTable *condition_uses;
    GHashTable *stimuli_by_name; /* to its number, or to 0 if several categories have that name */
} sk_lexicon;

sk_lexicon *sk_lexicon_new(void);
void sk_lexicon_free(sk_lexicon *lexicon);

guint sk_add_spelling(sk_lexicon *lexicon, const char *text);
void sk_show_spelling(sk_results *results, sk_lexicon *lexicon, guint spelling, const sk_input *input);

static inline sk_spelling *sk_spelling_at(const sk_lexicon *lexicon, guint spelling)
{
    return &g_array_index(lexicon->spellings, sk_spelling, spelling);
}

static inline sk_meaning *sk_meaning_of(const sk_lexicon *lexicon, const sk_cell *cell)
{
    if (cell->number >= lexicon->meanings->len)
        g_array_set_size(lexicon->meanings, cell->number + 1);
    return &g_array_index(lexicon->meanings, sk_meaning, cell->number);
}

static inline guint sk_spelling_of(sk_lexicon *lexicon, const sk_cell *cell)
{
    sk_meaning *meaning = sk_meaning_of(lexicon, cell);
    if (!meaning->spelling && cell->number)
        meaning->spelling = sk_add_spelling(lexicon, cell->text);
    return meaning->spelling;
}

guint sk_condition_number(sk_results *results, sk_section *section, const sk_input *input, const char *text);

/* One name may stand for an image in each category, so both make the key. Free with g_free. */
char *sk_stimulus_key(const char *name, const char *folded_category, bool numbered_images);
/* `object` may be empty. A key without a category stands for the one stimulus of that name, if there is one. */
guint sk_stimulus_number(sk_section *section, const char *key, const char *object);
/* Free with g_free. */
char *sk_stimulus_name(const sk_section *section, guint stimulus);

/* Once all tables are read: fills the section's labels, gives each spelling its own, and notes the odd ones. */
void sk_settle_labels(sk_results *results, sk_section *section);
/* Where the section has its set, takes each stimulus's object from it. */
void sk_settle_objects(sk_section *section);

#endif
