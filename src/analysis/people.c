#include "analysis/people.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/confusions.h"
#include "analysis/scores.h"
#include "stats/describe.h"

static const double USUAL_HARD_BELOW = 0.9;

const char *sk_view_name(sk_view view)
{
    return view == SK_MASKED ? SK_MASKED_NAME : view == SK_UNMASKED ? SK_UNMASKED_NAME : SK_ALL_NAME;
}

const char *sk_people_view_name(const sk_people *people, sk_view view)
{
    return view < SK_POOLED_VIEWS ? sk_view_name(view) : people->timed[view].name;
}

static char *timed_name(const char *masking, double duration_ms)
{
    return g_strdup_printf("%s%s%.15g ms", masking, *masking ? " " : "", duration_ms);
}

char *sk_masking_label(const sk_section *section, const sk_treatment *treatment)
{
    const bool timed = section->people && section->people->views > SK_POOLED_VIEWS && !isnan(treatment->duration_ms);
    return timed ? timed_name(treatment->masking, treatment->duration_ms) : g_strdup(treatment->masking);
}

bool sk_people_saw(const sk_people *people, guint condition)
{
    return people && people->scores[SK_ALL][condition].score.tally.trials;
}

double sk_masking_effect(const sk_people *people, guint condition)
{
    return people->scores[SK_UNMASKED][condition].score.accuracy - people->scores[SK_MASKED][condition].score.accuracy;
}

/* Beside masked rows, those that say nothing are unmasked. A summary that never speaks of masking covers all. */
static const char *masking_of(const sk_section *section, const sk_block *block)
{
    const char *masking = sk_treatment_of(section, block->treatment)->masking;
    bool beside_masked = block->input->has_masked_rows ||
                         (block->trials && block->input->has_masking_column && section->has_masked_people);
    return *masking ? masking : beside_masked ? SK_UNMASKED_NAME : block->trials ? "" : SK_ALL_NAME;
}

static bool is_in_view(const sk_section *section, const sk_block *block, sk_view view)
{
    if (view < SK_POOLED_VIEWS)
        return view == SK_ALL || g_str_equal(masking_of(section, block), sk_view_name(view));
    const sk_timed_view *timed = &section->people->timed[view];
    return sk_treatment_of(section, block->treatment)->duration_ms == timed->duration_ms &&
           g_str_equal(masking_of(section, block), timed->masking);
}

GPtrArray *sk_select_blocks(const sk_observer *observer, const sk_seed *seed, sk_view view, sk_measure measure)
{
    const sk_section *section = observer->section;
    GPtrArray *blocks = g_ptr_array_new();
    g_autofree bool *has_total = g_new0(bool, sk_condition_count(section));
    bool over_conditions = false;
    for (guint number = 0; number < seed->blocks->len; number++) {
        sk_block *block = seed->blocks->pdata[number];
        const sk_treatment *treatment = sk_treatment_of(section, number);
        if (!block || !sk_has_measure(block, measure) ||
            !(observer->person ? is_in_view(section, block, view) : observer->main[treatment->condition] == number))
            continue;
        g_ptr_array_add(blocks, block);
        has_total[treatment->condition] |= g_str_equal(masking_of(section, block), SK_ALL_NAME);
        over_conditions |= !treatment->condition;
    }
    for (guint i = blocks->len; i--;) {
        const sk_treatment *treatment = sk_treatment_of(section, ((sk_block *)blocks->pdata[i])->treatment);
        if ((over_conditions && treatment->condition) ||
            (has_total[treatment->condition] && !g_str_equal(masking_of(section, blocks->pdata[i]), SK_ALL_NAME)))
            g_ptr_array_remove_index(blocks, i);
    }
    return blocks;
}

static GPtrArray *blocks_of(const sk_observer *person, sk_view view, sk_measure measure)
{
    return person ? sk_select_blocks(person, person->seeds->pdata[0], view, measure) : g_ptr_array_new();
}

/* By condition. The caller frees them. */
static sk_tally *tallies_of(const sk_section *section, const sk_observer *person, sk_view view)
{
    sk_tally *tallies = g_new0(sk_tally, sk_condition_count(section));
    g_autoptr(GPtrArray) blocks = blocks_of(person, view, SK_CONSISTENCY);
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        sk_tally_add(&tallies[sk_block_condition(section, block)], &block->tally);
    }
    return tallies;
}

/* Where a table gives everyone's totals, they stand for the participants. */
static void pool_scores(const sk_section *section, sk_view view)
{
    sk_people *people = section->people;
    guint conditions = sk_condition_count(section), count = people->kept->len;
    g_autofree sk_tally *sums = g_new0(sk_tally, conditions),
                        *totals = tallies_of(section, section->people_totals, view);
    g_autofree double *shares = g_new0(double, (size_t)conditions *count + 1);
    g_autofree double *times = g_new0(double, (size_t)conditions *count + 1);
    for (guint i = 0; i < count; i++) {
        g_autofree sk_tally *own = tallies_of(section, people->kept->pdata[i], view);
        for (size_t condition = 0; condition < conditions; condition++) {
            sk_tally_add(&sums[condition], &own[condition]);
            shares[condition * count + i] = own[condition].correct / own[condition].trials;
            times[condition * count + i] = own[condition].rt_sum / own[condition].timed;
        }
    }
    people->scores[view] = g_new(sk_people_score, conditions);
    for (size_t condition = 0; condition < conditions; condition++) {
        sk_tally tally = totals[condition].trials ? totals[condition] : sums[condition];
        sk_summary spread = sk_summarise(shares + condition * count, count);
        sk_people_score *pooled = &people->scores[view][condition];
        sk_summary rts = sk_summarise(times + condition * count, count);
        *pooled = (sk_people_score){sk_accuracy_of(tally), tally.rt_sum / tally.timed,
                                    tally.all_rt_sum / tally.all_timed, sk_student_margin(rts.sd, rts.count)};
        pooled->score.seeds = spread.count;
        pooled->score.seed_sd = spread.sd;
        people->has_scores[view] |= tally.trials > 0;
        people->has_rt |= tally.timed > 0;
    }
}

static void pool_confusions(const sk_section *section, sk_view view, bool use_totals)
{
    sk_people *people = section->people;
    GPtrArray *blocks = people->sources[view] =
        blocks_of(use_totals ? section->people_totals : NULL, view, SK_CONFUSION_R);
    for (guint i = blocks->len ? people->kept->len : 0; i < people->kept->len; i++) {
        const sk_observer *person = people->kept->pdata[i];
        g_autoptr(GPtrArray) own = blocks_of(person->shows_confusions ? person : NULL, view, SK_CONFUSION_R);
        g_ptr_array_extend(blocks, own, NULL, NULL);
    }
    g_autoptr(sk_confusion_counter) counter = sk_confusion_counter_new(section);
    for (guint i = 0; i < blocks->len; i++)
        sk_count_confusions(counter, ((sk_block *)blocks->pdata[i])->confusions);
    people->confusions[view] = sk_take_confusions(counter, SK_NONE);
}

static bool has_rts(const sk_observer *person)
{
    double timed = (double)(person->too_fast + person->too_slow);
    for (guint treatment = 0; treatment < person->section->treatments->len; treatment++)
        timed += sk_score_of(person, treatment)->tally.all_timed;
    return timed;
}

static bool exclude(sk_results *results, const sk_section *section, sk_error *error)
{
    const sk_report_options *options = results->options;
    sk_people *people = section->people;
    g_autoptr(sk_names) excluded = sk_names_new();
    bool timed = false;
    double trials = 0;
    for (guint i = 0; i < section->participants->len; i++) {
        sk_observer *person = section->participants->pdata[i];
        person->excluded = person->all_trials.correct / person->all_trials.trials < options->min_accuracy;
        timed |= has_rts(person);
        if (person->excluded) {
            sk_names_number(excluded, person->name);
            continue;
        }
        g_ptr_array_add(people->kept, person);
        trials += person->all_trials.trials;
        people->too_fast += person->too_fast;
        people->too_slow += person->too_slow;
        people->contradictory += !person->shows_confusions;
        people->chance = isnan(people->chance) || person->chance < people->chance ? person->chance : people->chance;
    }
    if ((options->min_rt_ms || options->max_rt_ms) && (!timed || section->people_totals))
        return sk_bad_input(error, "trials can be excluded by RT only from tables of trials that have RTs");
    if (section->people_totals && options->min_accuracy && (excluded->texts->len || !section->participants->len))
        return sk_bad_input(error,
                            "%s has the totals of all participants, so none can be excluded from it. Give the "
                            "participants' own tables alone",
                            ((sk_input *)section->people_totals->inputs->pdata[0])->path);
    if (excluded->texts->len && !people->kept->len)
        return sk_bad_input(error, "every participant's accuracy is below %g", options->min_accuracy);
    g_autofree char *list = sk_names_list(excluded, 100);
    if (*list)
        sk_results_note(results, "Excluded for an accuracy below %g: %u of %u participants (%s).",
                        options->min_accuracy, excluded->texts->len, section->participants->len, list);
    if (people->too_fast + people->too_slow)
        sk_results_note(results, "Excluded for their RT: %zu of people's %.0f trials (%zu too fast, %zu too slow).",
                        people->too_fast + people->too_slow, trials, people->too_fast, people->too_slow);
    return true;
}

static void note_maskings(sk_results *results, const sk_section *section)
{
    g_autoptr(sk_names) others = sk_names_new();
    for (guint i = 0; i < section->people->kept->len; i++) {
        g_autoptr(GPtrArray) blocks = blocks_of(section->people->kept->pdata[i], SK_ALL, SK_CONSISTENCY);
        for (guint j = 0; j < blocks->len; j++) {
            const char *masking = masking_of(section, blocks->pdata[j]);
            bool known = !*masking && !section->has_masked_people;
            for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
                known |= g_str_equal(masking, sk_view_name(view));
            if (!known)
                sk_names_number(others, *masking ? masking : "not given");
        }
    }
    g_autofree char *list = sk_names_list(others, 4);
    if (*list)
        sk_results_note(results,
                        "People's trials with these maskings count as neither masked nor unmasked, and are pooled "
                        "with all the others: %s.",
                        list);
}

static int compare_views(const void *first, const void *second)
{
    const sk_timed_view *a = first, *b = second;
    const int masking = strcmp(b->masking, a->masking); /* unmasked comes first */
    return masking ? masking : (a->duration_ms > b->duration_ms) - (a->duration_ms < b->duration_ms);
}

static void find_timed_views(sk_results *results, const sk_section *section)
{
    sk_people *people = section->people;
    sk_view count = SK_POOLED_VIEWS;
    bool several = false;
    for (guint i = 0; i <= people->kept->len; i++) {
        const sk_observer *person = i < people->kept->len ? people->kept->pdata[i] : section->people_totals;
        for (guint treatment = 0; person && treatment < section->treatments->len; treatment++) {
            const sk_block *block = sk_any_block(person, treatment);
            const double duration_ms = sk_treatment_of(section, treatment)->duration_ms;
            bool is_new = block && !isnan(duration_ms) && count < SK_MAX_VIEWS;
            for (sk_view view = SK_POOLED_VIEWS; is_new && view < count; view++)
                is_new = !is_in_view(section, block, view);
            if (!is_new)
                continue;
            people->timed[count++] = (sk_timed_view){masking_of(section, block), duration_ms};
            several |= duration_ms != people->timed[SK_POOLED_VIEWS].duration_ms;
        }
    }
    if (!several)
        return;
    people->views = count;
    qsort(people->timed + SK_POOLED_VIEWS, count - SK_POOLED_VIEWS, sizeof *people->timed, compare_views);
    for (sk_timed_view *view = people->timed + SK_POOLED_VIEWS; view < people->timed + count; view++)
        view->name = timed_name(view->masking, view->duration_ms);
    sk_results_note(results,
                    "People had several target durations. Their accuracies, and the fits to them, are given for each. "
                    "Where no duration is named, the durations are pooled.");
}

static void note_totals(sk_results *results, const sk_section *section)
{
    const sk_observer *totals = section->people_totals;
    if (totals && totals->confusions->len && section->people->contradictory)
        sk_results_note(
            results,
            "The table of everyone's confusions includes those who contradict their scores, so it is not used. "
            "Any masking that only it has is left empty.");
    else if (totals && totals->contradiction && !results->options->keep_contradictory)
        sk_results_note(results,
                        "The people's responses contradict their scores: %s. Their confusions are used as they are, "
                        "and the confusion correlations may mean little. With each participant's confusions, those at "
                        "fault can be left out.",
                        totals->contradiction);
}

bool sk_pool_people(sk_results *results, sk_section *section, sk_error *error)
{
    if (!section->participants->len && !section->people_totals)
        return true;
    sk_people *people = section->people = g_new(sk_people, 1);
    *people = (sk_people){g_ptr_array_new(), SK_POOLED_VIEWS, .hard = g_new0(bool, sk_condition_count(section)),
                          .hard_below = results->options->hard_below ? results->options->hard_below : USUAL_HARD_BELOW,
                          .chance = section->people_totals ? section->people_totals->chance : NAN};
    if (!exclude(results, section, error))
        return false;
    find_timed_views(results, section);
    for (sk_view view = 0; view < people->views; view++) {
        pool_scores(section, view);
        pool_confusions(section, view, !people->contradictory);
    }
    for (guint condition = 0; condition < sk_condition_count(section); condition++) {
        double masked = people->scores[SK_MASKED][condition].score.accuracy;
        people->hard[condition] =
            (isnan(masked) ? people->scores[SK_ALL][condition].score.accuracy : masked) < people->hard_below;
    }
    note_maskings(results, section);
    note_totals(results, section);
    return true;
}

void sk_people_free(sk_people *people)
{
    for (sk_view view = 0; view < people->views; view++) {
        g_free(people->timed[view].name);
        g_free(people->scores[view]);
        g_clear_pointer(&people->sources[view], g_ptr_array_unref);
        g_clear_pointer(&people->confusions[view], g_array_unref);
    }
    g_ptr_array_unref(people->kept);
    g_free(people->hard);
    g_free(people);
}
