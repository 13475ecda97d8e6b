/* A section's accuracies for people to read: in the page, and on a terminal. */
#include <math.h>

#include "report/markup.h"
#include "report/tables.h"

enum { TERMINAL_COLUMNS = 120, NUMBER_COLUMNS = 5, MOST_LEVEL_HEADINGS = 6 };

/* After the section's rows comes a mean for each phase, and then these. */
enum { CHANCE_LINE, TRIALS_LINE, SEEDS_LINE, LAST_LINES };

static guint first_last_line(const sk_section *section)
{
    return section->rows->len + section->phases->texts->len;
}

static char *line_label(const sk_section *section, guint line)
{
    static const char *const last[LAST_LINES] = {"Chance", "Trials per row", "Seeds pooled"};
    if (line < section->rows->len)
        return g_strdup(((sk_row *)section->rows->pdata[line])->label);
    if (line >= first_last_line(section))
        return g_strdup(last[line - first_last_line(section)]);
    const char *phase = section->phases->texts->pdata[line - section->rows->len];
    return g_strconcat("Mean of the rows", *phase || section->phases->texts->len == 1 ? phase : ", unmasked", NULL);
}

static char *percent(double share)
{
    return isnan(share) ? g_strdup("-") : g_strdup_printf("%.1f", 100 * share);
}

/* The range of the trials or the seeds over the rows that have any. */
static char *count_range(const sk_observer *observer, guint line)
{
    size_t least = G_MAXSIZE, most = 0;
    for (guint row = 0; row < observer->section->rows->len; row++) {
        const sk_accuracy *score = sk_row_accuracy(observer, row);
        size_t count = line == SEEDS_LINE ? score->seeds : score->tally.uncounted ? 0 : (size_t)score->tally.trials;
        least = count ? MIN(least, count) : least;
        most = MAX(most, count);
    }
    return !most           ? g_strdup("-")
           : least == most ? g_strdup_printf("%zu", most)
                           : g_strdup_printf("%zu-%zu", least, most);
}

static char *cell_text(const sk_observer *observer, guint line)
{
    guint rows = observer->section->rows->len, last = first_last_line(observer->section);
    if (line < last)
        return percent(line < rows ? sk_row_accuracy(observer, line)->accuracy
                                   : sk_mean_accuracy(observer, line - rows));
    return line - last == CHANCE_LINE ? percent(observer->chance) : count_range(observer, line - last);
}

static void append_html_cell(GString *page, const sk_observer *observer, guint row)
{
    g_autofree char *text = cell_text(observer, row);
    if (row >= observer->section->rows->len || !sk_row_accuracy(observer, row)->method) {
        sk_markup(page, "<td>%s</td>", text);
        return;
    }
    const sk_accuracy *score = sk_row_accuracy(observer, row);
    sk_shade shade = sk_shade_of(0.5 * score->accuracy); /* the light half of the scale, for small print */
    sk_markup(page, "<td style=\"background:%s\" title=\"%.0f of %.0f\">%s <small>%.0f–%.0f</small></td>", shade.fill,
              score->tally.correct, score->tally.trials, text, 100 * score->interval.low, 100 * score->interval.high);
}

void sk_accuracy_html(GString *page, const sk_section *section)
{
    sk_markup(page, "<div class=\"scroll\"><table class=\"accuracy%s\">\n<thead><tr><th>Condition</th>",
              section->observers->len > MOST_LEVEL_HEADINGS ? " crowded" : "");
    for (guint i = 0; i < section->observers->len; i++)
        sk_markup(page, "<th><span>%s</span></th>", ((sk_observer *)section->observers->pdata[i])->title);
    g_string_append(page, "</tr></thead>\n<tbody>\n");
    for (guint row = 0; row < first_last_line(section) + LAST_LINES; row++) {
        g_autofree char *label = line_label(section, row);
        sk_markup(page, "<tr class=\"%s\"><th>%s</th>", row < section->rows->len ? "condition" : "summary", label);
        for (guint i = 0; i < section->observers->len; i++)
            append_html_cell(page, section->observers->pdata[i], row);
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</tbody></table></div>\n");
}

static int column_width(const sk_observer *observer, const char *heading)
{
    g_autofree char *counts = count_range(observer, TRIALS_LINE);
    int widest = MAX(sk_text_columns(heading), sk_text_columns(counts));
    return 1 + MAX(widest + 1, NUMBER_COLUMNS);
}

/* Observers' labels if they fit beside each other; otherwise numbers, explained in `text`. */
static GPtrArray *column_headings(GString *text, const sk_section *section, int label_columns)
{
    GPtrArray *headings = g_ptr_array_new_with_free_func(g_free);
    int columns = label_columns;
    for (guint i = 0; i < section->observers->len; i++) {
        g_ptr_array_add(headings, sk_printable(((sk_observer *)section->observers->pdata[i])->title));
        columns += column_width(section->observers->pdata[i], headings->pdata[i]);
    }
    for (guint i = 0; columns > TERMINAL_COLUMNS && i < headings->len; i++) {
        g_autofree char *label = headings->pdata[i];
        headings->pdata[i] = g_strdup_printf("(%u)", i + 1);
        g_string_append_printf(text, "%5s %s\n", (char *)headings->pdata[i], label);
    }
    return headings;
}

void sk_accuracy_text(GString *text, const sk_section *section)
{
    guint rows = first_last_line(section) + LAST_LINES;
    int label_columns = 0;
    for (guint row = 0; row < rows; row++) {
        g_autofree char *label = line_label(section, row);
        label_columns = MAX(label_columns, sk_text_columns(label));
    }
    g_autofree char *title = sk_printable(section->title);
    bool in_time = false;
    for (guint i = 0; i < section->observers->len; i++)
        in_time |= sk_has_time_course(section->observers->pdata[i]);
    g_string_append_printf(text, "%sAccuracy (%%)%s, %s\n", text->len ? "\n" : "", in_time ? " at the last step" : "",
                           title);
    g_autoptr(GPtrArray) headings = column_headings(text, section, label_columns);
    g_autofree int *widths = g_new0(int, headings->len + 1);
    for (guint i = 0; i < headings->len; i++)
        widths[i] = column_width(section->observers->pdata[i], headings->pdata[i]);
    for (guint line = 0; line <= rows; line++) {
        g_autofree char *label = line ? line_label(section, line - 1) : g_strdup("");
        sk_append_padded(text, label, label_columns, false);
        for (guint i = 0; i < headings->len; i++) {
            const sk_observer *observer = section->observers->pdata[i];
            g_autofree char *cell = line ? cell_text(observer, line - 1) : g_strdup(headings->pdata[i]);
            sk_append_padded(text, cell, widths[i], true);
        }
        g_string_append_c(text, '\n');
    }
}
