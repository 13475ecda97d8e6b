#include "analysis/comparison.h"

#include <math.h>

#include "analysis/agreement.h"
#include "analysis/findings.h"
#include "analysis/fit.h"
#include "stats/correlation.h"

enum { ANY_DIFFICULTY = -1 };

/* Each seed's plain mean over the conditions. A seed that lacks one has none. */
static sk_summary mean_over_conditions(const sk_observer *observer, int hard)
{
    const sk_section *section = observer->section;
    g_autofree double *means = g_new0(double, observer->seeds->len);
    for (guint seed = 0; seed < observer->seeds->len; seed++) {
        double sum = 0, count = 0;
        for (guint condition = 1; condition < sk_condition_count(section); condition++) {
            if (!section->comparison->tested[condition] ||
                (hard != ANY_DIFFICULTY &&
                 !(sk_people_saw(section->people, condition) && section->people->hard[condition] == hard)))
                continue;
            const sk_block *block = sk_block_of(observer->seeds->pdata[seed], observer->main[condition]);
            sum += block ? block->tally.correct / block->tally.trials : NAN;
            count++;
        }
        means[seed] = sum / count;
    }
    return sk_summarise(means, observer->seeds->len);
}

/* It stands beside the networks' means, so it must be over the same conditions. */
static double people_accuracy(const sk_section *section)
{
    double sum = 0, count = 0;
    for (guint condition = 1; section->people && condition < sk_condition_count(section); condition++)
        if (section->rows->len ? section->comparison->tested[condition] : sk_people_saw(section->people, condition)) {
            sum += section->people->scores[SK_ALL][condition].score.accuracy;
            count++;
        }
    return sum / count;
}

static sk_standing first_standing(sk_results *results, const sk_observer *observer)
{
    const sk_estimate none = {NAN, {NAN, NAN}, NAN};
    sk_standing standing = {observer,
                            mean_over_conditions(observer, ANY_DIFFICULTY),
                            {mean_over_conditions(observer, false), mean_over_conditions(observer, true)},
                            .participant_confusion_r = NAN,
                            .kappa = none};
    for (sk_view view = 0; view < SK_MAX_VIEWS; view++)
        standing.fits[view][SK_CONSISTENCY] = standing.fits[view][SK_CONFUSION_R] = none;
    if (standing.accuracy.count < observer->seeds->len && observer->courses->len)
        sk_results_note(results,
                        "Observer '%s' lacks a condition that others have, in %zu of its %u seeds. Those have no mean "
                        "accuracy, and their consistency with people rests on the conditions that they do have.",
                        observer->title, observer->seeds->len - standing.accuracy.count, observer->seeds->len);
    return standing;
}

static void find_convergence(const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    guint count = comparison->count;
    g_autofree double *overall = g_new0(double, 3 * (size_t)count + 1);
    double *ranks = overall + count, *within = ranks + count;
    for (guint i = 0; i < count; i++)
        overall[i] = comparison->standings[i].accuracy.mean;
    sk_ranks(overall, count, ranks);
    for (guint condition = 0; condition < sk_condition_count(section); condition++) {
        for (guint i = 0; i < count; i++)
            within[i] = sk_main_accuracy(comparison->standings[i].observer, condition)->accuracy;
        comparison->convergence[condition] = (sk_convergence){
            sk_pearson(within, overall, count), sk_pearson(within, ranks, count), sk_spearman(within, overall, count)};
    }
}

double sk_row_masking_effect(const sk_observer *observer, guint row)
{
    const sk_row *masked = observer->section->rows->pdata[row];
    if (masked->phase == observer->main_phase ||
        g_str_equal(sk_phase_name(observer->section, masked->phase), "masking " SK_ALL_NAME) ||
        !g_str_equal(sk_phase_name(observer->section, observer->main_phase), SK_UNMASKED_NAME))
        return NAN;
    return sk_main_accuracy(observer, masked->condition)->accuracy - sk_row_accuracy(observer, row)->accuracy;
}

static void finding_clear(void *finding)
{
    g_free(((sk_finding *)finding)->name);
    g_free(((sk_finding *)finding)->text);
}

bool sk_compare(sk_results *results, sk_section *section, sk_error *error)
{
    guint count = section->observers->len, conditions = sk_condition_count(section);
    sk_comparison *comparison = section->comparison = g_new(sk_comparison, 1);
    *comparison = (sk_comparison){.count = count,
                                  .standings = g_new0(sk_standing, count),
                                  .tested = g_new0(bool, conditions),
                                  .agreements = g_array_new(FALSE, FALSE, sizeof(sk_agreement)),
                                  .pooled_agreements = g_array_new(FALSE, FALSE, sizeof(sk_agreement)),
                                  .people_kappa = NAN,
                                  .contrasts = g_array_new(FALSE, FALSE, sizeof(sk_pair_test)),
                                  .convergence = g_new(sk_convergence, conditions),
                                  .findings = g_array_new(FALSE, FALSE, sizeof(sk_finding))};
    g_array_set_clear_func(comparison->findings, finding_clear);
    for (guint i = 0; i < count; i++)
        for (guint condition = 1; condition < conditions; condition++)
            comparison->tested[condition] |= ((sk_observer *)section->observers->pdata[i])->main[condition] != SK_NONE;
    for (guint i = 0; i < count; i++)
        comparison->standings[i] = first_standing(results, section->observers->pdata[i]);
    comparison->people_accuracy = people_accuracy(section);
    find_convergence(section);
    if ((section->people && !sk_fit_people(results, section, error)) || !sk_find_agreements(results, section, error))
        return false;
    sk_list_findings(results, section);
    return true;
}

void sk_comparison_free(sk_comparison *comparison)
{
    g_array_unref(comparison->findings);
    g_array_unref(comparison->contrasts);
    g_array_unref(comparison->pooled_agreements);
    g_array_unref(comparison->agreements);
    g_free(comparison->convergence);
    g_free(comparison->tested);
    g_free(comparison->standings);
    g_free(comparison);
}
