/* A row for each condition, so that long names stay level. A few observers share one panel, told apart by colour and
   shape. More than that, or observers whose chance differs, get a panel each. */
#include <math.h>

#include "report/figures.h"
#include "report/markup.h"

enum { SHARED_PANEL_PX = 560, OWN_PANEL_PX = 140, GAP_PX = 26, MOST_COLUMNS = 5, DODGE_PX = 8, AXIS_PX = 48 };

/* Okabe and Ito's colours. */
static const struct {
    const char *colour, *outline;
} markers[] = {{"#0072B2", "m-3.6,0a3.6,3.6 0 1 0 7.2,0a3.6,3.6 0 1 0 -7.2,0z"},
               {"#D55E00", "m-3.2,-3.2h6.4v6.4h-6.4z"},
               {"#009E73", "m0,-4.4l4.2,7.4h-8.4z"},
               {"#000000", "m0,-4.4l4.4,4.4l-4.4,4.4l-4.4,-4.4z"}};

typedef struct {
    const sk_section *section;
    guint per_panel;
    double left, panel_px, row_px;
} layout;

static void draw_marker(GString *svg, guint marker, double x, double y, const char *hint)
{
    sk_markup(svg, "<path d=\"M%.1f,%.1f%s\" fill=\"%s\"><title>%s</title></path>\n", x, y, markers[marker].outline,
              markers[marker].colour, hint);
}

static double draw_legend(GString *svg, const layout *plan, guint first, double x, double y)
{
    double height = 0;
    for (guint i = 0; i < plan->per_panel; i++) {
        const sk_observer *observer = plan->section->observers->pdata[first + i];
        double indent = plan->per_panel > 1 ? 14 : 0, middle = y + height + SK_LINE_PX / 2.0;
        if (plan->per_panel > 1)
            draw_marker(svg, i, x + 4, middle, observer->label->str);
        height += sk_svg_heading(svg, x + indent, middle, plan->panel_px - indent, observer->label->str);
    }
    return height;
}

static void draw_axis(GString *svg, const layout *plan, double x, double top, double bottom)
{
    int ticks = plan->panel_px == OWN_PANEL_PX ? 2 : 10, lines = MAX(ticks, 4);
    for (int i = 0; i <= lines; i++)
        sk_svg_line(svg, x + plan->panel_px * i / lines, top, x + plan->panel_px * i / lines, bottom, "#ddd");
    sk_svg_line(svg, x, bottom, x + plan->panel_px, bottom, "#222");
    for (int i = 0; i <= ticks; i++) {
        g_autofree char *tick = g_strdup_printf("%d", 100 * i / ticks);
        sk_svg_text(svg, x + plan->panel_px * i / ticks, bottom + 11, "middle", tick);
    }
    sk_svg_text(svg, x + plan->panel_px / 2, bottom + 27, "middle", "Accuracy (%)");
}

static double chance_of(const sk_section *section, guint observer)
{
    return ((sk_observer *)section->observers->pdata[observer])->chance;
}

static void draw_chance(GString *svg, const layout *plan, guint first, double x, double top, double bottom)
{
    x += chance_of(plan->section, first) * plan->panel_px;
    if (isnan(x))
        return;
    g_string_append(svg, "<g stroke-dasharray=\"4 3\" fill=\"#555\" font-size=\"11\">\n");
    sk_svg_line(svg, x, top, x, bottom, "#555");
    sk_svg_text(svg, x, top - 8, "middle", "chance");
    g_string_append(svg, "</g>\n");
}

static void draw_points(GString *svg, const layout *plan, guint first, double x, double top)
{
    for (guint i = 0; i < plan->per_panel; i++) {
        const sk_observer *observer = plan->section->observers->pdata[first + i];
        for (guint row = 0; row < plan->section->rows->len; row++) {
            const sk_accuracy *score = sk_row_accuracy(observer, row);
            double y = top + (row + 0.5) * plan->row_px + (i - (plan->per_panel - 1) / 2.0) * DODGE_PX;
            if (!score->trials)
                continue;
            g_autofree char *hint =
                g_strdup_printf("%s: %zu of %zu", observer->label->str, score->correct, score->trials);
            sk_svg_line(svg, x + score->interval.low * plan->panel_px, y, x + score->interval.high * plan->panel_px, y,
                        markers[i].colour);
            draw_marker(svg, i, x + score->accuracy * plan->panel_px, y, hint);
        }
    }
}

static double panel_x(const layout *plan, guint column)
{
    return plan->left + column * (plan->panel_px + GAP_PX);
}

/* Draws panels side by side from observer `first` on, and gives the y below them. */
static double draw_band(GString *svg, const layout *plan, guint first, guint columns, double y)
{
    const GPtrArray *rows = plan->section->rows;
    double top = y;
    for (guint column = 0; column < columns; column++)
        top = fmax(top, y + draw_legend(svg, plan, first + column, panel_x(plan, column), y) + 20);
    double bottom = top + rows->len * plan->row_px;
    for (guint row = 0; row < rows->len; row++) {
        if (row % 2 == 0)
            sk_markup(svg, "<rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"#f4f4f4\"/>\n",
                      SK_MARGIN_PX, top + row * plan->row_px, panel_x(plan, columns) - GAP_PX - SK_MARGIN_PX,
                      plan->row_px);
        sk_svg_text(svg, plan->left - 10, top + (row + 0.5) * plan->row_px, "end", ((sk_row *)rows->pdata[row])->label);
    }
    for (guint column = 0; column < columns; column++) {
        draw_axis(svg, plan, panel_x(plan, column), top, bottom);
        draw_chance(svg, plan, first + column, panel_x(plan, column), top, bottom);
        draw_points(svg, plan, first + column, panel_x(plan, column), top);
    }
    return bottom + AXIS_PX;
}

GString *sk_accuracy_figure(const sk_section *section)
{
    guint observers = section->observers->len;
    bool shared = observers <= G_N_ELEMENTS(markers);
    for (guint i = 1; i < observers; i++)
        shared &= chance_of(section, i) == chance_of(section, 0);
    layout plan = {section, shared ? observers : 1, 0, shared ? SHARED_PANEL_PX : OWN_PANEL_PX, 0};
    plan.row_px = 10 + DODGE_PX * plan.per_panel;
    for (guint row = 0; row < section->rows->len; row++)
        plan.left = fmax(plan.left, sk_text_px(((sk_row *)section->rows->pdata[row])->label));
    plan.left += SK_MARGIN_PX + 14;
    guint panels = observers / plan.per_panel, bands = (panels + MOST_COLUMNS - 1) / MOST_COLUMNS;
    guint columns = (panels + bands - 1) / bands;
    GString *svg = g_string_new(NULL);
    double y = SK_MARGIN_PX;
    for (guint first = 0; first < panels; first += columns)
        y = draw_band(svg, &plan, first, MIN(columns, panels - first), y);
    g_autofree char *title = g_strconcat("Accuracy by condition with 95% intervals: ", section->title, NULL);
    return sk_svg_finish(svg, panel_x(&plan, columns), y, title);
}
