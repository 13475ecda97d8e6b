/* The counterparts of the paper's figure 4, and networks' own solution times. */
#include <math.h>

#include "report/neural/parts.h"

/* Where the sites are mostly noise, the correction divides by almost nothing. */
#define LEAST_DRAWN_RELIABILITY 0.2

/* Every step of every layer. */
typedef struct {
    GPtrArray *labels, *predictivities;
} step_list;

static void step_list_clear(step_list *list)
{
    g_ptr_array_unref(list->labels);
    g_ptr_array_unref(list->predictivities);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(step_list, step_list_clear)

static step_list list_steps(const sk_findings *findings)
{
    step_list list = {g_ptr_array_new_with_free_func(g_free), g_ptr_array_new()};
    for (const sk_layer_findings *layer = findings->layers; layer < findings->layers + findings->layer_count; layer++)
        for (size_t step = 0; step < layer->saved->steps->len; step++) {
            g_ptr_array_add(list.labels, sk_step_label(layer, step));
            g_ptr_array_add(list.predictivities, &layer->predictivity[step]);
        }
    return list;
}

static void medians_figure(sk_page *page, const char *title, const char *axis_title, const GPtrArray *labels,
                           const sk_median *medians, const char *stem, const char *caption)
{
    g_autofree sk_datum *data = g_new0(sk_datum, labels->len);
    for (guint i = 0; i < labels->len; i++)
        data[i] = (sk_datum){medians[i].value, i, medians[i].interval};
    const sk_interval range = sk_x_range((sk_interval){NAN, NAN}, data, labels->len);
    if (isnan(range.low))
        return;
    sk_figure *figure = sk_figure_new(title);
    const sk_plot plot = sk_panel(figure, title, 0, SK_PANEL_TOP_PX, sk_axis_of(axis_title, range),
                                  sk_named_axis((const char *const *)labels->pdata, labels->len));
    sk_plot_points(&plot, sk_series_number(0, "median"), data, labels->len);
    sk_page_figure(page, figure, stem, caption);
}

static void late_figure(sk_page *page, const step_list *steps)
{
    g_autofree sk_median *medians = g_new0(sk_median, steps->labels->len);
    for (guint i = 0; i < steps->labels->len; i++)
        medians[i] = ((sk_predictivity *)steps->predictivities->pdata[i])->late;
    g_autofree char *caption =
        g_strdup_printf("On the %zu images that are solved after %g ms, each at its own solution time. Medians over "
                        "sites, with 95%% intervals. The paper's figure 4b.",
                        ((sk_predictivity *)steps->predictivities->pdata[0])->late_images, SK_LATE_MS);
    medians_figure(page, "Late images", "Predictivity", steps->labels, medians, "late_predictivity", caption);
}

void sk_figure_of_predictivity(sk_page *page, const sk_findings *findings)
{
    if (!findings->responses || !findings->layer_count)
        return;
    g_auto(step_list) steps = list_steps(findings);
    const size_t bins = findings->responses->evoked.count, lines = steps.labels->len, per_panel = lines * bins;
    const double *times_ms = findings->responses->times_ms + findings->responses->evoked.first;
    g_assert(bins && lines && per_panel);
    g_autofree sk_datum *data = g_new0(sk_datum, 2 * per_panel);
    g_autofree sk_series *series = g_new(sk_series, lines);
    for (size_t i = 0; i < 2 * per_panel; i++) {
        const sk_predictivity *own = steps.predictivities->pdata[i / bins % lines];
        const sk_bin_predictivity *bin = &own->bins[i % bins];
        const sk_median median = i < per_panel ? bin->all : bin->unsolved;
        data[i] = (sk_datum){times_ms[i % bins], bin->site_reliability >= LEAST_DRAWN_RELIABILITY ? median.value : NAN,
                             .y_interval = median.interval};
    }
    const sk_plot_axis across = sk_axis_over("Time from onset (ms)", 0, times_ms[bins - 1]);
    const sk_plot_axis up = sk_axis_of("Predictivity", sk_y_range((sk_interval){0, 0}, data, 2 * per_panel));
    sk_figure *figure = sk_figure_new("Predictivity over time");
    sk_plot plots[2] = {sk_panel(figure, "All images", 0, SK_PANEL_TOP_PX, across, up)};
    plots[1] = sk_panel(figure, "Images not yet solved", sk_panel_end(&plots[0]), SK_PANEL_TOP_PX, across, up);
    for (size_t line = 0; line < lines; line++) {
        series[line] = sk_series_number(line, steps.labels->pdata[line]);
        sk_series marks = series[line];
        marks.size = 0.6;
        for (size_t panel = 0; panel < 2; panel++) {
            sk_datum *own = data + panel * per_panel + line * bins;
            sk_plot_line(&plots[panel], series[line], own, bins);
            for (size_t bin = 0; bin < bins; bin++)
                own[bin].y_interval = (sk_interval){0, 0};
            sk_plot_points(&plots[panel], marks, own, bins);
        }
    }
    sk_panel_legend(&plots[0], series, lines);
    g_autofree char *caption =
        g_strdup_printf("The share of explainable variance that is explained: medians over sites, with 95%% intervals. "
                        "Bins whose median site reliability is under %g are in predictivity.csv, and are not drawn. "
                        "Chance rises as the images become few. The right panel is the paper's figure 4a.",
                        LEAST_DRAWN_RELIABILITY);
    g_string_append(page->body, "<h2>Predicting the sites from networks</h2>\n");
    sk_page_figure(page, figure, "predictivity_over_time", caption);
    late_figure(page, &steps);
}

static void challenge_times_figure(sk_page *page, const sk_findings *findings)
{
    const size_t count = findings->images->count;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    g_autofree sk_median *medians = g_new0(sk_median, findings->layer_count);
    for (size_t i = 0; i < findings->layer_count; i++) {
        const sk_layer_findings *layer = &findings->layers[i];
        g_autofree double *times = sk_group_values(layer->by_threshold, count, SK_CHALLENGE, findings->ost_ms);
        medians[i] = sk_median_of(times, count);
        g_ptr_array_add(labels, g_strdup_printf("%s (%zu)", layer->label, medians[i].count));
    }
    medians_figure(page, "Each network's challenge images", "Recorded solution time (ms)", labels, medians,
                   "challenge_solution_times",
                   "By the threshold alone, at each layer's last step. Medians with 95% intervals, and in brackets the "
                   "number of images that have a solution time. The paper's figure 4c.");
}

static void steps_figure(sk_page *page, const sk_findings *findings)
{
    enum { ACROSS = 2, ROW_PX = SK_PANEL_HEIGHT_PX + SK_X_AXIS_PX + SK_PANEL_TOP_PX + 10 };
    const size_t count = findings->images->count;
    g_autoptr(sk_figure) figure = sk_figure_new("Solution times of networks");
    double x = 0;
    size_t drawn = 0;
    for (const sk_layer_findings *layer = findings->layers; layer < findings->layers + findings->layer_count; layer++) {
        if (!layer->solution_steps)
            continue;
        const size_t row = drawn / ACROSS;
        g_autofree sk_datum *data = sk_image_data(findings->images, findings->ost_ms, layer->solution_steps);
        const sk_plot plot =
            sk_panel(figure, layer->label, drawn++ % ACROSS ? x : 0, SK_PANEL_TOP_PX + (double)(row * ROW_PX),
                     sk_axis_of("Recorded solution time (ms)", sk_x_range((sk_interval){NAN, NAN}, data, count)),
                     sk_axis_over("Solution step", sk_step_number(layer, 0),
                                  sk_step_number(layer, layer->saved->steps->len - 1)));
        sk_plot_points(&plot, (sk_series){"image", SK_GREY, .size = 0.5}, data, count);
        x = sk_panel_end(&plot);
    }
    if (drawn)
        sk_page_figure(page, g_steal_pointer(&figure), "solution_steps",
                       "Each point is an image that both the recordings and the layer solve.");
}

void sk_figures_of_networks(sk_page *page, const sk_findings *findings)
{
    bool has_steps = false;
    for (size_t i = 0; i < findings->layer_count; i++)
        has_steps |= findings->layers[i].solution_steps != NULL;
    if (!findings->ost_ms || !(has_steps || findings->by_threshold))
        return;
    g_string_append(page->body, "<h2>Networks and solution times</h2>\n");
    if (findings->by_threshold)
        challenge_times_figure(page, findings);
    steps_figure(page, findings);
}
