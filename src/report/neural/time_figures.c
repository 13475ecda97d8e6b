/* The counterparts of the paper's figures 2c, 3 and 6. */
#include <math.h>

#include "report/neural/parts.h"

#define TIME_TITLE "Time from onset (ms)"
#define SOLUTION_TITLE "Solution time (ms)"

enum { MOST_BARS = 40, ROW_PX = SK_PANEL_HEIGHT_PX + SK_X_AXIS_PX + SK_PANEL_TOP_PX + 10 };

typedef struct {
    sk_plot_axis axis;
    double width;
    size_t count;
} time_bars;

static time_bars bars_over(const sk_findings *findings, const char *title)
{
    const sk_responses *responses = findings->responses;
    const double last = responses ? responses->times_ms[responses->bin_count - 1]
                                  : sk_summarise(findings->ost_ms, findings->images->count).most;
    const sk_plot_axis axis = sk_axis_over(title, 0, last);
    const double width = axis.high / 10 >= 10 && axis.high / 10 <= MOST_BARS ? 10 : axis.step / 5;
    return (time_bars){axis, width, (size_t)lround(axis.high / width)};
}

/* In percent of the values that there are. */
static sk_datum *histogram(const time_bars *bars, const double *values, size_t count)
{
    const size_t present = sk_summarise(values, count).count;
    sk_datum *data = g_new0(sk_datum, bars->count);
    for (size_t bar = 0; bar < bars->count; bar++)
        data[bar].x = ((double)bar + 0.5) * bars->width;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            data[(size_t)CLAMP(values[i] / bars->width, 0, (double)bars->count - 1)].y += 100 / (double)present;
    return data;
}

static sk_plot histogram_panel(sk_figure *figure, const char *heading, double x, double top, const time_bars *bars,
                               const sk_series *series, double *const *values, size_t sets, size_t count)
{
    g_autoptr(GPtrArray) data = g_ptr_array_new_with_free_func(g_free);
    sk_interval range = {0, 0};
    for (size_t i = 0; i < sets; i++) {
        g_ptr_array_add(data, histogram(bars, values[i], count));
        range = sk_y_range(range, data->pdata[i], bars->count);
    }
    const sk_plot plot = sk_panel(figure, heading, x, top, bars->axis, sk_axis_of("Images (%)", range));
    for (size_t i = 0; i < sets; i++)
        sk_plot_bars(&plot, series[i], data->pdata[i], bars->count, bars->width);
    return plot;
}

static sk_plot curves_panel(sk_figure *figure, const char *heading, double x, const char *title,
                            const sk_findings *findings, const sk_datum *curves, size_t length)
{
    const size_t count = findings->cohort_count * length;
    const sk_plot plot = sk_panel(figure, heading, x, SK_PANEL_TOP_PX,
                                  sk_axis_of(TIME_TITLE, sk_x_range((sk_interval){0, 0}, curves, count)),
                                  sk_axis_of(title, sk_y_range((sk_interval){0, 0}, curves, count)));
    for (size_t c = 0; c < findings->cohort_count; c++)
        sk_plot_line(&plot, sk_cohort_series(findings, c), curves + c * length, length);
    return plot;
}

static void decoding_panel(sk_figure *figure, double x, const sk_findings *findings)
{
    const sk_bins evoked = findings->responses->evoked;
    g_autofree sk_datum *curves = g_new(sk_datum, findings->cohort_count * evoked.count);
    for (size_t c = 0; c < findings->cohort_count; c++)
        for (size_t bin = 0; bin < evoked.count; bin++) {
            g_autofree double *i1 =
                sk_cohort_values(findings, &findings->cohorts[c], sk_matrix_at(&findings->decoding.i1, bin));
            const sk_median median = sk_median_of(i1, findings->images->count);
            curves[c * evoked.count + bin] = (sk_datum){findings->responses->times_ms[evoked.first + bin], median.value,
                                                        .y_interval = median.interval};
        }
    curves_panel(figure, "Decoding over time", x, "Median I1 (d′)", findings, curves, evoked.count);
}

void sk_figure_of_solution_times(sk_page *page, const sk_findings *findings)
{
    if (!findings->ost_ms)
        return;
    const size_t count = findings->images->count;
    const time_bars bars = bars_over(findings, SOLUTION_TITLE);
    sk_series series[SK_GROUPS];
    double *times[SK_GROUPS];
    for (size_t c = 0; c < findings->cohort_count; c++) {
        series[c] = sk_cohort_series(findings, c);
        times[c] = sk_cohort_values(findings, &findings->cohorts[c], findings->ost_ms);
    }
    sk_figure *figure = sk_figure_new("Solution times");
    const sk_plot plot = histogram_panel(figure, "Solution times", 0, SK_PANEL_TOP_PX, &bars, series, times,
                                         findings->cohort_count, count);
    for (size_t c = 0; c < findings->cohort_count; c++) {
        sk_plot_rule(&plot, sk_quantile(times[c], count, 0.5), NAN, NULL);
        g_free(times[c]);
    }
    if (findings->responses)
        decoding_panel(figure, sk_panel_end(&plot), findings);
    sk_panel_legend(&plot, series, findings->cohort_count);
    g_string_append(page->body, "<h2>Solution times</h2>\n");
    sk_page_figure(page, figure, "solution_time_course",
                   "Images that are never solved are not among the bars. Dashed lines are medians, and bands 95% "
                   "intervals. The paper's figure 2c.");
}

static sk_plot rates_panel(sk_figure *figure, const sk_findings *findings)
{
    const size_t bins = findings->responses->bin_count;
    g_autofree sk_datum *curves = g_new(sk_datum, findings->cohort_count * bins);
    for (size_t c = 0; c < findings->cohort_count; c++)
        for (size_t bin = 0; bin < bins; bin++) {
            const sk_summary rate = findings->cohorts[c].rates[bin];
            curves[c * bins + bin] = (sk_datum){findings->responses->times_ms[bin], rate.mean,
                                                .y_interval = {rate.mean - rate.sem, rate.mean + rate.sem}};
        }
    return curves_panel(figure, "Population response", 0, "Rate less baseline", findings, curves, bins);
}

static void onset_panel(sk_figure *figure, double x, const sk_findings *findings)
{
    const size_t count = findings->images->count;
    g_autofree sk_datum *all = sk_image_data(findings->images, findings->ost_ms, findings->onsets_ms);
    const sk_plot plot =
        sk_panel(figure, "Onset and solution", x, SK_PANEL_TOP_PX, bars_over(findings, SOLUTION_TITLE).axis,
                 sk_axis_of("Onset latency (ms)", sk_y_range((sk_interval){NAN, NAN}, all, count)));
    for (size_t c = 0; c < findings->cohort_count; c++) {
        g_autofree double *onsets = sk_cohort_values(findings, &findings->cohorts[c], findings->onsets_ms);
        g_autofree sk_datum *data = sk_image_data(findings->images, findings->ost_ms, onsets);
        sk_series series = sk_cohort_series(findings, c);
        series.size = 0.5;
        sk_plot_points(&plot, series, data, count);
    }
}

void sk_figure_of_latencies(sk_page *page, const sk_findings *findings)
{
    if (!findings->responses)
        return;
    enum { MEASURES = 3 };
    sk_series series[MEASURES + SK_GROUPS] = {sk_series_number(2, "onset"), sk_series_number(5, "peak"),
                                              sk_series_number(4, "solution")};
    const double *const measures[MEASURES] = {findings->onsets_ms, findings->peaks_ms, findings->ost_ms};
    const time_bars bars = bars_over(findings, TIME_TITLE);
    sk_figure *figure = sk_figure_new("Latencies and solution times");
    const sk_plot first = rates_panel(figure, findings);
    onset_panel(figure, sk_panel_end(&first), findings);
    for (size_t c = 0; c < findings->cohort_count; c++) {
        double *values[MEASURES];
        for (size_t i = 0; i < MEASURES; i++)
            values[i] = sk_cohort_values(findings, &findings->cohorts[c], measures[i]);
        g_autofree char *heading = g_strdup_printf("Latencies of %s images", findings->cohorts[c].name);
        histogram_panel(figure, heading, c ? sk_panel_end(&first) : 0, SK_PANEL_TOP_PX + ROW_PX, &bars, series, values,
                        MEASURES, findings->images->count);
        for (size_t i = 0; i < MEASURES; i++)
            g_free(values[i]);
        series[MEASURES + c] = sk_cohort_series(findings, c);
    }
    sk_panel_legend(&first, series, MEASURES + findings->cohort_count);
    g_string_append(page->body, "<h2>Latencies</h2>\n");
    sk_page_figure(page, figure, "latencies",
                   "The band is the standard error over sites. An image's latency is the mean over sites, each from "
                   "that image's trials alone, so noise makes its onset early. The paper's figure 3.");
}

void sk_figure_of_strength(sk_page *page, const sk_findings *findings)
{
    const size_t count = findings->predictors->len;
    if (!findings->ost_ms || !count)
        return;
    g_autofree const char **names = g_new(const char *, count);
    g_autofree sk_datum *bars = g_new(sk_datum, count);
    for (size_t i = 0; i < count; i++) {
        const sk_predictor *predictor = findings->predictors->pdata[i];
        const double f = predictor->anova.statistic;
        names[i] = predictor->name;
        bars[i] = (sk_datum){f, (double)i, {fmax(0, f - predictor->f_sd), f + predictor->f_sd}};
    }
    sk_figure *figure = sk_figure_new("What predicts solution time");
    const sk_plot plot =
        sk_panel(figure, NULL, 0, SK_PANEL_TOP_PX / 2.0,
                 sk_axis_of("F of solution time, high against low", sk_x_range((sk_interval){0, 0}, bars, count)),
                 sk_named_axis(names, count));
    const sk_series series[] = {sk_series_number(0, "p < 0.05, Bonferroni"),
                                {"not significant", SK_GREY, .hollow = true}};
    for (size_t i = 0; i < count; i++)
        sk_plot_bars(&plot, series[!(((sk_predictor *)findings->predictors->pdata[i])->corrected_p < 0.05)], &bars[i],
                     1, 0.7);
    sk_panel_legend(&plot, series, G_N_ELEMENTS(series));
    g_string_append(page->body, "<h2>What predicts solution time</h2>\n");
    sk_page_figure(page, figure, "prediction_strength",
                   "Images above a property's 95th percentile against those below its 5th, or those that have it "
                   "against those at 0. Lines are bootstrap SDs, where each side has 10 images. The paper's figure 6.");
}
