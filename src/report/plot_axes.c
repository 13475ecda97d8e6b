#include <math.h>

#include "report/markup.h"
#include "report/plot.h"

enum { MOST_STEPS = 6, TICK_PX = 4, NUMBER_PX = 34 };
/* Beyond this, or wholly within its reciprocal, there are no ticks that could be read. */
static const double FARTHEST = 1e30;

sk_figure *sk_figure_new(const char *title)
{
    sk_figure *figure = g_new(sk_figure, 1);
    *figure = (sk_figure){g_strdup(title), g_string_new(NULL),
                          g_string_new("panel,series,label,x,x_low,x_high,y,y_low,y_high\n")};
    return figure;
}

void sk_figure_free(sk_figure *figure)
{
    g_string_free(figure->csv, TRUE);
    g_string_free(figure->svg, TRUE);
    g_free(figure->title);
    g_free(figure);
}

void sk_figure_reach(sk_figure *figure, double x, double y)
{
    figure->width = fmax(figure->width, x);
    figure->height = fmax(figure->height, y);
}

sk_plot_axis sk_axis_over(const char *title, double least, double most)
{
    const double slack = 1e-9;
    if (!(least <= most && fabs(least) < FARTHEST && fabs(most) < FARTHEST) ||
        fmax(fabs(least), fabs(most)) < 1 / FARTHEST)
        return (sk_plot_axis){title, 0, 1, 0.2};
    if (most - least <= slack * fabs(most))
        return sk_axis_over(title, least - fabs(least) / 10, most + fabs(most) / 10);
    double rough = (most - least) / MOST_STEPS, power = pow(10, floor(log10(rough))), lead = rough / power - slack;
    double step = power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
    return (sk_plot_axis){title, step * floor(least / step + slack), step * ceil(most / step - slack), step};
}

sk_plot_axis sk_log_axis(const char *title, double least, double most)
{
    return least > 1 / FARTHEST && most < FARTHEST ? (sk_plot_axis){title, least / 1.5, most * 1.5}
                                                   : (sk_plot_axis){title, 1, 10};
}

sk_plot_axis sk_named_axis(const char *const *names, size_t count)
{
    static const char *const none[] = {""};
    return (sk_plot_axis){NULL, -0.5, (double)MAX(count, 1) - 0.5, 1, count ? names : none};
}

static double share_along(const sk_plot_axis *axis, double value)
{
    return axis->step ? (value - axis->low) / (axis->high - axis->low)
                      : log(value / axis->low) / log(axis->high / axis->low);
}

double sk_plot_x(const sk_plot *plot, double value)
{
    return plot->left + plot->width * share_along(&plot->x, value);
}

double sk_plot_y(const sk_plot *plot, double value)
{
    double share = share_along(&plot->y, value);
    return plot->top + plot->height * (plot->y.names ? share : 1 - share);
}

static GArray *find_ticks(const sk_plot_axis *axis)
{
    GArray *ticks = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = 0; axis->step; i++) {
        double tick = (ceil(axis->low / axis->step - 1e-9) + i) * axis->step + 0.0; /* never -0 */
        if (tick > axis->high + 1e-9 * axis->step)
            break;
        g_array_append_val(ticks, tick);
    }
    static const double leads[] = {1, 2, 5};
    size_t per_decade = axis->high / axis->low > 500 ? 1 : G_N_ELEMENTS(leads);
    for (int power = axis->step ? 0 : (int)floor(log10(axis->low)); !axis->step && pow(10, power) <= axis->high;
         power++)
        for (size_t i = 0; i < per_decade; i++) {
            double tick = leads[i] * pow(10, power);
            if (tick >= axis->low && tick <= axis->high)
                g_array_append_val(ticks, tick);
        }
    return ticks;
}

static char *tick_text(const sk_plot_axis *axis, double tick)
{
    if (axis->names)
        return g_strdup(axis->names[(size_t)tick]);
    int decimals = (int)fmax(0, -floor(log10(axis->step ? axis->step : tick) + 1e-9));
    return g_strdup_printf("%s%.*f", tick < 0 ? "−" : "", decimals, fabs(tick));
}

static double widest_tick(const sk_plot_axis *axis)
{
    g_autoptr(GArray) ticks = find_ticks(axis);
    double widest = 0;
    for (guint i = 0; i < ticks->len && !axis->unlabelled; i++) {
        g_autofree char *text = tick_text(axis, g_array_index(ticks, double, i));
        widest = fmax(widest, sk_text_px(text));
    }
    return widest;
}

double sk_axis_room(const sk_plot_axis *axis)
{
    return SK_MARGIN_PX + (axis->title ? SK_LINE_PX + 4 : 0) + widest_tick(axis) + 2 * TICK_PX;
}

static void draw_y_axis(const sk_plot *plot)
{
    GString *svg = plot->figure->svg;
    g_autoptr(GArray) ticks = find_ticks(&plot->y);
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i), y = sk_plot_y(plot, tick);
        g_autofree char *text = tick_text(&plot->y, tick);
        sk_svg_line(svg, plot->left, y, plot->left + plot->width, y, "#eaeaea");
        sk_svg_line(svg, plot->left - TICK_PX, y, plot->left, y, "#222");
        if (!plot->y.unlabelled)
            sk_svg_text(svg, plot->left - 2 * TICK_PX + 1, y, "end", text);
    }
    if (plot->y.title)
        sk_svg_upright_text(svg, plot->left - sk_axis_room(&plot->y) + SK_MARGIN_PX + SK_LINE_PX / 2.0,
                            plot->top + plot->height / 2, "middle", plot->y.title);
}

/* Names that do not fit side by side stand upright; of numbers that do not, only every other one is written. */
static void draw_x_axis(const sk_plot *plot)
{
    GString *svg = plot->figure->svg;
    g_autoptr(GArray) ticks = find_ticks(&plot->x);
    double bottom = plot->top + plot->height, widest = widest_tick(&plot->x);
    guint stride = (guint)ceil((widest + TICK_PX) * ticks->len / (plot->width + widest));
    bool upright = plot->x.names && (widest + TICK_PX) * ticks->len > plot->width;
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i), x = sk_plot_x(plot, tick);
        g_autofree char *text = tick_text(&plot->x, tick);
        if (!plot->x.names)
            sk_svg_line(svg, x, plot->top, x, bottom, "#eaeaea");
        sk_svg_line(svg, x, bottom, x, bottom + TICK_PX, "#222");
        if (!plot->x.unlabelled && upright)
            sk_svg_upright_text(svg, x, bottom + 2 * TICK_PX, "end", text);
        else if (!plot->x.unlabelled && i % MAX(stride, 1) == 0)
            sk_svg_text(svg, x, bottom + 13, "middle", text);
    }
    bottom += upright ? widest : SK_LINE_PX;
    if (plot->x.title)
        sk_svg_text(svg, plot->left + plot->width / 2, bottom + SK_LINE_PX, "middle", plot->x.title);
    double overhang = plot->x.title ? (sk_text_px(plot->x.title) - plot->width) / 2 : 0;
    sk_figure_reach(plot->figure, plot->left + plot->width + fmax(overhang, NUMBER_PX / 2.0),
                    bottom + SK_X_AXIS_PX - SK_LINE_PX);
}

/* A list that is longer than a screen would show no scale. */
static void repeat_x_ticks(const sk_plot *plot)
{
    enum { ROWS_APART = 30 };
    g_autoptr(GArray) ticks = find_ticks(&plot->x);
    for (int row = 0; plot->y.names && row + ROWS_APART < plot->y.high; row += ROWS_APART) {
        g_string_append(plot->figure->svg, "<g font-size=\"9\" fill=\"#777\">");
        for (guint i = 1; i + 1 < ticks->len; i++) {
            g_autofree char *text = tick_text(&plot->x, g_array_index(ticks, double, i));
            sk_svg_text(plot->figure->svg, sk_plot_x(plot, g_array_index(ticks, double, i)),
                        sk_plot_y(plot, row + 0.45), "middle", text);
        }
        g_string_append(plot->figure->svg, "</g>\n");
    }
}

void sk_plot_axes(const sk_plot *plot)
{
    GString *svg = plot->figure->svg;
    double bottom = plot->top + plot->height;
    draw_y_axis(plot);
    draw_x_axis(plot);
    repeat_x_ticks(plot);
    sk_svg_line(svg, plot->left, plot->top, plot->left, bottom, "#222");
    sk_svg_line(svg, plot->left, bottom, plot->left + plot->width, bottom, "#222");
    if (!plot->heading)
        return;
    sk_svg_heading(svg, plot->left, plot->top - SK_HEADING_PX + SK_LINE_PX / 2.0, INFINITY, plot->heading);
    sk_figure_reach(plot->figure, plot->left + 1.05 * sk_text_px(plot->heading), bottom);
}
