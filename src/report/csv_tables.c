/* Each table has the rows of every section, and ends with the columns that say which. */
#include <math.h>
#include <string.h>

#include "analysis/agreement.h"
#include "analysis/audit.h"
#include "analysis/findings.h"
#include "analysis/scores.h"
#include "base/parallel.h"
#include "report/cells.h"
#include "report/tables.h"

enum { DIGITS = 12 };

#define NUMBERS(csv, ...) SK_NUMBER_CELLS(csv, DIGITS, __VA_ARGS__)

static void end_row(GString *csv, const sk_section *section)
{
    SK_TEXT_CELLS(csv, section->run ? section->run->set_name : section->experiment,
                  section->run ? section->run->set_hash : NULL);
    sk_csv_end_row(csv);
}

static void start_step_row(GString *csv, const sk_observer *observer, guint number)
{
    const sk_treatment *treatment = sk_treatment_of(observer->section, number);
    g_autofree char *masking = sk_masking_label(observer->section, treatment);
    SK_TEXT_CELLS(csv, observer->label->str, sk_condition_name(observer->section, treatment->condition), masking,
                  treatment->step);
}

/* Without any masking, there is nothing to call "all". */
static const char *people_masking(const sk_section *section, sk_view view)
{
    return view != SK_ALL || section->has_masked_people ? sk_people_view_name(section->people, view) : "";
}

static double counted(const sk_tally *tally, double count)
{
    return tally->uncounted ? NAN : count;
}

static void end_accuracy_row(GString *csv, const sk_section *section, const sk_accuracy *score, double chance)
{
    NUMBERS(csv, counted(&score->tally, score->tally.trials), score->accuracy, score->interval.low,
            score->interval.high);
    sk_csv_text(csv, score->method);
    NUMBERS(csv, score->seeds ? (double)score->seeds : NAN, score->seed_sd, chance,
            score->tally.rt_sum / score->tally.timed);
    end_row(csv, section);
}

/* The others, then the participants who are kept; NULL after the last. */
static const sk_observer *scored_observer(const sk_section *section, guint number)
{
    guint others = section->observers->len;
    if (number < others)
        return section->observers->pdata[number];
    return section->people && number - others < section->people->kept->len
               ? section->people->kept->pdata[number - others]
               : NULL;
}

static void accuracy_rows(GString *csv, const sk_section *section)
{
    const sk_observer *observer = NULL;
    for (guint i = 0; (observer = scored_observer(section, i)); i++)
        for (guint treatment = 0; treatment < section->treatments->len; treatment++) {
            if (!sk_score_of(observer, treatment)->tally.trials)
                continue;
            start_step_row(csv, observer, treatment);
            end_accuracy_row(csv, section, sk_score_of(observer, treatment), observer->chance);
        }
    for (sk_view view = 0; section->people && view < section->people->views; view++)
        for (guint condition = 1; condition < sk_condition_count(section); condition++) {
            const sk_accuracy *score = &section->people->scores[view][condition].score;
            if (!score->tally.trials)
                continue;
            SK_TEXT_CELLS(csv, SK_PEOPLE_NAME, sk_condition_name(section, condition), people_masking(section, view),
                          "");
            end_accuracy_row(csv, section, score, section->people->chance);
        }
}

static void end_confusion_row(GString *csv, const sk_section *section, const sk_confusion *confusion)
{
    SK_TEXT_CELLS(csv, section->labels->texts->pdata[confusion->category],
                  section->labels->texts->pdata[confusion->response]);
    sk_csv_integer(csv, (int64_t)confusion->count);
    end_row(csv, section);
}

static void confusion_rows(GString *csv, const sk_section *section)
{
    const sk_observer *observer = NULL;
    for (guint i = 0; (observer = scored_observer(section, i)); i++)
        for (guint j = 0; j < observer->confusions->len; j++) {
            const sk_confusion *confusion = &g_array_index(observer->confusions, sk_confusion, j);
            if (!confusion->count)
                continue;
            start_step_row(csv, observer, confusion->treatment);
            end_confusion_row(csv, section, confusion);
        }
    for (sk_view view = 0; section->people && view < section->people->views; view++)
        for (guint j = 0; j < section->people->confusions[view]->len; j++) {
            const sk_confusion *confusion = &g_array_index(section->people->confusions[view], sk_confusion, j);
            if (!confusion->count)
                continue;
            SK_TEXT_CELLS(csv, SK_PEOPLE_NAME, "", people_masking(section, view), "");
            end_confusion_row(csv, section, confusion);
        }
}

static void reaction_rows(GString *csv, const sk_section *section)
{
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_observer *observer = section->observers->pdata[i];
        for (guint row = 0; sk_has_reaction_times(observer) && row < section->rows->len; row++) {
            sk_reaction reaction = sk_row_reaction(observer, row);
            if (!reaction.trials)
                continue;
            const sk_treatment *treatment = sk_treatment_of(section, sk_course_of(observer, row)->treatments[0]);
            SK_TEXT_CELLS(csv, observer->label->str, sk_condition_name(section, treatment->condition),
                          treatment->masking);
            NUMBERS(csv, observer->run->time.threshold, (double)reaction.trials, (double)reaction.decided,
                    reaction.mean_step, reaction.accuracy);
            end_row(csv, section);
        }
    }
}

static void network_rows(GString *csv, const sk_section *section)
{
    for (guint i = 0; i < section->comparison->count; i++) {
        const sk_standing *standing = &section->comparison->standings[i];
        const sk_observer *observer = standing->observer;
        sk_interval seeds = sk_mean_share_interval(standing->accuracy);
        SK_TEXT_CELLS(csv, observer->label->str, observer->title);
        NUMBERS(csv, observer->parameters, observer->recurrent, observer->seeds->len, standing->accuracy.mean,
                seeds.low, seeds.high, SK_NORMAL_95 * standing->accuracy.sem, standing->by_difficulty[0].mean,
                standing->by_difficulty[1].mean);
        end_row(csv, section);
    }
}

static const char *const measure_names[SK_MEASURES] = {"consistency", "confusion_r"};

static char *fit_header(void)
{
    static const char *const details[] = {"_ci_low", "_ci_high", "_seed_ci95", "_ceiling", "_ceiling_corrected"};
    GString *header = g_string_new("observer,consistency,confusion_r");
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        for (sk_measure measure = 0; measure < SK_MEASURES; measure++) {
            g_autofree char *name = g_strconcat(measure_names[measure], view ? "_" : NULL, sk_view_name(view), NULL);
            g_string_append_printf(header, view ? ",%s" : "%.0s", name);
            for (size_t i = 0; i < G_N_ELEMENTS(details); i++)
                g_string_append_printf(header, ",%s%s", name, details[i]);
        }
    g_string_append(header, ",confusion_r_participant_mean,error_consistency,error_consistency_ci_low,"
                            "error_consistency_ci_high,error_consistency_ceiling,conditions,seeds,resampled");
    return g_string_free(header, FALSE);
}

static void fit_rows(GString *csv, const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    for (guint i = 0; section->people && i < comparison->count; i++) {
        const sk_standing *standing = &comparison->standings[i];
        sk_csv_text(csv, standing->observer->label->str);
        NUMBERS(csv, standing->fits[SK_ALL][SK_CONSISTENCY].value, standing->fits[SK_ALL][SK_CONFUSION_R].value);
        for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
            for (sk_measure measure = 0; measure < SK_MEASURES; measure++) {
                const sk_estimate *fit = &standing->fits[view][measure];
                const sk_ceiling *ceiling = &section->people->ceilings[view][measure];
                sk_number_cells(csv, DIGITS, &fit->value, view != SK_ALL);
                NUMBERS(csv, fit->interval.low, fit->interval.high, fit->seed_margin, ceiling->split_half,
                        ceiling->corrected);
            }
        NUMBERS(csv, standing->participant_confusion_r, standing->kappa.value, standing->kappa.interval.low,
                standing->kappa.interval.high, comparison->people_kappa, standing->conditions,
                standing->observer->seeds->len);
        g_autofree char *resampled =
            g_strconcat(section->people->kept->len > 1 ? "participants " : "",
                        standing->objects_resampled || comparison->people_objects_resampled ? "objects " : "",
                        standing->observer->seeds->len > 1 ? "seeds" : "", NULL);
        sk_csv_text(csv, g_strchomp(resampled));
        end_row(csv, section);
    }
}

static void timed_fit_rows(GString *csv, const sk_section *section)
{
    const sk_people *people = section->people;
    for (guint i = 0; people && i < section->comparison->count; i++)
        for (sk_view view = SK_POOLED_VIEWS; view < people->views; view++) {
            const sk_standing *standing = &section->comparison->standings[i];
            SK_TEXT_CELLS(csv, standing->observer->label->str, people->timed[view].masking);
            NUMBERS(csv, people->timed[view].duration_ms);
            for (sk_measure measure = 0; measure < SK_MEASURES; measure++) {
                const sk_estimate *fit = &standing->fits[view][measure];
                NUMBERS(csv, fit->value, fit->interval.low, fit->interval.high,
                        people->ceilings[view][measure].split_half);
            }
            end_row(csv, section);
        }
}

static void pair_rows(GString *csv, const sk_section *section, const GArray *agreements)
{
    for (guint i = 0; i < agreements->len; i++) {
        const sk_agreement *pair = &g_array_index(agreements, sk_agreement, i);
        SK_TEXT_CELLS(csv, pair->a->label->str, pair->b->label->str, sk_condition_name(section, pair->condition));
        NUMBERS(csv, pair->kappa, pair->stimuli, pair->observed, pair->expected, pair->seed_pairs);
        end_row(csv, section);
    }
}

static void agreement_rows(GString *csv, const sk_section *section)
{
    pair_rows(csv, section, section->comparison->agreements);
}

static void pooled_agreement_rows(GString *csv, const sk_section *section)
{
    pair_rows(csv, section, section->comparison->pooled_agreements);
}

static void finding_rows(GString *csv, const sk_section *section)
{
    for (guint i = 0; i < section->comparison->findings->len; i++) {
        const sk_finding *finding = &g_array_index(section->comparison->findings, sk_finding, i);
        sk_test test = finding->test;
        sk_csv_text(csv, finding->name);
        NUMBERS(csv, test.estimate, test.standard_error, test.statistic, test.df, test.error_df, test.p,
                test.count ? (double)test.count : NAN);
        sk_csv_text(csv, finding->text);
        end_row(csv, section);
    }
}

static void contrast_rows(GString *csv, const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    for (guint i = 0; i < comparison->contrasts->len; i++) {
        const sk_pair_test *contrast = &g_array_index(comparison->contrasts, sk_pair_test, i);
        SK_TEXT_CELLS(csv, comparison->standings[contrast->a].observer->label->str,
                      comparison->standings[contrast->b].observer->label->str);
        NUMBERS(csv, contrast->test.estimate, contrast->test.statistic, contrast->test.p);
        end_row(csv, section);
    }
}

static void convergence_rows(GString *csv, const sk_section *section)
{
    for (guint condition = 1; section->comparison->count > 2 && condition < sk_condition_count(section); condition++) {
        const sk_convergence *found = &section->comparison->convergence[condition];
        sk_csv_text(csv, sk_condition_name(section, condition));
        NUMBERS(csv, found->with_accuracy, found->with_rank, found->spearman);
        end_row(csv, section);
    }
}

static void people_rows(GString *csv, const sk_section *section)
{
    const sk_people *people = section->people;
    for (guint condition = 1; condition < sk_condition_count(section); condition++) {
        if (!sk_people_saw(people, condition))
            continue;
        SK_TEXT_CELLS(csv, sk_condition_name(section, condition), people->hard[condition] ? "hard" : "easy");
        for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
            NUMBERS(csv, people->scores[view][condition].score.accuracy, people->scores[view][condition].rt_ms);
        NUMBERS(csv, sk_masking_effect(people, condition));
        end_row(csv, section);
    }
}

static void participant_rows(GString *csv, const sk_section *section)
{
    for (guint i = 0; i < section->participants->len; i++) {
        const sk_observer *person = section->participants->pdata[i];
        const sk_tally *all = &person->all_trials;
        sk_csv_text(csv, person->name);
        NUMBERS(csv, counted(all, all->trials), all->correct / all->trials, person->excluded, (double)person->too_fast,
                (double)person->too_slow, !person->excluded && person->confusions->len);
        sk_csv_text(csv, person->contradiction);
        end_row(csv, section);
    }
}

static void ceiling_rows(GString *csv, const sk_section *section)
{
    for (sk_measure measure = 0; section->people && measure < SK_MEASURES; measure++)
        for (sk_view view = 0; view < section->people->views; view++) {
            const sk_ceiling *ceiling = &section->people->ceilings[view][measure];
            if (isnan(ceiling->split_half))
                continue;
            SK_TEXT_CELLS(csv, measure_names[measure], sk_people_view_name(section->people, view));
            NUMBERS(csv, (double)ceiling->participants, ceiling->split_half, ceiling->sd, ceiling->corrected,
                    ceiling->odd_even);
            end_row(csv, section);
        }
}

static void audit_rows(GString *csv, const sk_section *section)
{
    for (size_t condition = 0; section->audit && condition < section->set->condition_count; condition++)
        for (sk_audited_property property = 0; property < SK_PROPERTIES; property++) {
            const sk_cue *cue = &section->audit->cues[condition][property];
            bool tested = property <= SK_OBJECT_AREA;
            if (!cue->values.count)
                continue;
            SK_TEXT_CELLS(csv, section->set->conditions[condition], sk_property_name(property));
            NUMBERS(csv, (double)cue->values.count, cue->values.mean, cue->values.sd, cue->values.least,
                    cue->values.most, cue->accuracy, cue->chance, cue->anova.statistic, cue->anova.p,
                    tested ? cue->corrected_p : NAN, tested ? (double)cue->predicts : NAN);
            end_row(csv, section);
        }
}

static GString *timing_table(const sk_results *results)
{
    GString *csv = NULL;
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_input *input = results->inputs->pdata[i];
        const sk_timing *own = &input->timing;
        if (!own->trials)
            continue;
        csv = csv ? csv : g_string_new("file,list,refresh_hz,trials,timed,missed,missed_targets,missed_masks\n");
        g_autofree char *name = g_filename_display_basename(input->path);
        sk_csv_text(csv, name);
        NUMBERS(csv, own->list, own->refresh_hz, (double)own->trials, (double)own->timed, (double)own->missed,
                (double)own->missed_targets, (double)own->missed_masks);
        sk_csv_end_row(csv);
    }
    return csv;
}

void sk_attach_tables(sk_page *page, const sk_results *results)
{
    sk_page_attach(page, "timing.csv", timing_table(results));
    g_autofree char *fit_columns = fit_header();
    const char *pair_columns = "observer_a,observer_b,condition,kappa,n,c_obs,c_exp,seed_pairs";
    const struct {
        const char *name, *header;
        void (*rows)(GString *csv, const sk_section *section);
        bool even_if_empty;
    } tables[] = {
        {"accuracy.csv",
         "observer,condition,masking,step,n,accuracy,ci_low,ci_high,ci_method,seeds,seed_sd,chance,rt_ms",
         accuracy_rows, true},
        {"confusion.csv", "observer,condition,masking,step,category,response,count", confusion_rows, true},
        {"error_consistency.csv", pair_columns, agreement_rows, true},
        {"error_consistency_pooled.csv", pair_columns, pooled_agreement_rows},
        {"human_fit.csv", fit_columns, fit_rows},
        {"human_fit_by_duration.csv",
         "observer,masking,duration_ms,consistency,consistency_ci_low,consistency_ci_high,consistency_ceiling,"
         "confusion_r,confusion_r_ci_low,confusion_r_ci_high,confusion_r_ceiling",
         timed_fit_rows},
        {"networks.csv",
         "observer,name,parameters,recurrent,seeds,accuracy,accuracy_ci_low,accuracy_ci_high,"
         "accuracy_seed_ci95,accuracy_easy,accuracy_hard",
         network_rows},
        {"statistics.csv", "quantity,estimate,standard_error,statistic,df,error_df,p,n,description", finding_rows},
        {"tukey.csv", "observer_a,observer_b,mean_diff,q,p", contrast_rows},
        {"convergence.csv", "condition,pearson_vs_accuracy,pearson_vs_rank,spearman", convergence_rows},
        {"people.csv",
         "condition,difficulty,accuracy,rt_ms,accuracy_masked,rt_ms_masked,accuracy_unmasked,rt_ms_unmasked,masking_"
         "effect",
         people_rows},
        {"participants.csv", "participant,n,accuracy,excluded,too_fast,too_slow,in_confusions,contradiction",
         participant_rows},
        {"ceilings.csv", "measure,masking,participants,split_half,sd,corrected,odd_even", ceiling_rows},
        {"reaction_times.csv", "observer,condition,masking,threshold,n,decided,mean_step,accuracy", reaction_rows},
        {"audit.csv", "condition,property,n,mean,sd,min,max,category_accuracy,chance,f,p,p_corrected,predicts_category",
         audit_rows},
    };
    GString *written[G_N_ELEMENTS(tables)];
#pragma omp parallel for schedule(dynamic) num_threads(MIN(sk_thread_count(results->options->threads), 4))
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        g_autoptr(GString) csv = g_string_append(g_string_new(tables[i].header), ",set,set_hash\n");
        size_t empty = csv->len;
        for (guint section = 0; section < results->sections->len; section++)
            tables[i].rows(csv, results->sections->pdata[section]);
        written[i] = csv->len > empty || tables[i].even_if_empty ? g_steal_pointer(&csv) : NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        sk_page_attach(page, tables[i].name, written[i]);
}
