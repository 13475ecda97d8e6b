#include "analysis/checks.h"

#include <math.h>

#include "analysis/people.h"
#include "analysis/rows.h"
#include "analysis/scores.h"
#include "analysis/values.h"

enum { MOST_NAMED = 8 };

/* Every category draws a different response on most of its trials, and some do not draw their own. */
static bool looks_permuted(const GArray *confusions, guint labels)
{
    enum { LEAST_TRIALS = 10 };
    const sk_confusion *cells = (const sk_confusion *)(const void *)confusions->data;
    g_autofree bool *taken = g_new0(bool, labels);
    guint moved = 0;
    for (guint start = 0, end = 0; start < confusions->len; start = end) {
        const sk_confusion *top = &cells[start];
        size_t trials = 0;
        for (; end < confusions->len && cells[end].category == top->category; end++) {
            top = cells[end].count > top->count ? &cells[end] : top;
            trials += cells[end].count;
        }
        if (taken[top->response] || trials < LEAST_TRIALS || 2 * top->count <= trials)
            return false;
        taken[top->response] = true;
        moved += top->response != top->category;
    }
    return moved > 1;
}

static void check_seed(sk_observer *observer, const sk_seed *seed, sk_confusion_counter *counter)
{
    const double rounding = 0.005;
    g_autoptr(GPtrArray) scored = sk_select_blocks(observer, seed, SK_ALL, SK_CONSISTENCY);
    g_autoptr(GPtrArray) answered = sk_select_blocks(observer, seed, SK_ALL, SK_CONFUSION_R);
    sk_tally sum = {0};
    double least = NAN, most = NAN, responses = 0, right = 0;
    for (guint i = 0; i < scored->len; i++) {
        const sk_block *block = scored->pdata[i];
        sk_tally_add(&sum, &block->tally);
        sk_tally_add(&observer->all_trials, block->trials ? &(sk_tally){0} : &block->tally);
        least = fmin(least, block->tally.correct / block->tally.trials);
        most = fmax(most, block->tally.correct / block->tally.trials);
    }
    if (!answered->len || ((sk_block *)answered->pdata[0])->trials)
        return;
    for (guint i = 0; i < answered->len; i++)
        sk_count_confusions(counter, ((sk_block *)answered->pdata[i])->confusions);
    g_autoptr(GArray) confusions = sk_take_confusions(counter, SK_NONE);
    sk_sum_confusions(confusions, &responses, &right);
    if (!sum.trials)
        sk_tally_add(&observer->all_trials, &(sk_tally){responses, right});
    bool comparable = !sum.uncounted && sum.trials == responses;
    observer->lacks_responses |= sum.trials && !sum.uncounted && !comparable;
    /* Without counts, all that is known is that the whole lies between the conditions' extremes. */
    bool differs = comparable
                       ? fabs(right - sum.correct) > (sum.correct == round(sum.correct) ? 0 : rounding * responses)
                       : right / responses < least - rounding || right / responses > most + rounding;
    if (observer->contradiction)
        return;
    if (differs)
        observer->contradiction = g_strdup_printf("%.1f%% are right in the confusions, and %.1f%% in the accuracies",
                                                  100 * right / responses, 100 * sum.correct / sum.trials);
    else if (observer->person && !comparable && looks_permuted(confusions, counter->labels))
        observer->contradiction = g_strdup("the labels of the responses are permuted");
}

void sk_check_summaries(sk_observer *observer, sk_confusion_counter *counter)
{
    for (guint seed = 0; seed < observer->seeds->len; seed++)
        check_seed(observer, observer->seeds->pdata[seed], counter);
}

bool sk_check_steps(sk_results *results, const sk_observer *observer, sk_error *error)
{
    const sk_section *section = observer->section;
    const sk_treatment *first_end = NULL;
    for (guint row = 0; row < section->rows->len; row++) {
        const sk_course *course = sk_course_of(observer, row);
        if (!course->steps)
            continue;
        const sk_treatment *end = sk_treatment_of(section, course->treatments[course->steps - 1]);
        double trials = sk_row_accuracy(observer, row)->tally.trials;
        for (guint step = 0; step < course->steps; step++)
            if (sk_score_of(observer, course->treatments[step])->tally.trials != trials)
                return sk_bad_input(
                    error,
                    "in '%s', observer '%s' has %.0f trials at step '%s' but %.0f at its last, '%s', which is the one "
                    "that is scored. Give every stimulus and seed at every step or, if the column says when a response "
                    "came, ignore it with --columns step=",
                    ((sk_row *)section->rows->pdata[row])->label, observer->title,
                    sk_score_of(observer, course->treatments[step])->tally.trials,
                    sk_treatment_of(section, course->treatments[step])->step, trials, end->step);
        first_end = first_end ? first_end : end;
        if (end->step_number != first_end->step_number)
            sk_results_note(results,
                            "Observer '%s' ends at different steps in different rows. Each is scored at its last.",
                            observer->title);
    }
    return true;
}

bool sk_check_counts(sk_observer *const *pooled, guint count, sk_error *error)
{
    const sk_observer *counted = NULL, *uncounted = NULL;
    for (guint i = 0; i < count; i++)
        for (guint seed = 0; seed < pooled[i]->seeds->len; seed++)
            for (guint treatment = 0; treatment < pooled[i]->section->treatments->len; treatment++) {
                const sk_block *block = sk_block_of(pooled[i]->seeds->pdata[seed], treatment);
                if (block && block->tally.trials)
                    *(block->tally.uncounted ? &uncounted : &counted) = pooled[i];
            }
    return !counted || !uncounted ||
           sk_bad_input(error,
                        "'%s' has an accuracy without a number of trials, which cannot be pooled with the counts of "
                        "'%s'. Give n_trials in every row, or in none",
                        uncounted->title, counted->title);
}

bool sk_check_durations(const sk_observer *person, sk_error *error)
{
    g_autoptr(sk_names) timed = sk_names_new(), untimed = sk_names_new();
    for (guint number = 0; number < person->section->treatments->len; number++) {
        const sk_block *block = sk_any_block(person, number);
        const sk_treatment *treatment = sk_treatment_of(person->section, number);
        const bool is_timed = !isnan(treatment->duration_ms);
        for (sk_measure measure = 0; block && !block->trials && measure < SK_MEASURES; measure++) {
            if (!sk_has_measure(block, measure))
                continue;
            g_autofree char *key = g_strdup_printf("%u %u %s", measure, treatment->condition, treatment->masking);
            sk_names_number(is_timed ? timed : untimed, key);
            if (sk_names_contain(is_timed ? untimed : timed, key))
                return sk_bad_input(error,
                                    "%s: one condition and masking have figures both with and without a duration. If "
                                    "those without sum up the others, delete them; if not, give their duration",
                                    block->input->path);
        }
    }
    return true;
}

/* A readout that does not transfer to a condition tends to give one response there, and so scores just at chance. */
static void note_stuck_responses(sk_results *results, const sk_observer *observer)
{
    enum { LEAST_TRIALS = 20, STUCK_PERCENT = 90 };
    const sk_confusion *confusions = (const sk_confusion *)(const void *)observer->confusions->data;
    g_autoptr(sk_names) rows = sk_names_new();
    for (guint start = 0, end = 0; start < observer->confusions->len; start = end) {
        guint treatment = confusions[start].treatment;
        g_autofree size_t *given = g_new0(size_t, observer->section->labels->texts->len);
        size_t most = 0, trials = 0;
        for (; end < observer->confusions->len && confusions[end].treatment == treatment; end++) {
            given[confusions[end].response] += confusions[end].count;
            most = MAX(most, given[confusions[end].response]);
            trials += confusions[end].count;
        }
        bool several_categories = confusions[start].category != confusions[end - 1].category;
        const sk_row *row = sk_row_of_treatment(observer, treatment);
        if (row && several_categories && trials >= LEAST_TRIALS && 100 * most >= STUCK_PERCENT * trials)
            sk_names_number(rows, row->label);
    }
    g_autofree char *list = sk_names_list(rows, MOST_NAMED);
    if (*list)
        sk_results_note(results,
                        "Observer '%s' gives one response on at least %d%% of the trials of these rows, so they show "
                        "its bias more than what it can tell apart: %s.",
                        observer->title, STUCK_PERCENT, list);
}

/* Gives whether there was anything to say. */
static bool note_unequal_categories(sk_results *results, const sk_observer *observer)
{
    const double worth_noting = 1.2; /* times chance */
    g_autofree double *shown = g_new0(double, observer->section->labels->texts->len);
    double most = 0, trials = 0;
    for (guint i = 0; i < observer->confusions->len; i++) {
        const sk_confusion *own = &g_array_index(observer->confusions, sk_confusion, i);
        shown[own->category] += (double)own->count;
        most = MAX(most, shown[own->category]);
        trials += (double)own->count;
    }
    if (observer->two_choice || !(most > worth_noting * observer->chance * trials))
        return false;
    sk_results_note(results,
                    "The categories are unequal. Chance is %.1f%%, but always naming the largest would score %.1f%% "
                    "for '%s'. A recipe's per_category makes them equal.",
                    100 * observer->chance, 100 * most / trials, observer->title);
    return true;
}

static bool contradicts_itself(const sk_observer *observer)
{
    return observer->contradiction && *observer->name;
}

static bool lacks_responses(const sk_observer *observer)
{
    return observer->lacks_responses;
}

static bool repeats_stimuli(const sk_observer *observer)
{
    return observer->repeats;
}

static bool spans_tables(const sk_observer *observer)
{
    for (guint seed = 0; seed < observer->seeds->len; seed++)
        for (guint treatment = 0; treatment < observer->section->treatments->len; treatment++) {
            const sk_block *block = sk_block_of(observer->seeds->pdata[seed], treatment);
            if (block && block->trials && block->second_input)
                return true;
        }
    return false;
}

/* "3 of 20 ('a', 'b', 'c')", or NULL if it holds for none. */
static char *list_those(const GPtrArray *observers, bool people, bool (*holds)(const sk_observer *), guint most,
                        const sk_observer **first)
{
    g_autoptr(sk_names) names = sk_names_new();
    guint all = 0;
    for (guint i = 0; i < observers->len; i++) {
        const sk_observer *observer = observers->pdata[i];
        all += observer->person == people && *observer->name;
        if (observer->person == people && holds(observer) && !sk_names_number(names, observer->title))
            *first = observer;
    }
    g_autofree char *list = sk_names_list(names, most);
    return *list ? g_strdup_printf("%u of %u %s (%s)", names->texts->len, MAX(all, 1),
                                   people ? "participants" : "observers", list)
                 : NULL;
}

static void note_group(sk_results *results, const GPtrArray *observers, bool people)
{
    enum { MOST_CONTRADICTORY = 100 };
    const sk_observer *first = NULL;
    g_autofree char *contradictory = list_those(observers, people, contradicts_itself, MOST_CONTRADICTORY, &first);
    if (first)
        sk_results_note(
            results, "The responses of %s contradict their scores. For '%s', %s. Accuracy follows the scores. %s",
            contradictory, first->title, first->contradiction,
            first->shows_confusions ? "They are kept in the confusions, as was asked."
                                    : "They are left out of the confusions; --keep-contradictory keeps them.");
    static const struct {
        bool (*holds)(const sk_observer *);
        const char *before, *after;
    } kinds[] = {
        {lacks_responses, "The confusions of",
         "count other numbers of trials than their accuracies do. A label may have been lost, which would bias a "
         "confusion correlation."},
        {repeats_stimuli, "Trials of",
         "repeat a stimulus in one condition. All count as independent in accuracies, and only the first in error "
         "consistency."},
        {spans_tables, "Trials of", "come from several tables, and are pooled because the names agree."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *list = list_those(observers, people, kinds[i].holds, MOST_NAMED, &first);
        if (list)
            sk_results_note(results, "%s %s %s", kinds[i].before, list, kinds[i].after);
    }
}

/* A spreadsheet turns 01 into 1, which would part a participant's tables. */
static void note_namesakes(sk_results *results, const GPtrArray *observers)
{
    g_autoptr(GHashTable) by_form = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < observers->len; i++) {
        const sk_observer *observer = observers->pdata[i];
        char *folded = sk_fold_label(observer->name);
        const sk_observer *earlier = g_hash_table_lookup(by_form, folded);
        if (earlier && earlier->person == observer->person && !g_str_equal(earlier->name, observer->name))
            sk_results_note(results, "The observers '%s' and '%s' look alike, and are counted as two.", earlier->name,
                            observer->name);
        g_hash_table_insert(by_form, folded, (void *)observer);
    }
}

void sk_note_observers(sk_results *results, const GPtrArray *observers)
{
    note_namesakes(results, observers);
    note_group(results, observers, true);
    note_group(results, observers, false);
    bool unequal = false;
    for (guint i = 0; i < observers->len; i++) {
        const sk_observer *observer = observers->pdata[i];
        if (observer->person)
            continue;
        unequal = unequal || note_unequal_categories(results, observer);
        note_stuck_responses(results, observer);
    }
}
