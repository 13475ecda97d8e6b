/* The CSV files. docs/neural.md lists their columns. */
#include <math.h>

#include "analysis/neural/i1.h"
#include "report/cells.h"
#include "report/neural/parts.h"

enum { DIGITS = 9 };

#define NUMBERS(csv, ...) SK_NUMBER_CELLS(csv, DIGITS, __VA_ARGS__)

static double value_at(const double *values, size_t index)
{
    return values ? values[index] : NAN;
}

static void image_cells(GString *csv, const sk_images *images, size_t image)
{
    sk_csv_text(csv, images->all[image].name);
    sk_csv_text(csv, sk_images_category(images, image));
}

static void layer_cells(GString *csv, const sk_layer_findings *layer)
{
    sk_csv_text(csv, layer->saved->observer);
    sk_csv_text(csv, layer->saved->name);
}

static void step_cells(GString *csv, const sk_layer_findings *layer, size_t step)
{
    layer_cells(csv, layer);
    sk_csv_integer(csv, sk_step_number(layer, step));
}

static void median_cells(GString *csv, sk_median median)
{
    NUMBERS(csv, median.value, median.interval.low, median.interval.high, (double)median.count);
}

static GString *results_table(const sk_findings *findings)
{
    GString *csv = g_string_new("measure,of,value,ci_low,ci_high,n,test,statistic,df,p\n");
    for (guint i = 0; i < findings->results->len; i++) {
        const sk_neural_finding *finding = &g_array_index(findings->results, sk_neural_finding, i);
        sk_csv_text(csv, finding->measure);
        sk_csv_text(csv, finding->subject);
        median_cells(csv, finding->estimate);
        sk_csv_text(csv, finding->test_name);
        NUMBERS(csv, finding->test.statistic, finding->test.df, finding->test.p);
        sk_csv_end_row(csv);
    }
    return csv;
}

static GString *solution_table(const sk_findings *findings)
{
    GString *csv = g_string_new("image,ost_ms,category,group,level,onset_ms,peak_ms,population_onset_ms\n");
    for (size_t i = 0; i < findings->images->count; i++) {
        sk_csv_text(csv, findings->images->all[i].name);
        NUMBERS(csv, findings->ost_ms[i]);
        sk_csv_text(csv, sk_images_category(findings->images, i));
        sk_csv_text(csv, findings->groups ? sk_group_name(findings->groups[i]) : NULL);
        NUMBERS(csv, findings->responses ? findings->levels[i] : NAN, value_at(findings->onsets_ms, i),
                value_at(findings->peaks_ms, i), value_at(findings->population_onsets_ms, i));
        sk_csv_end_row(csv);
    }
    return csv;
}

static GString *decoding_header(const char *first_columns, const sk_images *images)
{
    GString *csv = g_string_new(first_columns);
    g_string_append(csv, ",image,category,fold,tuning_fold,cost,hit_rate,i1,");
    for (const char *const *prefix = (const char *const[]){"score_", "two_choice_", NULL}; *prefix; prefix++)
        for (guint c = 0; c < images->categories->texts->len; c++) {
            g_autofree char *name = g_strconcat(*prefix, images->categories->texts->pdata[c], NULL);
            sk_csv_text(csv, name);
        }
    sk_csv_end_row(csv);
    return csv;
}

static void end_decoding_row(GString *csv, const sk_images *images, const sk_decoding *decoding, size_t moment,
                             size_t image)
{
    const double *scores = sk_matrix_at(&decoding->scores, moment * images->count + image);
    const size_t truth = images->all[image].category;
    image_cells(csv, images, image);
    sk_csv_integer(csv, (int64_t)images->all[image].fold);
    sk_csv_integer(csv, (int64_t)images->all[image].tuning_fold);
    NUMBERS(csv, sk_matrix_at(&decoding->costs, moment)[images->all[image].fold]);
    NUMBERS(csv, sk_matrix_at(&decoding->hit_rates, moment)[image], sk_matrix_at(&decoding->i1, moment)[image]);
    for (size_t c = 0; c < decoding->scores.columns; c++)
        sk_csv_number(csv, scores[c], DIGITS - 2);
    for (size_t c = 0; c < decoding->scores.columns; c++)
        sk_csv_number(csv, c == truth ? NAN : sk_two_choice(scores[truth], scores[c]), DIGITS - 2);
    sk_csv_end_row(csv);
}

static GString *decoding_table(const sk_findings *findings)
{
    const sk_responses *responses = findings->responses;
    GString *csv = decoding_header("time_ms", findings->images);
    for (size_t bin = 0; bin < responses->evoked.count; bin++)
        for (size_t image = 0; image < findings->images->count; image++) {
            NUMBERS(csv, responses->times_ms[responses->evoked.first + bin]);
            end_decoding_row(csv, findings->images, &findings->decoding, bin, image);
        }
    return csv;
}

static GString *sites_table(const sk_findings *findings)
{
    const sk_responses *responses = findings->responses;
    GString *csv = g_string_new("site,included,used,images,trials,baseline,visual_drive,drive_p,split_spearman,"
                                "reliability,selectivity,onset_ms,peak_ms\n");
    for (const sk_site *site = responses->sites; site < responses->sites + responses->site_count; site++) {
        sk_csv_text(csv, site->name);
        NUMBERS(csv, site->included, site->included || !findings->options.included_sites_only, (double)site->images,
                (double)site->trials, responses->baseline.count ? site->baseline : NAN, site->drive, site->drive_p,
                site->split_spearman, site->reliability, site->selectivity, site->latency.onset_ms,
                site->latency.peak_ms);
        sk_csv_end_row(csv);
    }
    return csv;
}

static GString *primate_table(const sk_findings *findings)
{
    GString *csv = g_string_new("image,category,masking,trials,hit_rate,i1\n");
    for (guint m = 0; m < findings->behaviour->maskings->len; m++) {
        const sk_performance *performance = findings->behaviour->maskings->pdata[m];
        for (size_t i = 0; i < findings->images->count; i++) {
            image_cells(csv, findings->images, i);
            sk_csv_text(csv, performance->masking);
            NUMBERS(csv, performance->trials[i], performance->hit_rates[i], performance->i1[i]);
            sk_csv_end_row(csv);
        }
    }
    return csv;
}

static GString *groups_table(const sk_findings *findings)
{
    GString *csv = g_string_new("image,category,primate_i1,network_i1,by_threshold,group\n");
    for (size_t i = 0; i < findings->images->count; i++) {
        image_cells(csv, findings->images, i);
        NUMBERS(csv, findings->behaviour->main->i1[i], findings->reference_i1[i]);
        sk_csv_text(csv, sk_group_name(findings->by_threshold[i]));
        sk_csv_text(csv, sk_group_name(findings->groups[i]));
        sk_csv_end_row(csv);
    }
    return csv;
}

static GString *strength_table(const sk_findings *findings)
{
    GString *csv = g_string_new("property,split,n_low,n_high,mean_ost_low_ms,mean_ost_high_ms,f,f_sd,error_df,p,"
                                "bonferroni_p,spearman_rho,spearman_p\n");
    for (guint i = 0; i < findings->predictors->len; i++) {
        const sk_predictor *own = findings->predictors->pdata[i];
        sk_csv_text(csv, own->name);
        sk_csv_text(csv, own->by_presence ? "presence" : "percentiles");
        NUMBERS(csv, (double)own->low.count, (double)own->high.count, own->low.mean, own->high.mean,
                own->anova.statistic, own->f_sd, own->anova.error_df, own->anova.p, own->corrected_p,
                own->spearman.estimate, own->spearman.p);
        sk_csv_end_row(csv);
    }
    return csv;
}

typedef void step_rows(GString *csv, const sk_findings *findings, const sk_layer_findings *layer, size_t step);

static GString *for_each_step(GString *csv, const sk_findings *findings, step_rows *rows)
{
    for (const sk_layer_findings *layer = findings->layers; layer < findings->layers + findings->layer_count; layer++)
        for (size_t step = 0; step < layer->saved->steps->len; step++)
            rows(csv, findings, layer, step);
    return csv;
}

static void network_i1_rows(GString *csv, const sk_findings *findings, const sk_layer_findings *layer, size_t step)
{
    for (size_t image = 0; image < findings->images->count; image++) {
        step_cells(csv, layer, step);
        end_decoding_row(csv, findings->images, &layer->decoding, step, image);
    }
}

static void predictivity_rows(GString *csv, const sk_findings *findings, const sk_layer_findings *layer, size_t step)
{
    const sk_responses *responses = findings->responses;
    for (size_t bin = 0; bin < responses->evoked.count; bin++) {
        const sk_bin_predictivity *own = &layer->predictivity[step].bins[bin];
        step_cells(csv, layer, step);
        NUMBERS(csv, responses->times_ms[responses->evoked.first + bin]);
        median_cells(csv, own->all);
        NUMBERS(csv, own->r, own->site_reliability);
        median_cells(csv, own->unsolved);
        sk_csv_end_row(csv);
    }
}

static void site_fit_rows(GString *csv, const sk_findings *findings, const sk_layer_findings *layer, size_t step)
{
    const sk_responses *responses = findings->responses;
    const sk_site_fit *fit = layer->predictivity[step].fits;
    for (size_t bin = 0; bin < responses->evoked.count; bin++)
        for (int half = 0; half < SK_HALVES; half++)
            for (size_t site = 0; site < responses->used_count; site++, fit++) {
                step_cells(csv, layer, step);
                NUMBERS(csv, responses->times_ms[responses->evoked.first + bin], half);
                sk_csv_text(csv, responses->used[site]->name);
                NUMBERS(csv, fit->r, fit->site_reliability, fit->model_reliability, fit->predictivity);
                sk_csv_end_row(csv);
            }
}

static void component_rows(GString *csv, const sk_findings *findings G_GNUC_UNUSED, const sk_layer_findings *layer,
                           size_t step)
{
    const sk_predictivity *own = &layer->predictivity[step];
    for (int half = 0; half < SK_HALVES; half++) {
        const sk_pca *pca = &own->components[half];
        for (size_t k = 0; k < pca->train.columns; k++) {
            step_cells(csv, layer, step);
            NUMBERS(csv, half, (double)k + 1, pca->squares[k] / (double)(pca->train.rows - 1),
                    pca->squares[k] / pca->total_squares);
            sk_csv_end_row(csv);
        }
    }
}

/* NULL if no layer has several steps. */
static GString *solution_steps_table(const sk_findings *findings)
{
    GString *csv = NULL;
    for (const sk_layer_findings *layer = findings->layers; layer < findings->layers + findings->layer_count; layer++)
        for (size_t i = 0; layer->solution_steps && i < findings->images->count; i++) {
            csv = csv ? csv : g_string_new("observer,layer,image,category,level,solution_step,ost_ms\n");
            layer_cells(csv, layer);
            image_cells(csv, findings->images, i);
            NUMBERS(csv, findings->levels[i], layer->solution_steps[i], value_at(findings->ost_ms, i));
            sk_csv_end_row(csv);
        }
    return csv;
}

static void attach_for_steps(sk_page *page, const sk_findings *findings, const char *name, const char *columns,
                             step_rows *rows)
{
    GString *header = g_string_append(g_string_new("observer,layer,step,"), columns);
    sk_page_attach(page, name, for_each_step(header, findings, rows));
}

void sk_neural_tables(sk_page *page, const sk_findings *findings)
{
    sk_page_attach(page, "results.csv", results_table(findings));
    if (findings->behaviour)
        sk_page_attach(page, "primate_i1.csv", primate_table(findings));
    if (findings->layer_count)
        sk_page_attach(
            page, "network_i1.csv",
            for_each_step(decoding_header("observer,layer,step", findings->images), findings, network_i1_rows));
    if (findings->behaviour && findings->by_threshold)
        sk_page_attach(page, "groups.csv", groups_table(findings));
    if (findings->ost_ms)
        sk_page_attach(page, "solution_times.csv", solution_table(findings));
    if (findings->ost_ms && findings->predictors->len)
        sk_page_attach(page, "properties.csv", strength_table(findings));
    sk_page_attach(page, "network_solution_times.csv", solution_steps_table(findings));
    if (!findings->responses)
        return;
    sk_page_attach(page, "sites.csv", sites_table(findings));
    sk_page_attach(page, "decoding.csv", decoding_table(findings));
    if (!findings->layer_count)
        return;
    attach_for_steps(page, findings, "predictivity.csv",
                     "time_ms,predictivity,ci_low,ci_high,sites,r,site_reliability,unsolved_predictivity,"
                     "unsolved_ci_low,unsolved_ci_high,unsolved_sites\n",
                     predictivity_rows);
    attach_for_steps(page, findings, "predictivity_sites.csv",
                     "time_ms,half,site,r,site_reliability,model_reliability,predictivity\n", site_fit_rows);
    attach_for_steps(page, findings, "components.csv", "half,component,variance,fraction\n", component_rows);
}
