/* One value of each network: as bars, split in two, and against the network's size. */
#include <math.h>

#include "report/figures.h"
#include "report/markup.h"
#include "report/tables.h"

enum { BARS_PX = 250, SPLIT_PX = 200, SIZE_PX = 340, LEAST_HEIGHT_PX = 220 };
enum { FEEDFORWARD, RECURRENT, UNKNOWN, KINDS };

static const struct {
    const char *title, *axis, *split, *halves[2];
} wording[] = {
    [SK_SHOW_CONSISTENCY] = {"Consistency with people",
                             "Consistency (r)",
                             "By people's masking",
                             {"unmasked", "masked"}},
    [SK_SHOW_CONFUSION_R] = {"Confusion correlation",
                             "Confusion correlation (r)",
                             "By people's masking",
                             {"unmasked", "masked"}},
    [SK_SHOW_ACCURACY] = {"Mean accuracy", "Accuracy (%)", "By difficulty for people", {"easy", "hard"}},
    [SK_SHOW_KAPPA] = {"Error consistency with people", "Error consistency (κ)"},
};

/* `half` is 0 or 1, or -1 for the whole. */
static sk_datum value_of(const sk_standing *standing, sk_shown_value shown, int half, guint row)
{
    if (shown == SK_SHOW_ACCURACY) {
        sk_summary seeds = half < 0 ? standing->accuracy : standing->by_difficulty[half];
        sk_interval ends = sk_mean_share_interval(seeds);
        return (sk_datum){100 * seeds.mean, row, {100 * ends.low, 100 * ends.high}, .label = standing->observer->title};
    }
    const sk_estimate *estimate = shown == SK_SHOW_KAPPA ? &standing->kappa
                                                         : &standing->fits[half < 0 ? SK_ALL
                                                                           : half   ? SK_MASKED
                                                                                    : SK_UNMASKED][shown];
    return (sk_datum){shown == SK_SHOW_KAPPA && half >= 0 ? NAN : estimate->value, row, estimate->interval,
                      .label = standing->observer->title};
}

static double people_value(const sk_section *section, sk_shown_value shown)
{
    if (shown == SK_SHOW_ACCURACY)
        return 100 * section->comparison->people_accuracy;
    return shown == SK_SHOW_KAPPA ? section->comparison->people_kappa
                                  : section->people->ceilings[SK_ALL][shown].split_half;
}

static int kind_of(const sk_section *section, guint row)
{
    double recurrent = section->comparison->standings[row].observer->recurrent;
    return isnan(recurrent) ? UNKNOWN : (int)recurrent;
}

/* Recurrent networks are filled and feedforward ones hollow, so that they differ in grey print too. */
static const sk_series kinds[KINDS] = {{"feedforward", "#0072B2", SK_CIRCLE, .hollow = true},
                                       {"recurrent", "#D55E00", SK_BOX},
                                       {"recurrence not given", SK_GREY, SK_DIAMOND}};

static char *size_remark(const sk_section *section, sk_shown_value shown)
{
    if (shown != SK_SHOW_CONFUSION_R)
        return sk_finding_text(section, shown == SK_SHOW_ACCURACY      ? "size_vs_accuracy"
                                        : shown == SK_SHOW_CONSISTENCY ? "size_vs_consistency_all"
                                                                       : "");
    g_autofree char *recurrent = sk_finding_text(section, "size_vs_confusion_recurrent_all");
    g_autofree char *feedforward = sk_finding_text(section, "size_vs_confusion_feedforward_all");
    return g_strconcat(*recurrent ? "recurrent " : "", recurrent, *recurrent && *feedforward ? "; " : "",
                       *feedforward ? "feedforward " : "", feedforward, NULL);
}

static void draw_sizes(const sk_section *section, sk_shown_value shown, sk_plot plot, const sk_datum *values)
{
    guint count = section->comparison->count;
    g_autofree sk_datum *data = g_new0(sk_datum, count);
    for (guint i = 0; i < count; i++)
        data[i] = (sk_datum){section->comparison->standings[i].observer->parameters / 1e6, values[i].x,
                             .label = values[i].label};
    sk_interval x = sk_x_range(SK_NO_RANGE, data, count), y = sk_y_range(SK_NO_RANGE, data, count);
    if (!(x.low < x.high) || count < 3)
        return;
    double margin = (y.high - y.low) / 25;
    plot.x = sk_log_axis("Parameters (millions)", x.low, x.high);
    plot.y = sk_axis_over(wording[shown].axis, y.low - margin, y.high + margin);
    plot.left += sk_axis_room(&plot.y) - SK_MARGIN_PX;
    plot.width = SIZE_PX;
    plot.height = fmin(fmax(plot.height, LEAST_HEIGHT_PX), 2 * SIZE_PX);
    sk_plot_axes(&plot);
    sk_plot_remark(&plot, size_remark(section, shown));
    for (guint i = 0; i < count; i++)
        sk_plot_points(&plot, kinds[kind_of(section, i)], &data[i], 1);
    sk_plot_labels(&plot, data, count);
}

/* Gives whether there was anything to draw. */
static bool draw_halves(const sk_section *section, sk_shown_value shown, sk_plot plot)
{
    guint count = section->comparison->count;
    g_autofree sk_datum *data = g_new0(sk_datum, 2 * (size_t)count);
    for (guint i = 0; i < 2 * count; i++)
        data[i] = value_of(&section->comparison->standings[i % count], shown, (int)(i / count), i % count);
    if (isnan(sk_x_range(SK_NO_RANGE, data, count).low + sk_x_range(SK_NO_RANGE, data + count, count).low))
        return false;
    sk_datum ceilings[2] = {{NAN}, {NAN}};
    for (int half = 0; shown != SK_SHOW_ACCURACY && half < 2; half++)
        ceilings[half] = (sk_datum){section->people->ceilings[half ? SK_MASKED : SK_UNMASKED][shown].split_half};
    sk_interval range = sk_x_range(sk_x_range(SK_NO_RANGE, ceilings, 2), data, 2 * (size_t)count);
    sk_series series[] = {{wording[shown].halves[0], "#009E73", SK_WEDGE, .dodge_px = -3},
                          {wording[shown].halves[1], "#000000", SK_DIAMOND, .dodge_px = 3}};
    g_autofree char *heading = g_strconcat("B. ", wording[shown].split, NULL);
    plot.heading = heading;
    plot.width = SPLIT_PX;
    plot.x = sk_axis_over(wording[shown].axis, range.low, range.high);
    plot.y.unlabelled = true;
    sk_plot_axes(&plot);
    sk_figure_legend(plot.figure, plot.left, SK_MARGIN_PX + 6, SPLIT_PX, series, 2);
    for (int half = 0; half < 2; half++) {
        g_autofree char *name = g_strconcat(series[half].name, " ceiling", NULL);
        sk_datum ends[] = {{ceilings[half].x, plot.y.low}, {ceilings[half].x, plot.y.high}};
        sk_plot_line(&plot, (sk_series){name, series[half].colour, .dashed = true}, ends, 2);
        sk_plot_points(&plot, series[half], data + (size_t)half * count, count);
    }
    return true;
}

sk_figure *sk_standings_figure(const sk_section *section, sk_shown_value shown)
{
    guint count = section->comparison->count;
    g_autofree sk_datum *values = g_new0(sk_datum, count + 1);
    g_autofree const char **names = g_new0(const char *, count + 1);
    bool present[KINDS] = {false};
    for (guint i = 0; i < count; i++) {
        values[i] = value_of(&section->comparison->standings[i], shown, -1, i);
        names[i] = values[i].label;
        present[kind_of(section, i)] = true;
    }
    sk_interval range = sk_x_range(SK_NO_RANGE, values, count);
    if (isnan(range.low))
        return NULL;
    double people = people_value(section, shown);
    g_autofree char *heading = g_strconcat("A. ", wording[shown].title, NULL);
    sk_plot plot = {sk_figure_new(wording[shown].title),
                    heading,
                    0,
                    SK_MARGIN_PX + SK_LINE_PX + SK_HEADING_PX + 8,
                    BARS_PX,
                    MAX(count, 2) * SK_ROW_PX,
                    sk_axis_over(wording[shown].axis, fmin(fmin(range.low, people), 0),
                                 fmax(fmax(range.high, people), shown == SK_SHOW_ACCURACY ? 100 : 0)),
                    sk_named_axis(names, count)};
    plot.left = sk_axis_room(&plot.y);
    sk_plot_axes(&plot);
    sk_series legend[KINDS];
    size_t listed = 0;
    for (int kind = 0; kind < KINDS && (present[FEEDFORWARD] || present[RECURRENT]); kind++)
        if (present[kind] && kind != UNKNOWN)
            legend[listed++] = kinds[kind];
    sk_figure_legend(plot.figure, plot.left, SK_MARGIN_PX + 6, INFINITY, legend, listed);
    for (guint i = 0; i < count; i++)
        sk_plot_bars(&plot, kinds[kind_of(section, i)], &values[i], 1, 0.68);
    sk_plot_rule(&plot, people, NAN, shown == SK_SHOW_ACCURACY || shown == SK_SHOW_KAPPA ? "people" : "ceiling");
    plot.left += BARS_PX + SK_PANEL_GAP_PX + 10;
    bool split = draw_halves(section, shown, plot);
    plot.left += split ? SPLIT_PX + SK_PANEL_GAP_PX : 0;
    plot.heading = split ? "C. Against size" : "B. Against size";
    draw_sizes(section, shown, plot, values);
    return plot.figure;
}
