/* Accuracy over steps: small panels, with a line for each masking. */
#include <math.h>

#include "analysis/scores.h"
#include "report/figures.h"
#include "report/markup.h"

enum { PANEL_WIDTH_PX = 150, PANEL_HEIGHT_PX = 110, GAP_PX = 24, MOST_COLUMNS = 6 };

/* Condition 0 stands for the mean over all. */
typedef struct {
    const sk_observer *observer;
    guint condition;
} panel;

/* Gives the number of steps. */
static guint find_course(const panel *at, guint phase, sk_datum data[SK_MAX_STEPS], uint64_t *blind)
{
    const sk_section *section = at->observer->section;
    guint steps = 0, rows = 0;
    for (guint i = 0; i < section->rows->len; i++) {
        const sk_row *row = section->rows->pdata[i];
        const sk_course *course = sk_course_of(at->observer, i);
        if (row->phase != phase || !course->steps || (at->condition && row->condition != at->condition))
            continue;
        for (guint step = 0; step < MAX(course->steps, steps); step++) {
            guint treatment = course->treatments[MIN(step, course->steps - 1)];
            sk_datum percent = sk_percent_datum(sk_score_of(at->observer, treatment), 0);
            double x = sk_treatment_of(section, treatment)->step_number;
            if (!rows)
                data[step] = (sk_datum){x, percent.x, .y_interval = at->condition ? percent.x_interval : SK_NO_RANGE};
            else if (step < steps) /* a step that some condition lacks has no mean */
                data[step].y += data[step].x == x ? (percent.x - data[step].y) / (rows + 1) : NAN;
        }
        steps = rows++ ? steps : course->steps;
        *blind = course->blind_steps;
    }
    return steps;
}

static const char *heading_of(const panel *at)
{
    return at->condition ? sk_condition_name(at->observer->section, at->condition) : at->observer->title;
}

static void draw_panel(const panel *at, sk_plot plot)
{
    const sk_section *section = at->observer->section;
    sk_datum data[SK_MAX_STEPS];
    sk_interval range = SK_NO_RANGE;
    uint64_t blind = 0;
    for (guint phase = 0; phase < section->phases->texts->len; phase++)
        range = sk_x_range(range, data, find_course(at, phase, data, &blind));
    plot.x = sk_axis_over("Step", range.low, range.high);
    plot.x.step = range.high - range.low >= 1 ? fmax(plot.x.step, 1) : plot.x.step;
    plot.x.low -= 0.3 * plot.x.step;
    plot.x.high += 0.3 * plot.x.step;
    sk_plot_axes(&plot);
    plot.heading = heading_of(at);
    sk_plot_rule(&plot, NAN, 100 * at->observer->chance, NULL);
    for (guint phase = 0; phase < section->phases->texts->len; phase++) {
        guint steps = find_course(at, phase, data, &blind);
        sk_series series = sk_series_number(phase, sk_phase_name(section, phase));
        size_t recorded = plot.figure->csv->len;
        sk_plot_line(&plot, series, data, steps);
        g_string_truncate(plot.figure->csv, recorded); /* the points follow */
        series.size = 0.75;
        for (guint step = 0; step < steps; step++) {
            series.hollow = blind >> step & 1;
            data[step].label = series.hollow ? "cannot depend on the image" : NULL;
            sk_plot_points(&plot, series, &data[step], 1);
        }
    }
}

/* Takes `panels`. */
static sk_figure *draw_panels(const sk_section *section, GArray *taken, const char *title, const char *heading)
{
    g_autoptr(GArray) panels = taken;
    if (!panels->len)
        return NULL;
    const panel *all = (const panel *)(const void *)panels->data;
    sk_plot plot = {sk_figure_new(title), .width = PANEL_WIDTH_PX, .height = PANEL_HEIGHT_PX,
                    .y = {"Accuracy (%)", 0, 100, 25}};
    GString *svg = plot.figure->svg;
    double left = sk_axis_room(&plot.y), y = SK_MARGIN_PX + 6;
    g_autoptr(GArray) legend = g_array_new(FALSE, FALSE, sizeof(sk_series));
    for (guint phase = 0; phase < section->phases->texts->len; phase++) {
        sk_series series = sk_series_number(phase, sk_phase_name(section, phase));
        g_array_append_vals(legend, &series, section->phases->texts->len > 1);
    }
    y += sk_svg_heading(svg, SK_MARGIN_PX, y, INFINITY, heading);
    sk_figure_reach(plot.figure, SK_MARGIN_PX + 1.1 * sk_text_px(heading), y);
    y += sk_figure_legend(plot.figure, left, y, 4 * PANEL_WIDTH_PX, (const sk_series *)(const void *)legend->data,
                          legend->len) +
         6;
    for (guint first = 0; first < panels->len; first += MOST_COLUMNS) {
        guint count = MIN(MOST_COLUMNS, panels->len - first);
        plot.top = y;
        for (guint i = 0; i < count; i++)
            plot.top = fmax(plot.top, y + sk_svg_heading(svg, left + i * (PANEL_WIDTH_PX + GAP_PX), y, PANEL_WIDTH_PX,
                                                         heading_of(&all[first + i])));
        for (guint i = 0; i < count; i++) {
            plot.left = left + i * (PANEL_WIDTH_PX + GAP_PX);
            plot.y.unlabelled = i;
            plot.y.title = i ? NULL : "Accuracy (%)";
            draw_panel(&all[first + i], plot);
        }
        y = plot.top + PANEL_HEIGHT_PX + SK_X_AXIS_PX + SK_LINE_PX;
    }
    return plot.figure;
}

sk_figure *sk_mean_steps_figure(const sk_section *section)
{
    GArray *panels = g_array_new(FALSE, FALSE, sizeof(panel));
    for (guint i = 0; i < section->observers->len; i++)
        g_array_append_vals(panels, &(panel){section->observers->pdata[i]},
                            sk_has_time_course(section->observers->pdata[i]));
    return draw_panels(section, panels, "Mean accuracy over steps", "");
}

sk_figure *sk_steps_figure(const sk_observer *observer)
{
    GArray *panels = g_array_new(FALSE, FALSE, sizeof(panel));
    for (guint condition = 1; sk_has_time_course(observer) && condition < sk_condition_count(observer->section);
         condition++)
        g_array_append_vals(panels, &(panel){observer, condition}, observer->main[condition] != SK_NONE);
    g_autofree char *title = g_strconcat("Accuracy over steps: ", observer->title, NULL);
    return draw_panels(observer->section, panels, title, observer->title);
}
