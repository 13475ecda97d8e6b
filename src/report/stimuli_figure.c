/* A strip of stimuli for each condition, under its name and what its stimuli measure. */
#include "analysis/audit.h"
#include "base/csv.h"
#include "report/figures.h"
#include "report/markup.h"
#include "report/thumbnail.h"

enum { SHOWN_PX = 128, GAP_PX = 4, IMAGES_ACROSS = 8 };

static char *describe_condition(const sk_cue *cues)
{
    sk_summary hidden = cues[SK_HIDDEN_SHARE].values, mean = cues[SK_MEAN_LUMINANCE].values;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "n = %zu · mean %.1f · SD %.1f", mean.count, mean.mean, cues[SK_CONTRAST].values.mean);
    if (hidden.most > 0)
        g_string_append_printf(text, " · hidden %.1f%%", 100 * hidden.mean);
    return g_string_free(text, FALSE);
}

static bool draw_example(sk_figure *figure, const sk_set *set, size_t number, double x, double y, sk_error *error)
{
    const sk_stimulus *stimulus = &set->stimuli[number];
    g_autofree char *png = sk_thumbnail_base64(set, number, error);
    if (!png)
        return false;
    g_string_append_printf(figure->svg, "<image x=\"%.0f\" y=\"%.0f\" width=\"%d\" height=\"%d\" ", x, y, SHOWN_PX,
                           SHOWN_PX);
    g_string_append_printf(figure->svg, "xlink:href=\"data:image/png;base64,%s\">", png);
    sk_markup(figure->svg, "<title>%s (%s)</title></image>\n", stimulus->id, set->categories[stimulus->category]);
    sk_csv_text(figure->csv, set->conditions[stimulus->condition]);
    sk_csv_text(figure->csv, stimulus->id);
    sk_csv_end_row(figure->csv);
    sk_figure_reach(figure, x + SHOWN_PX, y + SHOWN_PX);
    return true;
}

sk_figure *sk_stimuli_figure(const sk_section *section, sk_error *error)
{
    const sk_set *set = section->set;
    const sk_audit *audit = section->audit;
    const size_t *examples = (const size_t *)(const void *)audit->examples->data;
    const double strip_px = audit->examples_each * (SHOWN_PX + GAP_PX) - GAP_PX,
                 gap_px = 4 + 5.0 * audit->examples_each;
    g_autoptr(sk_figure) figure = sk_figure_new("Example stimuli by condition");
    g_string_assign(figure->csv, "condition,stimulus\n");
    double top = 0;
    for (guint next = 0, strip = 0; next < audit->examples->len; strip++) {
        const size_t condition = set->stimuli[examples[next]].condition;
        const guint column = strip % (IMAGES_ACROSS / audit->examples_each);
        const double x = SK_MARGIN_PX + column * (strip_px + gap_px);
        top = column ? top : figure->height + 20;
        double y = top + sk_svg_heading(figure->svg, x, top, strip_px, set->conditions[condition]) - 5;
        if (audit->examples_each > 1) {
            g_autofree char *values = describe_condition(audit->cues[condition]);
            sk_svg_text(figure->svg, x, y + 5, "start", values);
            y += SK_LINE_PX;
        }
        sk_figure_reach(figure, x + strip_px, y);
        for (guint i = 0; next < audit->examples->len && set->stimuli[examples[next]].condition == condition; i++)
            if (!draw_example(figure, set, examples[next++], x + i * (SHOWN_PX + GAP_PX), y, error))
                return NULL;
    }
    return g_steal_pointer(&figure);
}
