#include <math.h>

#include "base/csv.h"
#include "report/markup.h"
#include "report/plot.h"

enum { DIGITS = 10, MARKER_PX = 5, MOST_LABELS = 60 };

sk_series sk_series_number(size_t number, const char *name)
{
    static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"};
    return (sk_series){name, colours[number % G_N_ELEMENTS(colours)], (sk_marker)(number % SK_MARKERS)};
}

static bool is_drawn(sk_interval interval)
{
    return interval.low < interval.high;
}

static bool is_present(const sk_datum *datum)
{
    return isfinite(datum->x) && isfinite(datum->y);
}

static sk_interval widen(sk_interval range, double value, sk_interval interval)
{
    interval = is_drawn(interval) ? interval : (sk_interval){value, value};
    return (sk_interval){fmin(range.low, fmin(value, interval.low)), fmax(range.high, fmax(value, interval.high))};
}

sk_interval sk_x_range(sk_interval range, const sk_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++)
        range = is_present(&data[i]) ? widen(range, data[i].x, data[i].x_interval) : range;
    return range;
}

sk_interval sk_y_range(sk_interval range, const sk_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++)
        range = is_present(&data[i]) ? widen(range, data[i].y, data[i].y_interval) : range;
    return range;
}

static void record_coordinate(GString *csv, const sk_plot_axis *axis, double value, sk_interval interval)
{
    if (axis->names)
        sk_csv_text(csv, value > axis->low && value < axis->high ? axis->names[lround(value)] : NULL);
    else
        sk_csv_number(csv, value, DIGITS);
    sk_csv_number(csv, is_drawn(interval) ? interval.low : NAN, DIGITS);
    sk_csv_number(csv, is_drawn(interval) ? interval.high : NAN, DIGITS);
}

static void record(const sk_plot *plot, const char *series, const sk_datum *datum)
{
    GString *csv = plot->figure->csv;
    sk_csv_text(csv, plot->heading);
    sk_csv_text(csv, series);
    sk_csv_text(csv, datum->label);
    record_coordinate(csv, &plot->x, datum->x, datum->x_interval);
    record_coordinate(csv, &plot->y, datum->y, datum->y_interval);
    sk_csv_end_row(csv);
}

/* What lies beyond an axis is drawn at its end. */
static double x_px(const sk_plot *plot, const sk_series *series, double value)
{
    return sk_plot_x(plot, CLAMP(value, plot->x.low, plot->x.high)) + (plot->x.names ? series->dodge_px : 0);
}

static double y_px(const sk_plot *plot, const sk_series *series, double value)
{
    return sk_plot_y(plot, CLAMP(value, plot->y.low, plot->y.high)) + (plot->y.names ? series->dodge_px : 0);
}

static void draw_intervals(const sk_plot *plot, const sk_series *series, const sk_datum *datum, const char *colour)
{
    double x = x_px(plot, series, datum->x), y = y_px(plot, series, datum->y);
    if (is_drawn(datum->x_interval))
        sk_svg_line(plot->figure->svg, x_px(plot, series, datum->x_interval.low), y,
                    x_px(plot, series, datum->x_interval.high), y, colour);
    if (is_drawn(datum->y_interval))
        sk_svg_line(plot->figure->svg, x, y_px(plot, series, datum->y_interval.low), x,
                    y_px(plot, series, datum->y_interval.high), colour);
}

static void draw_marker(GString *svg, const sk_series *series, double x, double y, const char *hint)
{
    static const char *const outlines[SK_MARKERS] = {"M-3.4,0a3.4,3.4 0 1 0 6.8,0a3.4,3.4 0 1 0 -6.8,0z",
                                                     "M-3,-3h6v6h-6z", "M0,-4.2l3.9,6.9h-7.8z",
                                                     "M0,-4l4,4l-4,4l-4,-4z"};
    sk_markup(svg, "<path transform=\"translate(%.1f %.1f) scale(%g)\" d=\"%s\" stroke=\"%s\" fill=\"%s\">", x, y,
              series->size ? series->size : 1, outlines[series->marker], series->colour,
              series->hollow ? "#fff" : series->colour);
    sk_markup(svg, hint ? "<title>%s</title></path>\n" : "%s</path>\n", hint ? hint : "");
}

void sk_plot_points(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const sk_datum *datum = &data[i];
        if (!is_present(datum))
            continue;
        draw_intervals(plot, &series, datum, series.colour);
        draw_marker(plot->figure->svg, &series, x_px(plot, &series, datum->x), y_px(plot, &series, datum->y),
                    datum->label);
        record(plot, series.name, datum);
    }
}

void sk_plot_crowd(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count)
{
    GString *svg = plot->figure->svg;
    sk_markup(svg, "<path stroke=\"%s\" stroke-width=\"3\" stroke-linecap=\"round\" d=\"", series.colour);
    for (size_t i = 0; i < count; i++)
        if (is_present(&data[i])) {
            g_string_append_printf(svg, "M%.1f %.1fh0", x_px(plot, &series, data[i].x), y_px(plot, &series, data[i].y));
            record(plot, series.name, &data[i]);
        }
    sk_markup(svg, "\"><title>%s</title></path>\n", series.name);
}

static void draw_stretch(const sk_plot *plot, const sk_series *series, const sk_datum *data, size_t count)
{
    GString *svg = plot->figure->svg;
    sk_markup(svg, "<polygon fill=\"%s\" fill-opacity=\"0.15\" points=\"", series->colour);
    for (size_t i = 0; i < 2 * count; i++) {
        const sk_datum *datum = &data[MIN(i, 2 * count - 1 - i)];
        sk_interval band = widen((sk_interval){NAN, NAN}, datum->y, datum->y_interval);
        g_string_append_printf(svg, "%.1f,%.1f ", x_px(plot, series, datum->x),
                               y_px(plot, series, i < count ? band.high : band.low));
    }
    sk_markup(svg, "\"/>\n<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"1.5\" stroke-dasharray=\"%s\" points=\"",
              series->colour, series->dashed ? "5 3" : "none");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(svg, "%.1f,%.1f ", x_px(plot, series, data[i].x), y_px(plot, series, data[i].y));
        record(plot, series->name, &data[i]);
    }
    g_string_append(svg, "\"/>\n");
}

void sk_plot_line(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && is_present(&data[end]))
            end++;
        if (end > start)
            draw_stretch(plot, &series, data + start, end - start);
    }
}

void sk_plot_bars(const sk_plot *plot, sk_series series, const sk_datum *data, size_t count, double thickness)
{
    bool level = plot->y.names;
    for (size_t i = 0; i < count; i++) {
        const sk_datum *datum = &data[i];
        if (!is_present(datum))
            continue;
        double x1 = x_px(plot, &series, level ? 0 : datum->x - thickness / 2);
        double x2 = x_px(plot, &series, level ? datum->x : datum->x + thickness / 2);
        double y1 = y_px(plot, &series, level ? datum->y - thickness / 2 : 0);
        double y2 = y_px(plot, &series, level ? datum->y + thickness / 2 : datum->y);
        sk_markup(plot->figure->svg,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" stroke=\"%s\" fill=\"%s\" "
                  "fill-opacity=\"%g\"><title>%s</title></rect>\n",
                  fmin(x1, x2), fmin(y1, y2), fabs(x2 - x1), fabs(y2 - y1), series.colour, series.colour,
                  series.hollow ? 0.08 : 0.6, datum->label ? datum->label : "");
        draw_intervals(plot, &series, datum, "#222");
        record(plot, series.name, datum);
    }
}

void sk_plot_rule(const sk_plot *plot, double x, double y, const char *label)
{
    GString *svg = plot->figure->svg;
    bool upright = x >= plot->x.low && x <= plot->x.high, level = y >= plot->y.low && y <= plot->y.high;
    if (!upright && !level)
        return;
    double right = plot->left + plot->width, at = upright ? sk_plot_x(plot, x) : sk_plot_y(plot, y);
    g_string_append(svg, "<g stroke-dasharray=\"4 3\" fill=\"#555\" font-size=\"11\">\n");
    if (upright)
        sk_svg_line(svg, at, plot->top, at, plot->top + plot->height, "#555");
    else
        sk_svg_line(svg, plot->left, at, right, at, "#555");
    if (label)
        sk_svg_text(svg, upright ? at : right - 2, upright ? plot->top - 6 : at - 7, upright ? "middle" : "end", label);
    g_string_append(svg, "</g>\n");
    record(plot, label ? label : "rule", &(sk_datum){x, y});
}

typedef struct {
    double x, y, half_width, half_height;
} box;

static double overlap(box a, box b)
{
    return fmax(0, a.half_width + b.half_width - fabs(a.x - b.x)) *
           fmax(0, a.half_height + b.half_height - fabs(a.y - b.y));
}

/* Tries 8 directions at growing distances. */
static box place_label(const sk_plot *plot, box point, const char *label, const GArray *taken, int *ring)
{
    static const int directions[][2] = {{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {1, 1}, {-1, -1}, {-1, 1}};
    box best = point, tried = {.half_width = 0.42 * sk_text_px(label) + 1, .half_height = 5.5};
    double least = INFINITY;
    for (int i = 0; i < 32; i++) {
        int dx = directions[i % 8][0], dy = directions[i % 8][1], distance = i / 8;
        double gap = (dx && dy ? 0.7 : 1) * (MARKER_PX + 1 + 11 * distance);
        tried.x = point.x + dx * (tried.half_width + gap);
        tried.y = point.y + dy * (tried.half_height + gap);
        double cost = 0.1 * i +
                      50 * fmax(0, fabs(tried.x - plot->left - plot->width / 2) + tried.half_width - plot->width / 2) +
                      50 * fmax(0, fabs(tried.y - plot->top - plot->height / 2) + tried.half_height - plot->height / 2);
        for (guint j = 0; j < taken->len; j++)
            cost += overlap(tried, g_array_index(taken, box, j));
        if (cost < least) {
            least = cost;
            best = tried;
            *ring = distance;
        }
    }
    return best;
}

void sk_plot_labels(const sk_plot *plot, const sk_datum *data, size_t count)
{
    if (count > MOST_LABELS)
        return;
    GString *svg = plot->figure->svg;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(box));
    for (size_t i = 0; i < count; i++) {
        box point = {sk_plot_x(plot, data[i].x), sk_plot_y(plot, data[i].y), MARKER_PX, MARKER_PX};
        g_array_append_val(taken, point);
    }
    g_string_append(svg, "<g font-size=\"10\">\n");
    for (size_t i = 0; i < count; i++) {
        if (!is_present(&data[i]) || !data[i].label)
            continue;
        int ring = 0;
        box point = g_array_index(taken, box, i), label = place_label(plot, point, data[i].label, taken, &ring);
        if (ring)
            sk_svg_line(svg, point.x, point.y, CLAMP(point.x, label.x - label.half_width, label.x + label.half_width),
                        CLAMP(point.y, label.y - label.half_height, label.y + label.half_height), "#aaa");
        sk_svg_text(svg, label.x, label.y - 0.6, "middle", data[i].label);
        sk_figure_reach(plot->figure, label.x + label.half_width, label.y);
        g_array_append_val(taken, label);
    }
    g_string_append(svg, "</g>\n");
}

double sk_figure_legend(sk_figure *figure, double x, double y, double width, const sk_series *series, size_t count)
{
    double used = 0, height = 0;
    for (size_t i = 0; i < count; i++) {
        double needed = 26 + sk_text_px(series[i].name);
        if (used && used + needed > width) {
            used = 0;
            height += SK_LINE_PX;
        }
        draw_marker(figure->svg, &series[i], x + used + MARKER_PX, y + height, NULL);
        sk_svg_text(figure->svg, x + used + 14, y + height, "start", series[i].name);
        used += needed;
        sk_figure_reach(figure, x + used - 12, y + height + SK_LINE_PX / 2.0);
    }
    return count ? height + SK_LINE_PX : 0;
}
