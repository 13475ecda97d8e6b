/* Accuracy as a curve over a swept value: a panel for the conditions called "NAME KEY=NUMBER" that share all but it. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/figures.h"
#include "report/markup.h"

enum {
    PANEL_WIDTH_PX = 240,
    PANEL_HEIGHT_PX = 170,
    GAP_PX = 36,
    MOST_COLUMNS = 3,
    MOST_TOLD_APART = 16,
    MOST_POINTS = 30
};

typedef struct {
    double value;
    guint condition;
} level;

typedef struct {
    sk_series series;
    const sk_observer *observer; /* NULL for the people */
    sk_view view;
    bool in_crowd; /* grey, and without intervals */
} curve;

static int by_value(const void *a, const void *b)
{
    return (((const level *)a)->value > ((const level *)b)->value) -
           (((const level *)a)->value < ((const level *)b)->value);
}

/* An array of levels for each of `names`, which is filled with the "NAME KEY" of each. */
static GPtrArray *find_sweeps(const sk_section *section, sk_names *names)
{
    GPtrArray *sweeps = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (level one = {0, 1}; one.condition < sk_condition_count(section); one.condition++) {
        const char *name = sk_condition_name(section, one.condition), *equals = strrchr(name, '=');
        if (!equals || !sk_parse_number(equals + 1, &one.value))
            continue;
        g_autofree char *stem = g_strndup(name, (size_t)(equals - name));
        const guint number = sk_names_number(names, stem);
        if (number == sweeps->len)
            g_ptr_array_add(sweeps, g_array_new(FALSE, FALSE, sizeof(level)));
        g_array_append_val(sweeps->pdata[number], one);
    }
    return sweeps;
}

static GArray *find_curves(const sk_section *section, sk_names *titles)
{
    const sk_people *people = section->people;
    const bool crowded = section->observers->len > MOST_TOLD_APART, timed = people && people->views > SK_POOLED_VIEWS;
    GArray *curves = g_array_new(FALSE, FALSE, sizeof(curve));
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_observer *observer = section->observers->pdata[i];
        const sk_series series =
            crowded ? (sk_series){observer->title, SK_CROWD_GREY} : sk_series_number(i, observer->title);
        g_array_append_val(curves, ((curve){series, observer, .in_crowd = crowded}));
    }
    for (sk_view view = timed ? SK_POOLED_VIEWS : 0; people && view < people->views; view++) {
        g_autofree char *title =
            g_strconcat("people", view == SK_ALL ? NULL : ", ", sk_people_view_name(people, view), NULL);
        const guint number = sk_names_number(titles, title);
        sk_series series = {titles->texts->pdata[number], "#000000", .hollow = view == SK_MASKED,
                            .dashed = view == SK_MASKED};
        if (timed) {
            series = sk_series_number(curves->len, series.name);
            series.hollow = series.dashed = true;
        }
        if (people->has_scores[view] && (view == SK_ALL) != (timed || people->has_scores[SK_MASKED]))
            g_array_append_val(curves, ((curve){series, NULL, view}));
    }
    return curves;
}

static void draw_curve(const sk_plot *plot, const sk_section *section, const curve *own, const GArray *levels)
{
    g_autofree sk_datum *data = g_new(sk_datum, levels->len);
    size_t count = 0;
    for (guint i = 0; i < levels->len; i++) {
        const level *at = &g_array_index(levels, level, i);
        if (own->observer && own->observer->main[at->condition] == SK_NONE)
            continue;
        const sk_accuracy *score = own->observer ? sk_main_accuracy(own->observer, at->condition)
                                                 : &section->people->scores[own->view][at->condition].score;
        const sk_datum percent = sk_percent_datum(score, 0);
        if (score->tally.trials)
            data[count++] = (sk_datum){at->value, percent.x, .y_interval = percent.x_interval};
    }
    if (count > MOST_POINTS && !own->in_crowd) { /* their bars would make a wall */
        sk_plot_line(plot, own->series, data, count);
        return;
    }
    const size_t recorded = plot->figure->csv->len;
    g_autofree sk_datum *bare = g_new0(sk_datum, count + 1); /* bands would hide one another */
    for (size_t i = 0; i < count; i++)
        bare[i] = (sk_datum){data[i].x, data[i].y};
    sk_plot_line(plot, own->series, bare, count);
    g_string_truncate(plot->figure->csv, recorded); /* the points follow */
    (own->in_crowd ? sk_plot_crowd : sk_plot_points)(plot, own->series, data, count);
}

static sk_plot_axis axis_for(const char *title, const GArray *levels)
{
    const double least = g_array_index(levels, level, 0).value, second = g_array_index(levels, level, 1).value;
    const double most = g_array_index(levels, level, levels->len - 1).value;
    const bool evenly = fabs((most - least) / (levels->len - 1) / (second - least) - 1) < 0.25;
    if (least > 0 && most >= 20 * least && !evenly)
        return sk_log_axis(title, least, most);
    sk_plot_axis axis = sk_axis_over(title, least, most);
    axis.low -= 0.2 * axis.step;
    axis.high += 0.2 * axis.step;
    return axis;
}

static void draw_panel(sk_plot plot, const sk_section *section, const GArray *curves, const char *stem, GArray *levels)
{
    const char *gap = strrchr(stem, ' ');
    g_autofree char *heading = g_strndup(stem, gap ? (size_t)(gap - stem) : strlen(stem));
    const sk_observer *first = section->observers->len ? section->observers->pdata[0] : NULL;
    g_array_sort(levels, by_value);
    plot.heading = heading;
    plot.x = axis_for(gap ? gap + 1 : stem, levels);
    sk_plot_axes(&plot);
    sk_plot_rule(&plot, NAN, 100 * (first ? first->chance : section->people->chance), NULL);
    for (guint i = 0; i < curves->len; i++)
        draw_curve(&plot, section, &g_array_index(curves, curve, i), levels);
}

sk_figure *sk_sweeps_figure(const sk_section *section)
{
    g_autoptr(sk_names) names = sk_names_new(), titles = sk_names_new();
    g_autoptr(GPtrArray) sweeps = find_sweeps(section, names);
    g_autoptr(GArray) curves = find_curves(section, titles);
    g_autoptr(sk_figure) figure = sk_figure_new("Accuracy over swept values");
    sk_plot plot = {figure, .width = PANEL_WIDTH_PX, .height = PANEL_HEIGHT_PX, .y = {"Accuracy (%)", 0, 100, 25}};
    g_autofree sk_series *legend = g_new0(sk_series, curves->len + 1);
    size_t listed = 0;
    for (guint i = 0; i < curves->len; i++) {
        const curve *own = &g_array_index(curves, curve, i);
        if (!i || !own->in_crowd)
            legend[listed++] = own->in_crowd ? (sk_series){"each network", SK_CROWD_GREY} : own->series;
    }
    const double left = sk_axis_room(&plot.y), room_px = SK_HEADING_PX + SK_LINE_PX;
    const double top =
        2 * SK_MARGIN_PX + sk_figure_legend(figure, left, 2 * SK_MARGIN_PX, 3 * PANEL_WIDTH_PX, legend, listed);
    int drawn = 0;
    for (guint i = 0; curves->len && i < sweeps->len; i++) {
        if (((GArray *)sweeps->pdata[i])->len < 2)
            continue;
        const int column = drawn % MOST_COLUMNS, row = drawn / MOST_COLUMNS;
        drawn++;
        plot.left = left + column * (PANEL_WIDTH_PX + GAP_PX);
        plot.top = top + room_px + row * (room_px + PANEL_HEIGHT_PX + SK_X_AXIS_PX);
        plot.y.unlabelled = column;
        plot.y.title = column ? NULL : "Accuracy (%)";
        draw_panel(plot, section, curves, names->texts->pdata[i], sweeps->pdata[i]);
    }
    return drawn ? g_steal_pointer(&figure) : NULL;
}
