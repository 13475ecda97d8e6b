/* The responses to each category, as percentages of the row. */
#include <math.h>

#include "base/csv.h"
#include "report/figures.h"
#include "report/markup.h"

enum { CELL_PX = 28, AXIS_TITLE_PX = 18, LEAST_WIDTH_PX = 240, MOST_LABELS = 40, MOST_ERRORS = 20 };

typedef struct {
    /* Numbers of labels. Columns start with the rows' labels, so that correct responses lie on the diagonal. */
    guint labels[MOST_LABELS], rows, columns;
    size_t counts[MOST_LABELS][MOST_LABELS], totals[MOST_LABELS];
} matrix;

static bool fill_matrix(const sk_section *section, const GArray *chosen, matrix *table)
{
    enum { UNUSED, RESPONSE_ONLY, CATEGORY };
    const sk_confusion *confusions = (const sk_confusion *)(const void *)chosen->data;
    guint label_count = section->labels->texts->len;
    g_autofree int *roles = g_new0(int, label_count);
    g_autofree guint *places = g_new0(guint, label_count);
    for (guint i = 0; i < chosen->len; i++) {
        roles[confusions[i].response] = MAX(roles[confusions[i].response], RESPONSE_ONLY);
        roles[confusions[i].category] = CATEGORY;
    }
    for (int role = CATEGORY; role != UNUSED; role--)
        for (guint label = 0; label < label_count; label++) {
            if (roles[label] != role)
                continue;
            if (table->columns == MOST_LABELS)
                return false;
            places[label] = table->columns;
            table->labels[table->columns++] = label;
            table->rows += role == CATEGORY;
        }
    for (guint i = 0; i < chosen->len; i++) {
        table->counts[places[confusions[i].category]][places[confusions[i].response]] += confusions[i].count;
        table->totals[places[confusions[i].category]] += confusions[i].count;
    }
    return table->rows;
}

static const char *label_text(const sk_section *section, guint label)
{
    return label ? section->labels->texts->pdata[label] : "(no response)";
}

static const char *label_at(const sk_section *section, const matrix *table, guint place)
{
    return label_text(section, table->labels[place]);
}

static int by_frequency(const void *first, const void *second)
{
    const sk_confusion *a = first, *b = second;
    return (a->count < b->count) - (a->count > b->count);
}

static sk_figure *draw_frequent_errors(const sk_section *section, const GArray *confusions, const char *title,
                                       const char *heading)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)confusions);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    sk_datum bars[MOST_ERRORS] = {0};
    g_array_sort(sorted, by_frequency);
    for (guint i = 0; i < sorted->len && names->len < MOST_ERRORS; i++) {
        const sk_confusion *own = &g_array_index(sorted, sk_confusion, i);
        if (!own->count || own->category == own->response)
            continue;
        bars[names->len] = (sk_datum){(double)own->count, names->len};
        g_ptr_array_add(
            names, g_strconcat(label_text(section, own->category), " → ", label_text(section, own->response), NULL));
    }
    if (!names->len)
        return NULL;
    sk_plot plot = {sk_figure_new(title),
                    heading,
                    .top = SK_MARGIN_PX + SK_HEADING_PX,
                    .width = LEAST_WIDTH_PX,
                    .height = names->len * SK_ROW_PX,
                    .x = sk_axis_over("Trials (category → response)", 0, fmax(bars->x, 5)),
                    .y = sk_named_axis((const char *const *)names->pdata, names->len)};
    plot.left = sk_axis_room(&plot.y);
    sk_plot_axes(&plot);
    sk_plot_bars(&plot, sk_series_number(0, "errors"), bars, names->len, 0.7);
    return plot.figure;
}

static void draw_cell(GString *svg, double x, double y, size_t count, size_t total)
{
    double share = total ? (double)count / (double)total : 0;
    sk_shade shade = sk_shade_of(share);
    g_autofree char *percent = share < 0.005 ? g_strdup("<1") : g_strdup_printf("%.0f", 100 * share);
    sk_markup(svg,
              "<g fill=\"%s\" font-size=\"11\"><title>%zu of %zu</title>"
              "<rect x=\"%.0f\" y=\"%.0f\" width=\"%d\" height=\"%d\" fill=\"%s\" stroke=\"#ddd\"/>",
              shade.ink, count, total, x, y, CELL_PX, CELL_PX, shade.fill);
    if (count)
        sk_svg_text(svg, x + CELL_PX / 2.0, y + CELL_PX / 2.0, "middle", percent);
    g_string_append(svg, "</g>\n");
}

sk_figure *sk_confusion_figure(const sk_section *section, const GArray *confusions, const char *heading)
{
    g_autofree matrix *table = g_new0(matrix, 1);
    g_autofree char *title = g_strconcat("Confusions: ", heading, NULL);
    if (!fill_matrix(section, confusions, table))
        return draw_frequent_errors(section, confusions, title, heading);
    double label_px = 0;
    for (guint column = 0; column < table->columns; column++)
        label_px = fmax(label_px, ceil(sk_text_px(label_at(section, table, column))) + 8);
    double left = SK_MARGIN_PX + AXIS_TITLE_PX + label_px, grid_px = table->columns * CELL_PX;
    double width = fmax(left + fmax(grid_px, 4 * CELL_PX) + SK_MARGIN_PX, LEAST_WIDTH_PX);
    sk_figure *figure = sk_figure_new(title);
    GString *svg = figure->svg, *csv = g_string_assign(figure->csv, "category,response,count\n");
    double top = SK_MARGIN_PX + 6;
    top += sk_svg_heading(svg, SK_MARGIN_PX, top, width - 2 * SK_MARGIN_PX, heading);
    double bottom = top + table->rows * CELL_PX;
    for (guint row = 0; row < table->rows; row++) {
        sk_svg_text(svg, left - 6, top + (row + 0.5) * CELL_PX, "end", label_at(section, table, row));
        for (guint column = 0; column < table->columns; column++) {
            draw_cell(svg, left + column * CELL_PX, top + row * CELL_PX, table->counts[row][column],
                      table->totals[row]);
            sk_csv_text(csv, label_at(section, table, row));
            sk_csv_text(csv, label_at(section, table, column));
            sk_csv_integer(csv, (int64_t)table->counts[row][column]);
            sk_csv_end_row(csv);
        }
    }
    for (guint column = 0; column < table->columns; column++)
        sk_svg_upright_text(svg, left + (column + 0.5) * CELL_PX, bottom + 6, "end", label_at(section, table, column));
    sk_svg_upright_text(svg, SK_MARGIN_PX + 6, (top + bottom) / 2, "middle", "Category");
    sk_svg_text(svg, left + grid_px / 2, bottom + label_px + 8, "middle", "Response (% of row)");
    sk_figure_reach(figure, width - SK_MARGIN_PX, bottom + label_px + AXIS_TITLE_PX);
    return figure;
}
