/* The counterparts of the paper's figures 1d and 5b. */
#include <math.h>

#include "report/neural/parts.h"

#define PALE "#b5b5b5"

static void plot_group(const sk_plot *plot, const sk_findings *findings, sk_series series, sk_image_group group,
                       bool left_out)
{
    const size_t count = findings->images->count;
    g_autofree double *chosen = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        const sk_image_group given = findings->groups[i];
        const bool is_left_out = !findings->options.groups && given != findings->by_threshold[i];
        chosen[i] = is_left_out == left_out && (left_out ? findings->by_threshold[i] : given) == group
                        ? findings->behaviour->main->i1[i]
                        : NAN;
    }
    g_autofree sk_datum *data = sk_image_data(findings->images, findings->reference_i1, chosen);
    series.size = 0.6;
    sk_plot_points(plot, series, data, count);
}

void sk_figure_of_groups(sk_page *page, const sk_findings *findings)
{
    if (!findings->by_threshold)
        return;
    const size_t count = findings->images->count;
    g_autofree char *network = sk_step_label(findings->reference, findings->reference_step);
    g_autofree sk_datum *all = sk_image_data(findings->images, findings->reference_i1, findings->behaviour->main->i1);
    const sk_interval range = sk_x_range(sk_y_range((sk_interval){0, 0}, all, count), all, count);
    sk_figure *figure = sk_figure_new("Challenge and control images");
    sk_plot plot = {figure,
                    network,
                    60,
                    SK_PANEL_TOP_PX,
                    400,
                    400,
                    sk_axis_of("Network's I1 (d′)", range),
                    sk_axis_of("Primates' I1 (d′)", range)};
    sk_plot_axes(&plot);
    sk_series series[] = {sk_series_number(SK_CONTROL, "control"),
                          sk_series_number(SK_CHALLENGE, "challenge"),
                          {"neither", PALE},
                          sk_series_number(SK_CONTROL, "control, unpaired"),
                          sk_series_number(SK_CHALLENGE, "challenge, unpaired")};
    const bool balanced = !findings->options.groups && !findings->options.unbalanced;
    plot_group(&plot, findings, series[SK_NEITHER], SK_NEITHER, false);
    for (sk_image_group group = 0; group < SK_GROUPS; group++) {
        series[SK_NEITHER + 1 + group].hollow = true;
        plot_group(&plot, findings, series[SK_NEITHER + 1 + group], group, true);
        plot_group(&plot, findings, series[group], group, false);
    }
    const sk_datum diagonal[] = {{plot.x.low, plot.x.low}, {plot.x.high, plot.x.high}};
    sk_plot_line(&plot, (sk_series){"equal I1", SK_GREY, .dashed = true}, diagonal, G_N_ELEMENTS(diagonal));
    sk_panel_legend(&plot, series, balanced ? G_N_ELEMENTS(series) : SK_NEITHER + 1);
    g_string_append(page->body, "<h2>Challenge and control images</h2>\n");
    sk_page_figure(page, figure, "challenge_images",
                   "Each point is an image, and the dashed line is equal performance. The paper's figure 1d.");
}

void sk_figure_of_masking(sk_page *page, const sk_findings *findings)
{
    const GArray *effects = findings->masking_effects;
    const GPtrArray *categories = findings->images->categories->texts;
    if (!effects->len)
        return;
    g_autofree const char **names = g_new(const char *, effects->len);
    g_autofree sk_datum *bars = g_new(sk_datum, effects->len),
                        *points = g_new(sk_datum, effects->len * categories->len);
    size_t masked = 0;
    double unmasked = NAN;
    for (guint m = 0; m < effects->len; m++) {
        const sk_masked_gap *effect = &g_array_index(effects, sk_masked_gap, m);
        if (!effect->of->masked) {
            unmasked = effect->median.value;
            continue;
        }
        names[masked] = effect->of->masking;
        bars[masked] = (sk_datum){effect->median.value, (double)masked};
        for (guint c = 0; c < categories->len; c++)
            points[masked * categories->len + c] =
                (sk_datum){effect->by_category[c], (double)masked, .label = categories->pdata[c]};
        masked++;
    }
    const sk_interval range =
        sk_x_range((sk_interval){fmin(0, unmasked), fmax(0, unmasked)}, points, masked * categories->len);
    sk_figure *figure = sk_figure_new("Backward masking");
    const sk_plot plot = sk_panel(figure, NULL, 0, SK_PANEL_TOP_PX,
                                  sk_axis_of("I1, control less challenge (d′)", range), sk_named_axis(names, masked));
    sk_plot_bars(&plot, sk_series_number(2, "median"), bars, masked, 0.7);
    sk_plot_points(&plot, (sk_series){"category", "#222", .hollow = true, .size = 0.7}, points,
                   masked * categories->len);
    const char *baseline = findings->behaviour->main->masking;
    sk_plot_rule(&plot, unmasked, NAN, *baseline ? baseline : "unmasked");
    g_string_append(page->body, "<h2>Backward masking</h2>\n");
    sk_page_figure(page, figure, "masking",
                   "How much more a mask costs on challenge images. Points are categories, and bars their medians. "
                   "The paper's figure 5b.");
}
