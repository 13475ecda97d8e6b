/* Reading a table of trials in the form that eval writes. */
#include <math.h>

#include "analysis/results.h"
#include "base/csv.h"
#include "base/text.h"

enum { OBSERVER, STIMULUS, CATEGORY, CONDITION, RESPONSE, CORRECT, SEED, MASKING, STEP, DISTRACTOR, RT_STEP, COLUMNS };
enum { FIRST_THAT_MAY_BE_EMPTY = RESPONSE, FIRST_OPTIONAL = SEED };
static const char *const column_names[COLUMNS] = {"observer", "stimulus",   "category", "condition",
                                                  "response", "correct",    "seed",     "masking",
                                                  "step",     "distractor", "rt_step"};

/* Rows that are scored but that a reader should hear of. */
typedef struct {
    size_t count, first_row;
} oddity;

typedef struct {
    sk_results *results;
    const sk_input *input;
    sk_table *table;
    int columns[COLUMNS];
    sk_names *choices;
    GHashTable *spellings; /* from a folded choice to the choice; NULL where two fold alike */
    GHashTable *observers; /* those met in this table, by key */
    GString *key;
    oddity unanswered, unknown;
} reader;

static void reader_clear(reader *from)
{
    g_clear_pointer(&from->table, sk_table_free);
    g_hash_table_unref(from->spellings);
    sk_names_free(from->choices);
    g_hash_table_unref(from->observers);
    g_string_free(from->key, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(reader, reader_clear)

/* R writes NA where a cell does not apply. It is a name like any other where one is needed. */
static const char *cell(const reader *from, size_t row, int column)
{
    const char *text = sk_table_cell(from->table, row, from->columns[column]);
    bool may_be_missing = column > RESPONSE || (column == RESPONSE && !sk_names_contain(from->choices, "NA"));
    return may_be_missing && g_str_equal(text, "NA") ? "" : text;
}

static const char *join_key(reader *from, const char *first, const char *second, const char *third)
{
    g_string_append_c(g_string_assign(from->key, first), '\xff'); /* no UTF-8 text holds this byte */
    g_string_append_c(g_string_append(from->key, second), '\xff');
    return g_string_append(from->key, third)->str;
}

static void add_spelling(reader *from, char *choice)
{
    char *folded = sk_fold_name(choice);
    const char *twin = g_hash_table_lookup(from->spellings, folded);
    if (twin)
        sk_results_note(from->results, "%s: the categories '%s' and '%s' look alike, and are counted as two.",
                        from->table->path, twin, choice);
    g_hash_table_insert(from->spellings, folded, g_hash_table_contains(from->spellings, folded) ? NULL : choice);
}

/* A response in another letter case or form stands for its category. */
static const char *response_of(const reader *from, size_t row)
{
    const char *response = cell(from, row, RESPONSE);
    if (sk_names_contain(from->choices, response))
        return response;
    g_autofree char *folded = sk_fold_name(response);
    const char *choice = g_hash_table_lookup(from->spellings, folded);
    return choice ? choice : response;
}

static void find_choices(reader *from)
{
    const sk_run *run = from->input->run;
    for (guint i = 0; run && i < run->classes->len; i++)
        sk_names_number(from->choices, run->classes->pdata[i]);
    for (size_t row = 0; !run && row < from->table->rows; row++)
        sk_names_number(from->choices, cell(from, row, CATEGORY));
    for (guint i = 0; i < from->choices->texts->len; i++)
        add_spelling(from, from->choices->texts->pdata[i]);
}

static sk_observer *observer_of(reader *from, size_t row)
{
    bool two_choice = *cell(from, row, DISTRACTOR);
    const char *name = cell(from, row, OBSERVER), *key = join_key(from, name, two_choice ? "2" : "", "");
    sk_observer *observer = g_hash_table_lookup(from->observers, key);
    if (observer)
        return observer;
    observer = sk_find_observer(from->results, from->input, name, two_choice);
    g_hash_table_insert(from->observers, g_strdup(key), observer);
    guint choices = from->choices->texts->len;
    /* Classes that are never shown do not lower chance: a blind observer could simply avoid them. */
    size_t categories = from->input->run ? from->input->run->category_count : choices;
    double chance = two_choice ? 0.5 : categories > 1 ? 1 / (double)categories : NAN;
    observer->chance = !observer->trials->len || observer->chance == chance ? chance : NAN;
    for (guint i = 0; i < choices; i++) /* so that categories come first, in their own order */
        sk_names_number(observer->section->labels, from->choices->texts->pdata[i]);
    return observer;
}

static guint treatment_of(reader *from, size_t row, sk_section *section)
{
    const char *condition = cell(from, row, CONDITION), *masking = cell(from, row, MASKING);
    const char *step = cell(from, row, STEP);
    guint number = sk_names_number(section->treatment_keys, join_key(from, condition, masking, step));
    if (number == section->treatments->len) {
        sk_treatment treatment = {g_strdup(condition), g_strdup(masking), g_strdup(step)};
        g_ptr_array_add(section->treatments, g_memdup2(&treatment, sizeof treatment));
    }
    return number;
}

static bool read_seed(reader *from, size_t row, sk_observer *observer, guint *seed, sk_error *error)
{
    const sk_input *input = from->input;
    *seed = sk_names_number(observer->seeds, cell(from, row, SEED));
    guint sitting = sk_names_number(
        observer->sittings, join_key(from, cell(from, row, SEED), input->run ? cell(from, row, MASKING) : "", ""));
    if (sitting == observer->sitting_inputs->len)
        g_ptr_array_add(observer->sitting_inputs, (void *)input);
    const sk_input *earlier = observer->sitting_inputs->pdata[sitting];
    if (earlier == input)
        return true;
    if (input->run)
        return sk_bad_input(error,
                            "%s and %s are the same run, given twice: '%s' with the same set, weights and readout. "
                            "Leave one out",
                            earlier->path, input->path, observer->name);
    return sk_bad_input(error,
                        "%s:%u: observer '%s' also has trials in %s, with the same seed. If they belong together, "
                        "put them in one table; if not, rename one",
                        input->path, sk_table_line(from->table, row), observer->name, earlier->path);
}

static bool read_correct(const reader *from, size_t row, bool *correct, sk_error *error)
{
    const char *text = cell(from, row, CORRECT);
    if (!*text)
        return true;
    double value = !g_ascii_strcasecmp(text, "true") ? 1 : !g_ascii_strcasecmp(text, "false") ? 0 : NAN;
    if (isnan(value) && !(sk_parse_number(text, &value) && (value == 0 || value == 1)))
        return sk_bad_input(error, "%s:%u: 'correct' is '%s'. Write 1 or 0", from->table->path,
                            sk_table_line(from->table, row), text);
    *correct = value == 1;
    return true;
}

static void count_oddity(oddity *kind, size_t row)
{
    kind->first_row = kind->count++ ? kind->first_row : row;
}

static void check_response(reader *from, size_t row, sk_observer *observer, const sk_trial *trial)
{
    const char *response = observer->section->labels->texts->pdata[trial->response];
    if (!sk_names_contain(from->choices, response))
        count_oddity(*response ? &from->unknown : &from->unanswered, row);
    if (observer->contradicts_itself || trial->correct == (trial->response == trial->category))
        return;
    observer->contradicts_itself = true;
    sk_results_note(from->results,
                    "The 'correct' column of observer '%s' disagrees with its responses, first at %s:%u (category "
                    "'%s', response '%s', correct %d). Its accuracy follows 'correct', and it is left out of the "
                    "confusions.",
                    observer->name, from->table->path, sk_table_line(from->table, row), cell(from, row, CATEGORY),
                    response, trial->correct);
}

static bool read_row(reader *from, size_t row, sk_error *error)
{
    for (int column = 0; column < FIRST_THAT_MAY_BE_EMPTY; column++)
        if (!*cell(from, row, column))
            return sk_bad_input(error, "%s:%u: '%s' is empty. Fill it in, or delete the row", from->table->path,
                                sk_table_line(from->table, row), column_names[column]);
    sk_observer *observer = observer_of(from, row);
    sk_section *section = observer->section;
    sk_trial trial = {.stimulus = sk_names_number(section->stimuli, cell(from, row, STIMULUS)),
                      .treatment = treatment_of(from, row, section),
                      .category = sk_names_number(section->labels, cell(from, row, CATEGORY))};
    trial.response = sk_names_number(section->labels, response_of(from, row));
    trial.correct = trial.response == trial.category;
    if (!read_seed(from, row, observer, &trial.seed, error) || !read_correct(from, row, &trial.correct, error))
        return false;
    if (!sk_place_treatment(observer, from->input->run, trial.treatment))
        return sk_bad_input(error, "%s:%u: the step is not the one that comes next. Copy or make the run again",
                            from->table->path, sk_table_line(from->table, row));
    trial.decides = *cell(from, row, RT_STEP) && g_str_equal(cell(from, row, RT_STEP), cell(from, row, STEP));
    check_response(from, row, observer, &trial);
    g_array_append_val(observer->trials, trial);
    return true;
}

static void note_oddities(const reader *from)
{
    const sk_table *table = from->table;
    if (from->unanswered.count)
        sk_results_note(from->results, "%s: trials with no response: %zu, the first on line %u. They are not left out.",
                        table->path, from->unanswered.count, sk_table_line(table, from->unanswered.first_row));
    if (from->unknown.count)
        sk_results_note(from->results,
                        "%s: responses that are none of its categories: %zu, the first '%s' on line %u. They are not "
                        "left out, and chance is reckoned from the categories alone.",
                        table->path, from->unknown.count, cell(from, from->unknown.first_row, RESPONSE),
                        sk_table_line(table, from->unknown.first_row));
}

bool sk_read_trials(sk_results *results, const sk_input *input, sk_error *error)
{
    const char *required[FIRST_OPTIONAL + 1] = {NULL};
    for (int column = 0; column < FIRST_OPTIONAL; column++)
        required[column] = column_names[column];
    g_auto(reader) from = {.results = results,
                           .input = input,
                           .table = sk_table_read(input->trials, required, error),
                           .choices = sk_names_new(),
                           .spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .observers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .key = g_string_new(NULL)};
    if (!from.table)
        return false;
    if (!from.table->rows)
        return sk_bad_input(error, "%s has a header and no trials. Leave it out", input->trials);
    for (int column = 0; column < COLUMNS; column++)
        from.columns[column] = sk_table_column(from.table, column_names[column]);
    find_choices(&from);
    for (size_t row = 0; row < from.table->rows; row++)
        if (!read_row(&from, row, error))
            return false;
    note_oddities(&from);
    return true;
}
