/* People by condition: alone, and against the networks. A condition has the same number in both figures. */
#include <math.h>

#include "report/figures.h"
#include "report/markup.h"
#include "report/tables.h"

enum { PANEL_PX = 300, SCATTER_PX = 260 };

static int by_ease(const void *first, const void *second, void *people)
{
    const sk_people_score *scores = ((sk_people *)people)->scores[SK_ALL];
    double a = scores[*(const guint *)first].score.accuracy, b = scores[*(const guint *)second].score.accuracy;
    return (a < b) - (a > b);
}

typedef struct {
    const sk_section *section;
    GArray *conditions; /* from people's most accurate to their least */
    GPtrArray *names, *numbers;
    sk_datum *data[SK_POOLED_VIEWS];
    guint count;
} listing;

static listing list_conditions(const sk_section *section)
{
    listing list = {section, g_array_new(FALSE, FALSE, sizeof(guint)), g_ptr_array_new_with_free_func(g_free),
                    g_ptr_array_new_with_free_func(g_free)};
    for (guint condition = 1; condition < sk_condition_count(section); condition++)
        g_array_append_vals(list.conditions, &condition, sk_people_saw(section->people, condition));
    g_array_sort_with_data(list.conditions, by_ease, section->people);
    list.count = list.conditions->len;
    for (guint i = 0; i < list.count; i++) {
        guint condition = g_array_index(list.conditions, guint, i);
        g_ptr_array_add(list.numbers, g_strdup_printf("%u", i + 1));
        g_ptr_array_add(list.names, g_strdup_printf("%s%s (%u)", sk_condition_name(section, condition),
                                                    section->people->hard[condition] ? "*" : "", i + 1));
    }
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        list.data[view] = g_new0(sk_datum, list.count + 2);
    return list;
}

static void listing_clear(listing *list)
{
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        g_free(list->data[view]);
    g_ptr_array_unref(list->numbers);
    g_ptr_array_unref(list->names);
    g_array_unref(list->conditions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(listing, listing_clear)

static guint condition_at(const listing *list, guint place)
{
    return g_array_index(list->conditions, guint, place);
}

static const sk_people_score *score_at(const listing *list, sk_view view, guint place)
{
    return &list->section->people->scores[view][condition_at(list, place)];
}

static sk_series view_series(sk_view view)
{
    sk_series series = sk_series_number(view == SK_MASKED, sk_view_name(view));
    series.dodge_px = view == SK_ALL ? 0 : view == SK_MASKED ? 3 : -3;
    return series;
}

static bool is_drawn(const listing *list, sk_view view)
{
    const sk_people *people = list->section->people;
    return (view == SK_ALL) != (people->has_scores[SK_MASKED] && people->has_scores[SK_UNMASKED]);
}

static void draw_views(const listing *list, sk_plot *plot, const char *title, guint count)
{
    sk_interval range = SK_NO_RANGE;
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        range = sk_x_range(range, list->data[view], is_drawn(list, view) ? count : 0);
    plot->x = sk_axis_over(title, range.low, range.high);
    sk_plot_axes(plot);
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        sk_plot_points(plot, view_series(view), list->data[view], is_drawn(list, view) ? count : 0);
}

static void draw_groups(const listing *list, sk_plot plot)
{
    static const char *const names[] = {"easy", "hard*"};
    g_autofree double *values = g_new0(double, list->count);
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        for (int hard = 0; hard < 2; hard++) {
            for (guint i = 0; i < list->count; i++)
                values[i] = list->section->people->hard[condition_at(list, i)] == hard
                                ? 100 * score_at(list, view, i)->score.accuracy
                                : NAN;
            sk_summary group = sk_summarise(values, list->count);
            list->data[view][hard] = (sk_datum){group.mean, hard, {group.mean - group.sem, group.mean + group.sem}};
        }
    plot.y = sk_named_axis(names, 2);
    plot.height = 4 * SK_ROW_PX;
    draw_views(list, &plot, "Accuracy (%), mean and SEM over conditions", 2);
}

void sk_plot_remark(const sk_plot *plot, char *text)
{
    g_string_append(plot->figure->svg, "<g font-size=\"11\" fill=\"#555\">");
    sk_svg_text(plot->figure->svg, plot->left + plot->width, plot->top - 6, "end", text);
    g_string_append(plot->figure->svg, "</g>\n");
    g_free(text);
}

/* Of list->data[SK_ALL], whose labels it sets. */
static void draw_scatter(const listing *list, sk_plot *plot)
{
    sk_datum *data = list->data[SK_ALL];
    sk_plot_axes(plot);
    for (guint i = 0; i < list->count; i++)
        data[i].label = sk_condition_name(list->section, condition_at(list, i));
    sk_plot_points(plot, sk_series_number(3, "conditions"), data, list->count);
    for (guint i = 0; i < list->count; i++)
        data[i].label = list->numbers->pdata[i];
    sk_plot_labels(plot, data, list->count);
}

static void draw_rt_against_effect(const listing *list, sk_plot plot)
{
    for (guint i = 0; i < list->count; i++)
        list->data[SK_ALL][i] = (sk_datum){100 * sk_masking_effect(list->section->people, condition_at(list, i)),
                                           score_at(list, SK_ALL, i)->rt_ms};
    sk_interval x = sk_x_range(SK_NO_RANGE, list->data[SK_ALL], list->count),
                y = sk_y_range(SK_NO_RANGE, list->data[SK_ALL], list->count);
    plot.x = sk_axis_over("Masking effect (% points)", x.low, x.high);
    plot.y = sk_axis_over("RT (ms)", y.low, y.high);
    plot.height = SCATTER_PX - 40;
    draw_scatter(list, &plot);
    sk_plot_remark(&plot, sk_finding_text(list->section, "rt_vs_masking_effect"));
}

sk_figure *sk_people_figure(const sk_section *section)
{
    g_auto(listing) list = list_conditions(section);
    if (!list.count)
        return NULL;
    bool masked = is_drawn(&list, SK_MASKED), timed = section->people->has_rt;
    sk_plot plot = {sk_figure_new("People's accuracy and reaction times"),
                    "A. Accuracy",
                    .top = SK_MARGIN_PX + SK_HEADING_PX,
                    .width = PANEL_PX,
                    .height = list.count * SK_ROW_PX,
                    .y = sk_named_axis((const char *const *)list.names->pdata, list.count)};
    double left = plot.left = fmax(sk_axis_room(&plot.y), 70), right = left + PANEL_PX + 76;
    if (masked)
        plot.top += 6 + sk_figure_legend(plot.figure, left, SK_MARGIN_PX + 6, PANEL_PX,
                                         (sk_series[]){view_series(SK_UNMASKED), view_series(SK_MASKED)}, 2);
    for (guint i = 0; i < list.count * SK_POOLED_VIEWS; i++)
        list.data[i % SK_POOLED_VIEWS][i / SK_POOLED_VIEWS] =
            sk_percent_datum(&score_at(&list, (sk_view)(i % SK_POOLED_VIEWS), i / SK_POOLED_VIEWS)->score,
                             floor((double)i / SK_POOLED_VIEWS));
    draw_views(&list, &plot, "Accuracy (%)", list.count);
    sk_plot below = {plot.figure, timed ? "C. Easy and hard conditions" : "B. Easy and hard conditions", left,
                     plot.top + plot.height + SK_X_AXIS_PX + SK_HEADING_PX + 16, PANEL_PX};
    for (sk_view view = 0; view < SK_POOLED_VIEWS; view++)
        for (guint i = 0; i < list.count; i++) {
            const sk_people_score *score = score_at(&list, view, i);
            list.data[view][i] =
                (sk_datum){score->rt_ms, i, {score->rt_ms - score->rt_margin_ms, score->rt_ms + score->rt_margin_ms}};
        }
    plot.heading = "B. Reaction time";
    plot.left = right;
    plot.y.unlabelled = true;
    if (timed)
        draw_views(&list, &plot, "RT of correct trials (ms)", list.count);
    if (masked)
        draw_groups(&list, below);
    below.heading = "D. RT against the masking effect";
    below.left = right;
    if (masked && timed)
        draw_rt_against_effect(&list, below);
    return plot.figure;
}

sk_figure *sk_conditions_figure(const sk_section *section)
{
    const sk_comparison *comparison = section->comparison;
    g_auto(listing) list = list_conditions(section);
    g_autofree double *values = g_new0(double, comparison->count + 1);
    sk_datum *means = list.data[SK_ALL], *convergence = list.data[SK_MASKED];
    for (guint i = 0; i < list.count; i++) {
        for (guint j = 0; j < comparison->count; j++)
            values[j] = 100 * sk_main_accuracy(comparison->standings[j].observer, condition_at(&list, i))->accuracy;
        sk_summary networks = sk_summarise(values, comparison->count);
        means[i] = (sk_datum){100 * score_at(&list, SK_ALL, i)->score.accuracy, networks.mean};
        convergence[i] = (sk_datum){comparison->convergence[condition_at(&list, i)].with_rank, i};
    }
    sk_interval x = sk_x_range(SK_NO_RANGE, means, list.count), y = sk_y_range(SK_NO_RANGE, means, list.count);
    sk_interval ranks = sk_x_range(SK_NO_RANGE, convergence, list.count);
    if (isnan(x.low))
        return NULL;
    sk_plot plot = {sk_figure_new("Networks against people, by condition"),
                    "A. Networks against people",
                    0,
                    SK_MARGIN_PX + SK_HEADING_PX,
                    PANEL_PX + 40,
                    CLAMP(list.count * SK_ROW_PX, SCATTER_PX, 2 * SCATTER_PX),
                    sk_axis_over("People's accuracy (%)", x.low, x.high),
                    sk_axis_over("Mean accuracy of the networks (%)", y.low, y.high)};
    plot.left = sk_axis_room(&plot.y);
    draw_scatter(&list, &plot);
    plot.y = sk_named_axis((const char *const *)list.names->pdata, list.count);
    plot.height = fmax(plot.height, list.count * SK_ROW_PX);
    plot.left += plot.width + SK_PANEL_GAP_PX + (isnan(ranks.low) ? 0 : sk_axis_room(&plot.y));
    for (guint i = 0; isnan(ranks.low) && i < list.count; i++) {
        g_autofree char *key = g_strdup_printf("%u: %s", i + 1, sk_condition_name(section, condition_at(&list, i)));
        sk_svg_text(plot.figure->svg, plot.left, sk_plot_y(&plot, i), "start", key);
        sk_figure_reach(plot.figure, plot.left + sk_text_px(key), 0);
    }
    if (isnan(ranks.low))
        return plot.figure;
    plot.heading = "B. Rank convergence";
    plot.width = SCATTER_PX - 40;
    plot.x = sk_axis_over("r with the networks' overall rank", fmin(ranks.low, 0), 1);
    sk_plot_axes(&plot);
    sk_plot_bars(&plot, (sk_series){"conditions", SK_GREY}, convergence, list.count, 0.65);
    return plot.figure;
}
