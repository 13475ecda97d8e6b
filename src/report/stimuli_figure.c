/* A strip of stimuli for each condition, under its name and what its stimuli measure. */
#include <math.h>

#include "analysis/audit.h"
#include "base/csv.h"
#include "report/figures.h"
#include "report/markup.h"
#include "report/thumbnail.h"

enum { EXAMPLES = 4, COLUMNS = 2, SHOWN_PX = 128, GAP_PX = 4, COLUMN_GAP_PX = 24 };
enum { STRIP_PX = EXAMPLES * (SHOWN_PX + GAP_PX) - GAP_PX };

static char *describe_condition(const sk_cue *cues)
{
    sk_summary hidden = cues[SK_HIDDEN_SHARE].values, mean = cues[SK_MEAN_LUMINANCE].values;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "n = %zu · mean %.1f · SD %.1f", mean.count, mean.mean, cues[SK_CONTRAST].values.mean);
    if (hidden.most > 0)
        g_string_append_printf(text, " · hidden %.1f%%", 100 * hidden.mean);
    return g_string_free(text, FALSE);
}

/* Evenly spaced among the condition's stimuli. In a crossed set, every condition then shows the same objects. */
static guint choose_examples(const sk_set *set, size_t condition, size_t chosen[EXAMPLES])
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < set->stimulus_count; i++)
        if (set->stimuli[i].condition == condition)
            g_array_append_val(members, i);
    guint count = MIN(members->len, EXAMPLES);
    for (guint i = 0; i < count; i++)
        chosen[i] = g_array_index(members, size_t, (size_t)i * members->len / count);
    return count;
}

/* Moves `y` to below the strip. */
static bool draw_strip(sk_figure *figure, const sk_section *section, size_t condition, double x, double *y,
                       sk_error *error)
{
    const sk_set *set = section->set;
    GString *svg = figure->svg;
    size_t chosen[EXAMPLES];
    guint count = choose_examples(set, condition, chosen);
    g_autofree char *values = describe_condition(section->audit->cues[condition]);
    *y += sk_svg_heading(svg, x, *y, STRIP_PX, set->conditions[condition]);
    sk_svg_text(svg, x, *y, "start", values);
    *y += 10;
    for (guint i = 0; i < count; i++) {
        const sk_stimulus *stimulus = &set->stimuli[chosen[i]];
        g_autofree char *png = sk_thumbnail_base64(set, chosen[i], error);
        if (!png)
            return false;
        g_string_append_printf(svg, "<image x=\"%.0f\" y=\"%.0f\" width=\"%d\" height=\"%d\" ",
                               x + i * (SHOWN_PX + GAP_PX), *y, SHOWN_PX, SHOWN_PX);
        g_string_append_printf(svg, "xlink:href=\"data:image/png;base64,%s\">", png);
        sk_markup(svg, "<title>%s (%s)</title></image>\n", stimulus->id, set->categories[stimulus->category]);
        sk_csv_text(figure->csv, set->conditions[condition]);
        sk_csv_text(figure->csv, stimulus->id);
        sk_csv_end_row(figure->csv);
    }
    *y += SHOWN_PX;
    return true;
}

sk_figure *sk_stimuli_figure(const sk_section *section, sk_error *error)
{
    const sk_set *set = section->set;
    g_autoptr(sk_figure) figure = sk_figure_new("Example stimuli by condition");
    g_string_assign(figure->csv, "condition,stimulus\n");
    double top = 0, bottom = 0;
    for (size_t condition = 0; condition < set->condition_count; condition++) {
        double column = (double)(condition % COLUMNS);
        top = column ? top : bottom + 20;
        double y = top;
        if (!draw_strip(figure, section, condition, SK_MARGIN_PX + column * (STRIP_PX + COLUMN_GAP_PX), &y, error))
            return NULL;
        bottom = fmax(bottom, y);
    }
    double width = (double)MIN(set->condition_count, COLUMNS) * (STRIP_PX + COLUMN_GAP_PX) - COLUMN_GAP_PX;
    sk_figure_reach(figure, width + SK_MARGIN_PX, bottom);
    return g_steal_pointer(&figure);
}
