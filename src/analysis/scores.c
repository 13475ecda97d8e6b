/* One observer's accuracies and confusions. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "analysis/results.h"

static int compare_numbers(guint a, guint b)
{
    return (a > b) - (a < b);
}

static int compare_triples(const guint a[3], const guint b[3])
{
    int order = 0;
    for (int i = 0; i < 3 && !order; i++)
        order = compare_numbers(a[i], b[i]);
    return order;
}

static int by_presentation(const void *first, const void *second)
{
    const sk_trial *a = first, *b = second;
    return compare_triples((guint[]){a->treatment, a->seed, a->stimulus},
                           (guint[]){b->treatment, b->seed, b->stimulus});
}

static int by_outcome(const void *first, const void *second)
{
    const sk_trial *a = first, *b = second;
    return compare_triples((guint[]){a->treatment, a->category, a->response},
                           (guint[]){b->treatment, b->category, b->response});
}

/* `trials` are those of one treatment, in order of seed. `shares` has room for every seed. */
static sk_accuracy score_treatment(const sk_trial *trials, size_t count, double *shares)
{
    sk_accuracy score = {.trials = count, .accuracy = NAN, .seed_sd = NAN, .interval = {NAN, NAN}};
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t correct = 0;
        while (end < count && trials[end].seed == trials[start].seed)
            correct += trials[end++].correct;
        shares[score.seeds++] = (double)correct / (double)(end - start);
        score.correct += correct;
    }
    for (size_t i = 0; i < count; i++) {
        score.decisions += trials[i].decides;
        score.correct_decisions += trials[i].decides && trials[i].correct;
    }
    if (!count)
        return score;
    score.accuracy = (double)score.correct / (double)count;
    score.interval = sk_wilson_interval(score.accuracy, (double)count);
    if (score.seeds > 1) {
        score.seed_sd = gsl_stats_sd(shares, 1, score.seeds);
        score.interval =
            sk_seeds_interval(score.accuracy, (double)count / (double)score.seeds, score.seed_sd, score.seeds);
    }
    return score;
}

static void score_accuracy(sk_observer *observer)
{
    const sk_trial *trials = &g_array_index(observer->trials, sk_trial, 0);
    guint treatments = observer->section->treatments->len;
    g_autofree double *shares = g_new(double, observer->seeds->texts->len);
    observer->accuracy = g_new(sk_accuracy, treatments);
    for (guint treatment = 0, start = 0, end = 0; treatment < treatments; treatment++, start = end) {
        while (end < observer->trials->len && trials[end].treatment == treatment)
            end++;
        observer->accuracy[treatment] = score_treatment(trials + start, end - start, shares);
    }
}

static void note_repeats(sk_results *results, const sk_observer *observer)
{
    const sk_trial *trials = &g_array_index(observer->trials, sk_trial, 0);
    guint repeats = 0;
    for (guint i = 1; i < observer->trials->len; i++)
        repeats += !by_presentation(&trials[i - 1], &trials[i]);
    if (repeats)
        sk_results_note(results,
                        "Observer '%s': trials that repeat a stimulus in the same condition: %u of %u. All are counted "
                        "as independent, so its intervals may be too narrow.",
                        observer->label->str, repeats, observer->trials->len);
}

static void count_confusions(sk_observer *observer)
{
    const sk_trial *trials = &g_array_index(observer->trials, sk_trial, 0);
    for (guint start = 0, end = 0; start < observer->trials->len; start = end) {
        while (end < observer->trials->len && !by_outcome(&trials[start], &trials[end]))
            end++;
        sk_confusion confusion = {trials[start].treatment, trials[start].category, trials[start].response, end - start};
        g_array_append_val(observer->confusions, confusion);
    }
}

/* A readout that does not transfer to a condition tends to give one response there, and so scores just at chance. */
static void note_stuck_responses(sk_results *results, const sk_observer *observer)
{
    enum { LEAST_TRIALS = 20, STUCK_PERCENT = 90, MOST_NAMED = 8 };
    const sk_confusion *confusions = (const sk_confusion *)(const void *)observer->confusions->data;
    g_autoptr(GString) rows = g_string_new(NULL);
    guint stuck = 0;
    for (guint start = 0, end = 0; start < observer->confusions->len; start = end) {
        guint treatment = confusions[start].treatment;
        g_autofree size_t *given = g_new0(size_t, observer->section->labels->texts->len);
        size_t most = 0, trials = observer->accuracy[treatment].trials;
        for (; end < observer->confusions->len && confusions[end].treatment == treatment; end++) {
            given[confusions[end].response] += confusions[end].count;
            most = MAX(most, given[confusions[end].response]);
        }
        bool several_categories = confusions[start].category != confusions[end - 1].category;
        const sk_row *row = sk_row_of_treatment(observer, treatment);
        if (row && several_categories && trials >= LEAST_TRIALS && 100 * most >= STUCK_PERCENT * trials &&
            stuck++ < MOST_NAMED)
            g_string_append_printf(rows, "%s%s", rows->len ? "; " : "", row->label);
    }
    if (stuck > MOST_NAMED)
        g_string_append_printf(rows, "; and %u more, which confusion.csv shows", stuck - MOST_NAMED);
    if (rows->len)
        sk_results_note(results,
                        "Observer '%s' gives one response on at least %d%% of the trials of these rows, so they show "
                        "its bias more than what it can tell apart: %s.",
                        observer->label->str, STUCK_PERCENT, rows->str);
}

void sk_score_observer(sk_results *results, sk_observer *observer)
{
    g_array_sort(observer->trials, by_presentation);
    score_accuracy(observer);
    note_repeats(results, observer);
    if (observer->contradicts_itself)
        return;
    g_array_sort(observer->trials, by_outcome);
    count_confusions(observer);
    note_stuck_responses(results, observer);
}
