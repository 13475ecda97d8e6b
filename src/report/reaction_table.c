/* The reaction times of a section's networks, for the page. */
#include "report/markup.h"
#include "report/tables.h"

static void append_cell(GString *page, sk_reaction reaction)
{
    if (reaction.decided)
        sk_markup(page, "<td title=\"%zu of %zu\">%.2f <small>%.0f%% decided, %.0f%% of those right</small></td>",
                  reaction.decided, reaction.trials, reaction.mean_step,
                  100 * (double)reaction.decided / (double)reaction.trials, 100 * reaction.accuracy);
    else
        sk_markup(page, "<td>-%s</td>", reaction.trials ? " (none decided)" : "");
}

void sk_reaction_html(GString *page, const sk_section *section)
{
    g_autoptr(GPtrArray) timed = g_ptr_array_new();
    for (guint i = 0; i < section->observers->len; i++)
        if (sk_has_reaction_times(section->observers->pdata[i]))
            g_ptr_array_add(timed, section->observers->pdata[i]);
    if (!timed->len)
        return;
    g_string_append(
        page, "<h3>Reaction times</h3>\n<p>The mean step, counting from 0, at which the probability of the "
              "leading class first reaches the threshold. Trials that never reach it are left out of the mean, "
              "so compare the shares that were decided too. <a href=\"reaction_times.csv\">reaction_times.csv</a> "
              "has the counts.</p>\n<div class=\"scroll\"><table class=\"accuracy\">\n<thead><tr><th>Condition</th>");
    for (guint i = 0; i < timed->len; i++) {
        const sk_observer *observer = timed->pdata[i];
        sk_markup(page, "<th>%s<br><small>%s</small></th>", observer->title, observer->facets[SK_BY_THRESHOLD].shown);
    }
    g_string_append(page, "</tr></thead>\n<tbody>\n");
    for (guint row = 0; row < section->rows->len; row++) {
        bool any = false;
        for (guint i = 0; i < timed->len; i++)
            any |= sk_course_of(timed->pdata[i], row)->steps > 0;
        if (!any)
            continue;
        sk_markup(page, "<tr class=\"condition\"><th>%s</th>", ((sk_row *)section->rows->pdata[row])->label);
        for (guint i = 0; i < timed->len; i++)
            append_cell(page, sk_row_reaction(timed->pdata[i], row));
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</tbody></table></div>\n");
}
