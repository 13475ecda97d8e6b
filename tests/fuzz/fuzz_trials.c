/* Tables of trials, through the statistics to the page. A form feed parts the tables: the networks' first, which may be
   empty, then people's. The last is also read as two-choice trials. */
#include <math.h>

#include "analysis/agreement.h"
#include "analysis/confusions.h"
#include "report/neural/parts.h"
#include "report/page.h"
#include "sound_page.h"

enum { MOST_TABLES = 3 };

static bool is_within(double value, double least, double most)
{
    const double rounding = 1e-9;
    return isnan(value) || (value >= least - rounding && value <= most + rounding);
}

static void check_score(const sk_accuracy *score)
{
    fuzz_require(isnan(score->accuracy) == !score->tally.trials && is_within(score->accuracy, 0, 1));
    fuzz_require(is_within(score->interval.low, 0, score->accuracy));
    fuzz_require(is_within(score->interval.high, score->accuracy, 1));
}

/* Gives the number of its trials. */
static size_t check_seed(const sk_observer *observer, const sk_seed *seed)
{
    size_t trials = 0;
    for (guint treatment = 0; treatment < seed->blocks->len; treatment++) {
        const sk_block *block = sk_block_of(seed, treatment);
        double responses = 0, right = 0;
        if (!block || !block->trials)
            continue;
        trials += block->trials->len;
        sk_sum_confusions(block->confusions, &responses, &right);
        fuzz_require(block->tally.trials == block->trials->len && responses <= block->tally.trials);
        fuzz_require(responses < block->tally.trials || observer->contradiction || right == block->tally.correct);
    }
    return trials;
}

static void check_section(const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    for (guint i = 0; i < comparison->count; i++) {
        const sk_standing *standing = &comparison->standings[i];
        fuzz_require(is_within(standing->accuracy.mean, 0, 1) && is_within(standing->kappa.value, -1, 1));
        fuzz_require(is_within(standing->participant_confusion_r, -1, 1));
        for (const sk_estimate *fit = standing->fits[SK_ALL]; fit < standing->fits[SK_ALL] + SK_MEASURES; fit++)
            fuzz_require(is_within(fit->interval.low, -1, fit->value) && is_within(fit->interval.high, fit->value, 1));
        for (guint row = 0; row < section->rows->len; row++)
            check_score(sk_row_accuracy(standing->observer, row));
    }
    for (guint i = 0; i < comparison->agreements->len; i++) {
        const sk_agreement *pair = &g_array_index(comparison->agreements, sk_agreement, i);
        fuzz_require(is_within(pair->kappa, -1, 1) && is_within(pair->observed, 0, 1) &&
                     is_within(pair->expected, 0, 1));
    }
    for (guint condition = 0; section->people && condition < sk_condition_count(section); condition++)
        check_score(&section->people->scores[SK_ALL][condition].score);
}

static bool report(const sk_report_options *options, sk_error *error)
{
    g_autoptr(sk_results) results = sk_results_read(options, error);
    if (!results)
        return false;
    size_t rows = 0, trials = 0;
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_input *input = results->inputs->pdata[i];
        rows += input->timing.trials ? input->timing.trials : g_str_has_prefix(input->form, "trials") * input->rows;
    }
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        for (guint seed = 0; seed < observer->seeds->len; seed++)
            trials += check_seed(observer, observer->seeds->pdata[seed]);
    }
    fuzz_require(trials == rows);
    check_section(results->sections->pdata[0]);
    g_autoptr(sk_page) page = sk_report_page(results, error);
    fuzz_require(page);
    require_sound_page(page);
    return true;
}

static bool find_i1(const char *path, sk_error *error)
{
    g_autoptr(sk_findings) findings =
        sk_findings_make(&(sk_neural_options){.behaviour = path, .threads = 1}, false, error);
    if (!findings)
        return false;
    const sk_performance *main = findings->behaviour->main;
    double trials = 0;
    for (size_t i = 0; i < findings->images->count; i++) {
        fuzz_require(is_within(main->hit_rates[i], 0, 1) && is_within(main->i1[i], -5, 5));
        for (guint masking = 0; masking < findings->behaviour->maskings->len; masking++)
            trials += ((sk_performance *)findings->behaviour->maskings->pdata[masking])->trials[i];
    }
    fuzz_require(trials == findings->behaviour->trials);
    g_autoptr(sk_page) page = sk_neural_page(findings);
    require_sound_page(page);
    return true;
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    static const char *const names[MOST_TABLES] = {"networks.csv", "first.csv", "second.csv"};
    const char *paths[MOST_TABLES];
    const bool has_networks = size && *bytes != '\f';
    size_t count = 0;
    for (size_t start = 0, end = 0; count < MOST_TABLES && start <= size; start = ++end, count++) {
        while (end < size && bytes[end] != '\f')
            end++;
        paths[count] = fuzz_file(names[count], bytes + start, end - start);
    }
    sk_error of_i1 = {0};
    const bool has_i1 = find_i1(paths[count - 1], &of_i1);
    fuzz_require(has_i1 || of_i1.status == SK_BAD_INPUT);
    return report(
               &(sk_report_options){paths, has_networks, .humans = paths + 1, .human_count = count - 1, .threads = 1},
               error) ||
           has_i1;
}
