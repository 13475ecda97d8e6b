#include "base/csv.h"
#include "report/tables.h"

enum { DIGITS = 12 };

static void start_row(GString *csv, const sk_observer *observer, guint number)
{
    const sk_treatment *treatment = observer->section->treatments->pdata[number];
    sk_csv_text(csv, observer->label->str);
    sk_csv_text(csv, treatment->condition);
    sk_csv_text(csv, treatment->masking);
}

static void start_step_row(GString *csv, const sk_observer *observer, guint number)
{
    start_row(csv, observer, number);
    sk_csv_text(csv, ((sk_treatment *)observer->section->treatments->pdata[number])->step);
}

static void end_row(GString *csv, const sk_observer *observer)
{
    sk_csv_text(csv, observer->run ? observer->section->run->set_name : NULL);
    sk_csv_text(csv, observer->run ? observer->run->set_hash : NULL);
    sk_csv_end_row(csv);
}

GString *sk_accuracy_csv(const sk_results *results)
{
    GString *csv = g_string_new(
        "observer,condition,masking,step,n,accuracy,ci_low,ci_high,ci_method,seeds,seed_sd,chance,set,set_hash\n");
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        for (guint treatment = 0; treatment < observer->section->treatments->len; treatment++) {
            const sk_accuracy *score = &observer->accuracy[treatment];
            if (!score->trials)
                continue;
            start_step_row(csv, observer, treatment);
            sk_csv_integer(csv, (int64_t)score->trials);
            sk_csv_number(csv, score->accuracy, DIGITS);
            sk_csv_number(csv, score->interval.low, DIGITS);
            sk_csv_number(csv, score->interval.high, DIGITS);
            sk_csv_text(csv, score->seeds > 1 ? "wilson_and_seeds" : "wilson");
            sk_csv_integer(csv, (int64_t)score->seeds);
            sk_csv_number(csv, score->seed_sd, DIGITS);
            sk_csv_number(csv, observer->chance, DIGITS);
            end_row(csv, observer);
        }
    }
    return csv;
}

GString *sk_confusion_csv(const sk_results *results)
{
    GString *csv = g_string_new("observer,condition,masking,step,category,response,count,set,set_hash\n");
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        for (guint c = 0; c < observer->confusions->len; c++) {
            const sk_confusion *confusion = &g_array_index(observer->confusions, sk_confusion, c);
            start_step_row(csv, observer, confusion->treatment);
            sk_csv_text(csv, observer->section->labels->texts->pdata[confusion->category]);
            sk_csv_text(csv, observer->section->labels->texts->pdata[confusion->response]);
            sk_csv_integer(csv, (int64_t)confusion->count);
            end_row(csv, observer);
        }
    }
    return csv;
}

GString *sk_reaction_csv(const sk_results *results)
{
    GString *csv = NULL;
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        for (guint row = 0; sk_has_reaction_times(observer) && row < observer->section->rows->len; row++) {
            sk_reaction reaction = sk_row_reaction(observer, row);
            if (!reaction.trials)
                continue;
            csv =
                csv ? csv
                    : g_string_new("observer,condition,masking,threshold,n,decided,mean_step,accuracy,set,set_hash\n");
            start_row(csv, observer, sk_course_of(observer, row)->treatments[0]);
            sk_csv_number(csv, observer->run->time.threshold, DIGITS);
            sk_csv_integer(csv, (int64_t)reaction.trials);
            sk_csv_integer(csv, (int64_t)reaction.decided);
            sk_csv_number(csv, reaction.mean_step, DIGITS);
            sk_csv_number(csv, reaction.accuracy, DIGITS);
            end_row(csv, observer);
        }
    }
    return csv;
}
