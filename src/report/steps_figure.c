/* One observer's accuracy over steps: a panel for each condition, with a line for each masking. */
#include <math.h>
#include <string.h>

#include "report/figures.h"
#include "report/markup.h"

enum { PANEL_WIDTH_PX = 156, PANEL_HEIGHT_PX = 100, GAP_PX = 22, LEFT_PX = 56, AXIS_PX = 34, MOST_COLUMNS = 6 };
enum { MOST_TICKS = 8, LEAST_WIDTH_PX = 420 };

typedef struct {
    const sk_observer *observer;
    guint steps;
    double x, top;
} panel;

static double x_of(const panel *at, double step)
{
    return at->x + (step + 0.5) * PANEL_WIDTH_PX / at->steps;
}

static double y_of(const panel *at, double accuracy)
{
    return at->top + (1 - accuracy) * PANEL_HEIGHT_PX;
}

/* Okabe and Ito's colours. */
static const char *colour_of(guint phase)
{
    static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"};
    return colours[phase % G_N_ELEMENTS(colours)];
}

static void draw_axes(GString *svg, const panel *at, bool leftmost)
{
    double right = at->x + PANEL_WIDTH_PX, bottom = y_of(at, 0), chance = y_of(at, at->observer->chance);
    for (int percent = 0; percent <= 100; percent += 50) {
        g_autofree char *tick = g_strdup_printf("%d", percent);
        sk_svg_line(svg, at->x, y_of(at, percent / 100.0), right, y_of(at, percent / 100.0), percent ? "#ddd" : "#222");
        if (leftmost)
            sk_svg_text(svg, at->x - 5, y_of(at, percent / 100.0), "end", tick);
    }
    if (leftmost)
        sk_svg_upright_text(svg, SK_MARGIN_PX + 6, y_of(at, 0.5), "middle", "Accuracy (%)");
    for (guint step = 0; step < at->steps; step += (at->steps + MOST_TICKS - 1) / MOST_TICKS) {
        g_autofree char *tick = g_strdup_printf("%u", step);
        sk_svg_text(svg, x_of(at, step), bottom + 11, "middle", tick);
    }
    if (isnan(chance))
        return;
    g_string_append(svg, "<g stroke-dasharray=\"4 3\">");
    sk_svg_line(svg, at->x, chance, right, chance, "#555");
    g_string_append(svg, "</g>\n");
}

static void draw_course(GString *svg, const panel *at, const sk_course *course, const char *colour)
{
    const sk_accuracy *scores = at->observer->accuracy;
    sk_markup(svg, "<polygon fill=\"%s\" fill-opacity=\"0.15\" points=\"", colour);
    for (guint i = 0; i < 2 * course->steps; i++) {
        guint step = MIN(i, 2 * course->steps - 1 - i);
        sk_interval interval = scores[course->treatments[step]].interval;
        sk_markup(svg, "%.1f,%.1f ", x_of(at, step), y_of(at, step == i ? interval.high : interval.low));
    }
    g_string_append(svg, "\"/>\n");
    for (guint step = 1; step < course->steps; step++)
        sk_svg_line(svg, x_of(at, step - 1), y_of(at, scores[course->treatments[step - 1]].accuracy), x_of(at, step),
                    y_of(at, scores[course->treatments[step]].accuracy), colour);
    for (guint step = 0; step < course->steps; step++) {
        const sk_accuracy *score = &scores[course->treatments[step]];
        sk_markup(svg,
                  "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"2.6\" stroke=\"%s\" fill=\"%s\"><title>step %u: %zu of "
                  "%zu</title></circle>\n",
                  x_of(at, step), y_of(at, score->accuracy), colour, course->blind_steps >> step & 1 ? "#fff" : colour,
                  step, score->correct, score->trials);
    }
}

static void draw_panel(GString *svg, const panel *at, const char *condition, bool leftmost)
{
    const GPtrArray *rows = at->observer->section->rows;
    draw_axes(svg, at, leftmost);
    for (guint i = 0; i < rows->len; i++) {
        const sk_row *row = rows->pdata[i];
        if (g_str_equal(row->condition, condition) && sk_course_of(at->observer, i)->steps)
            draw_course(svg, at, sk_course_of(at->observer, i), colour_of(row->phase));
    }
}

/* Gives the y below it. */
static double draw_legend(GString *svg, const sk_observer *observer, double y)
{
    const GPtrArray *phases = observer->section->phases->texts;
    for (guint phase = 0; phases->len > 1 && phase < phases->len; phase++) {
        const char *text = phases->pdata[phase];
        if (!sk_has_phase(observer, phase))
            continue;
        sk_markup(svg, "<circle cx=\"%d\" cy=\"%.1f\" r=\"4\" fill=\"%s\"/>\n", SK_MARGIN_PX + 4, y, colour_of(phase));
        sk_svg_text(svg, SK_MARGIN_PX + 14, y, "start", *text ? text + strlen(", ") : "unmasked");
        y += SK_LINE_PX;
    }
    return y;
}

GString *sk_steps_figure(const sk_observer *observer)
{
    g_autoptr(sk_names) names = sk_names_new();
    for (guint row = 0; row < observer->section->rows->len; row++)
        sk_names_number(names, ((sk_row *)observer->section->rows->pdata[row])->condition);
    const GPtrArray *conditions = names->texts;
    guint columns = MIN(conditions->len, MOST_COLUMNS);
    double width = fmax(LEFT_PX + columns * (PANEL_WIDTH_PX + GAP_PX), LEAST_WIDTH_PX), y = SK_MARGIN_PX + 6;
    GString *svg = g_string_new(NULL);
    y += sk_svg_heading(svg, SK_MARGIN_PX, y, width - 2 * SK_MARGIN_PX, observer->label->str);
    y = draw_legend(svg, observer, y) + 8;
    for (guint first = 0; first < conditions->len; first += columns) {
        guint count = MIN(columns, conditions->len - first);
        panel at = {observer, (guint)observer->run->time.steps, .top = y};
        for (guint i = 0; i < count; i++)
            at.top = fmax(at.top, y + sk_svg_heading(svg, LEFT_PX + i * (PANEL_WIDTH_PX + GAP_PX), y, PANEL_WIDTH_PX,
                                                     conditions->pdata[first + i]));
        for (guint i = 0; i < count; i++) {
            at.x = LEFT_PX + i * (PANEL_WIDTH_PX + GAP_PX);
            draw_panel(svg, &at, conditions->pdata[first + i], !i);
        }
        y = at.top + PANEL_HEIGHT_PX + AXIS_PX;
    }
    sk_svg_text(svg, LEFT_PX + PANEL_WIDTH_PX / 2.0, y - 6, "middle", "Step");
    g_autofree char *title = g_strconcat("Accuracy over steps: ", observer->label->str, NULL);
    return sk_svg_finish(svg, width, y + SK_MARGIN_PX, title);
}
