/* Figures with a row for each condition, so that long names stay level. A few series share one panel, told apart by
   colour and shape. More than that, or series whose chance differs, get a panel each. A crowd shares one
   again, all in grey. */
#include <math.h>

#include "analysis/audit.h"
#include "report/figures.h"
#include "report/markup.h"

enum { SHARED_PANEL_PX = 520, OWN_PANEL_PX = 136, GAP_PX = 26, MOST_COLUMNS = 5, DODGE_PX = 6, MOST_SHARING = 4 };
enum { MOST_PANELS = 40 };

typedef struct {
    char *name;
    sk_datum *data;
    double rule; /* chance, or no effect */
} dot_series;

typedef struct {
    GPtrArray *rows; /* their names */
    GArray *series;
    dot_series people; /* shown in every panel, if it has a name */
    const char *title, *axis_title, *rule_label;
    sk_interval range; /* that the axis must cover */
} dot_table;

static void series_clear(void *item)
{
    dot_series *series = item;
    g_free(series->name);
    g_free(series->data);
}

static dot_table dot_table_new(const char *title, const char *axis_title, const char *rule_label, sk_interval range)
{
    dot_table table = {
        g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(dot_series)), {0}, title, axis_title, rule_label, range};
    g_array_set_clear_func(table.series, series_clear);
    return table;
}

static void dot_table_clear(dot_table *table)
{
    series_clear(&table->people);
    g_array_unref(table->series);
    g_ptr_array_unref(table->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dot_table, dot_table_clear)

/* The caller fills its data. */
static dot_series series_new(const dot_table *table, const char *name, double rule)
{
    return (dot_series){g_strdup(name), g_new0(sk_datum, table->rows->len), rule};
}

static void add_series(dot_table *table, dot_series series)
{
    g_array_append_val(table->series, series);
    if (isnan(sk_x_range(SK_NO_RANGE, series.data, table->rows->len).low))
        g_array_set_size(table->series, table->series->len - 1);
}

static void draw_panel(const dot_table *table, sk_plot plot, guint first, guint count)
{
    const dot_series *series = &g_array_index(table->series, dot_series, first);
    sk_plot_axes(&plot);
    plot.heading = count == 1 ? series->name : NULL;
    sk_plot_rule(&plot, series->rule, NAN, table->rule_label);
    if (table->people.name)
        sk_plot_points(&plot, (sk_series){table->people.name, SK_GREY, SK_DIAMOND, .hollow = true}, table->people.data,
                       table->rows->len);
    for (guint i = 0; i < count; i++) {
        sk_series style = sk_series_number(i, series[i].name);
        style.dodge_px = (i - (count - 1) / 2.0) * DODGE_PX;
        sk_plot_points(&plot, style, series[i].data, table->rows->len);
    }
}

static sk_figure *draw_crowd(const dot_table *table, sk_interval range)
{
    const guint rows = table->rows->len;
    g_autofree char *name = g_strdup_printf("each of %u; their intervals are in the table", table->series->len);
    const sk_series legend[] = {{name, SK_CROWD_GREY, .size = 0.6},
                                {table->people.name, "#000000", SK_DIAMOND, .hollow = true}};
    sk_plot plot = {sk_figure_new(table->title),
                    .top = 2 * SK_MARGIN_PX + SK_HEADING_PX,
                    .width = SHARED_PANEL_PX,
                    .height = rows * SK_ROW_PX,
                    .x = sk_axis_over(table->axis_title, range.low, range.high),
                    .y = sk_named_axis((const char *const *)table->rows->pdata, rows)};
    plot.left = sk_axis_room(&plot.y);
    sk_figure_legend(plot.figure, plot.left, SK_MARGIN_PX + 6, INFINITY, legend, table->people.name ? 2 : 1);
    sk_plot_axes(&plot);
    for (guint i = 0; i < table->series->len; i++) {
        const dot_series *own = &g_array_index(table->series, dot_series, i);
        sk_plot_crowd(&plot, (sk_series){own->name, SK_CROWD_GREY, .dodge_px = (double)(i % 11) - 5}, own->data, rows);
    }
    sk_plot_points(&plot, legend[1], table->people.data, table->people.name ? rows : 0);
    return plot.figure;
}

static sk_figure *draw_table(const dot_table *table)
{
    const dot_series *all = (const dot_series *)(const void *)table->series->data;
    guint count = table->series->len;
    if (!count)
        return NULL;
    bool shared = count <= MOST_SHARING;
    sk_interval range = sk_x_range(table->range, table->people.data, table->people.name ? table->rows->len : 0);
    sk_series legend[MOST_SHARING + 1] = {{table->people.name, SK_GREY, SK_DIAMOND, .hollow = true}};
    for (guint i = 0; i < count; i++) {
        shared &= !islessgreater(all[i].rule, all[0].rule);
        range = sk_x_range(range, all[i].data, table->rows->len);
        legend[1 + MIN(i, MOST_SHARING - 1)] = sk_series_number(i, all[i].name);
    }
    if (count > MOST_PANELS)
        return draw_crowd(table, range);
    guint per_panel = shared ? count : 1, panels = count / per_panel,
          bands = (panels + MOST_COLUMNS - 1) / MOST_COLUMNS;
    guint columns = (panels + bands - 1) / bands, named = table->people.name != NULL;
    sk_figure *figure = sk_figure_new(table->title);
    sk_plot plot = {figure, .width = shared ? SHARED_PANEL_PX : OWN_PANEL_PX,
                    .height = table->rows->len * (11.0 + DODGE_PX * per_panel),
                    .x = sk_axis_over(table->axis_title, range.low, range.high),
                    .y = sk_named_axis((const char *const *)table->rows->pdata, table->rows->len)};
    double left = sk_axis_room(&plot.y), y = SK_MARGIN_PX + 6;
    y += sk_figure_legend(figure, left, y, SHARED_PANEL_PX, legend + !named, named + (shared ? count : 0));
    for (guint first = 0; first < panels; first += columns) {
        guint end = MIN(first + columns, panels);
        plot.top = y + 10;
        for (guint panel = first; !shared && panel < end; panel++)
            plot.top = fmax(plot.top, y + 12 +
                                          sk_svg_heading(figure->svg, left + (panel - first) * (plot.width + GAP_PX),
                                                         y + 4, plot.width, all[panel].name));
        for (guint panel = first; panel < end; panel++) {
            plot.left = left + (panel - first) * (plot.width + GAP_PX);
            plot.y.unlabelled = panel > first;
            draw_panel(table, plot, panel * per_panel, per_panel);
        }
        y = plot.top + plot.height + SK_X_AXIS_PX + 12;
    }
    return figure;
}

sk_datum sk_percent_datum(const sk_accuracy *score, double y)
{
    return (sk_datum){100 * score->accuracy, y, {100 * score->interval.low, 100 * score->interval.high}};
}

sk_figure *sk_accuracy_figure(const sk_section *section)
{
    g_auto(dot_table) table =
        dot_table_new("Accuracy by condition with 95% intervals", "Accuracy (%)", "chance", (sk_interval){0, 100});
    for (guint row = 0; row < section->rows->len; row++)
        g_ptr_array_add(table.rows, ((sk_row *)section->rows->pdata[row])->label);
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_observer *observer = section->observers->pdata[i];
        dot_series series = series_new(&table, observer->title, 100 * observer->chance);
        for (guint row = 0; row < section->rows->len; row++)
            series.data[row] = sk_percent_datum(sk_row_accuracy(observer, row), row);
        add_series(&table, series);
    }
    if (section->people)
        table.people = series_new(&table, "People, all trials", NAN);
    for (guint row = 0; section->people && row < section->rows->len; row++) {
        guint condition = ((sk_row *)section->rows->pdata[row])->condition;
        table.people.data[row] = (sk_datum){100 * section->people->scores[SK_ALL][condition].score.accuracy, row};
    }
    return draw_table(&table);
}

sk_figure *sk_durations_figure(const sk_section *section)
{
    const sk_people *people = section->people;
    g_auto(dot_table) table =
        dot_table_new("People's accuracy by target duration", "Accuracy (%)", "chance", (sk_interval){0, 100});
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        if (sk_people_saw(people, condition)) {
            g_array_append_val(conditions, condition);
            g_ptr_array_add(table.rows, (char *)sk_condition_name(section, condition));
        }
    for (sk_view view = SK_POOLED_VIEWS; view < people->views; view++) {
        dot_series series = series_new(&table, people->timed[view].name, 100 * people->chance);
        for (guint row = 0; row < conditions->len; row++)
            series.data[row] =
                sk_percent_datum(&people->scores[view][g_array_index(conditions, guint, row)].score, row);
        add_series(&table, series);
    }
    return draw_table(&table);
}

sk_figure *sk_timed_fits_figure(const sk_section *section, sk_measure measure)
{
    const sk_comparison *comparison = section->comparison;
    g_auto(dot_table) table = dot_table_new("Fits to people by target duration",
                                            measure == SK_CONSISTENCY ? "Consistency (r)" : "Confusion correlation (r)",
                                            "ceiling", (sk_interval){0, 1});
    for (guint i = 0; i < comparison->count; i++)
        g_ptr_array_add(table.rows, comparison->standings[i].observer->title);
    for (sk_view view = SK_POOLED_VIEWS; section->people && view < section->people->views; view++) {
        dot_series series =
            series_new(&table, section->people->timed[view].name, section->people->ceilings[view][measure].split_half);
        for (guint i = 0; i < comparison->count; i++) {
            const sk_estimate *fit = &comparison->standings[i].fits[view][measure];
            series.data[i] = (sk_datum){fit->value, i, fit->interval};
        }
        add_series(&table, series);
    }
    return draw_table(&table);
}

static dot_series masking_series(const dot_table *table, const sk_observer *observer, guint phase)
{
    const sk_section *section = observer->section;
    g_autofree char *name = g_strconcat(observer->title, section->phases->texts->pdata[phase], NULL);
    dot_series series = series_new(table, name, 0);
    for (guint i = 0; i < table->rows->len; i++)
        series.data[i].x = NAN;
    for (guint i = 0; i < section->rows->len; i++) {
        const sk_row *row = section->rows->pdata[i];
        if (row->phase == phase)
            series.data[row->condition - 1] = (sk_datum){100 * sk_row_masking_effect(observer, i), row->condition - 1};
    }
    return series;
}

sk_figure *sk_masking_figure(const sk_section *section)
{
    g_auto(dot_table) table =
        dot_table_new("The effect of masking on networks", "Masking effect (% points)", NULL, (sk_interval){0, 0});
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        g_ptr_array_add(table.rows, (char *)sk_condition_name(section, condition));
    for (guint i = 0; i < section->observers->len; i++)
        for (guint phase = 0; phase < section->phases->texts->len; phase++)
            add_series(&table, masking_series(&table, section->observers->pdata[i], phase));
    if (section->has_masked_people)
        table.people = series_new(&table, "People", NAN);
    for (guint row = 0; table.people.name && row < table.rows->len; row++)
        table.people.data[row] = (sk_datum){100 * sk_masking_effect(section->people, row + 1), row};
    return draw_table(&table);
}

sk_figure *sk_audit_figure(const sk_section *section)
{
    g_auto(dot_table) table =
        dot_table_new("How well one value alone predicts the category", "Categories told from that value alone (%)",
                      "chance", (sk_interval){0, 100});
    for (size_t condition = 0; condition < section->set->condition_count; condition++)
        g_ptr_array_add(table.rows, (char *)section->set->conditions[condition]);
    for (sk_audited_property property = 0; property <= SK_OBJECT_AREA; property++) {
        dot_series series =
            series_new(&table, sk_property_name(property), 100 * section->audit->cues[0][property].chance);
        for (guint row = 0; row < table.rows->len; row++)
            series.data[row] = (sk_datum){100 * section->audit->cues[row][property].accuracy, row};
        add_series(&table, series);
    }
    return draw_table(&table);
}
