/* A section's findings for people to read: in the page, and on a terminal. */
#include <math.h>

#include "analysis/audit.h"
#include "analysis/findings.h"
#include "report/markup.h"
#include "report/tables.h"

enum { ACCURACY, CONSISTENCY, CONFUSION_R, KAPPA, VALUES };
static const char *const value_names[VALUES] = {"Accuracy (%)", "Consistency", "Confusion r", "Error consistency"};

/* After the standings come the people. */
static sk_estimate value_at(const sk_section *section, guint row, int column)
{
    const sk_comparison *comparison = section->comparison;
    if (row == comparison->count) {
        const sk_ceiling *ceilings = section->people->ceilings[SK_ALL];
        double values[VALUES] = {100 * comparison->people_accuracy, ceilings[SK_CONSISTENCY].split_half,
                                 ceilings[SK_CONFUSION_R].split_half, comparison->people_kappa};
        return (sk_estimate){values[column], {NAN, NAN}};
    }
    const sk_standing *standing = &comparison->standings[row];
    sk_interval seeds = sk_mean_share_interval(standing->accuracy);
    return (sk_estimate[VALUES]){{100 * standing->accuracy.mean, {100 * seeds.low, 100 * seeds.high}},
                                 standing->fits[SK_ALL][SK_CONSISTENCY],
                                 standing->fits[SK_ALL][SK_CONFUSION_R],
                                 standing->kappa}[column];
}

static guint row_count(const sk_section *section)
{
    return section->comparison->count + (section->people != NULL);
}

static bool has_column(const sk_section *section, int column)
{
    for (guint row = 0; row < row_count(section); row++)
        if (!isnan(value_at(section, row, column).value))
            return true;
    return false;
}

static const char *row_name(const sk_section *section, guint row)
{
    return row < section->comparison->count ? section->comparison->standings[row].observer->title : "People (ceiling)";
}

static int decimals_of(int column)
{
    return column == ACCURACY ? 1 : 3;
}

static void append_value(GString *page, sk_estimate estimate, int column)
{
    int decimals = column == ACCURACY ? 1 : 2;
    if (isnan(estimate.value))
        g_string_append(page, "<td>-</td>");
    else
        g_string_append_printf(page, "<td>%.*f</td>", decimals_of(column), estimate.value);
    if (isnan(estimate.interval.low))
        g_string_append(page, "<td></td>");
    else
        g_string_append_printf(page, "<td class=\"interval\">%.*f to %.*f</td>", decimals, estimate.interval.low,
                               decimals, estimate.interval.high);
}

static void append_standings(GString *page, const sk_section *section)
{
    bool sized = false, shown[VALUES];
    for (guint row = 0; row < section->comparison->count; row++)
        sized |= !isnan(section->comparison->standings[row].observer->parameters);
    g_string_append(page, "<div class=\"scroll\"><table class=\"numbers\">\n<thead><tr><th></th>");
    g_string_append(page, sized ? "<th>Recurrent</th><th>Parameters</th><th>Seeds</th>" : "<th>Seeds</th>");
    for (int column = 0; column < VALUES; column++)
        if ((shown[column] = has_column(section, column)))
            sk_markup(page, "<th>%s</th><th></th>", value_names[column]);
    g_string_append(page, "</tr></thead>\n<tbody>\n");
    for (guint row = 0; row < row_count(section); row++) {
        const sk_observer *observer =
            row < section->comparison->count ? section->comparison->standings[row].observer : NULL;
        double recurrent = observer ? observer->recurrent : NAN, parameters = observer ? observer->parameters : NAN;
        g_autofree char *size = isnan(parameters) ? g_strdup("") : g_strdup_printf("%.1f M", parameters / 1e6);
        sk_markup(page, "<tr class=\"%s\"><th>%s</th>", observer ? "condition" : "summary", row_name(section, row));
        if (sized)
            sk_markup(page, "<td>%s</td><td>%s</td>", isnan(recurrent) ? "" : recurrent ? "yes" : "no", size);
        sk_markup(page, "<td>%.0u</td>", observer ? observer->seeds->len : 0);
        for (int column = 0; column < VALUES; column++)
            if (shown[column])
                append_value(page, value_at(section, row, column), column);
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</tbody></table></div>\n<p class=\"lead\">Accuracy is the mean over conditions. Any small "
                          "print gives 95% intervals.");
    static const char *const explanations[VALUES] = {
        "", " Consistency is the correlation with people's accuracies over conditions.",
        " Confusion r is the correlation with their counts of each kind of error.",
        " Error consistency is κ for being right on the same stimuli."};
    for (int column = 0; column < VALUES; column++)
        g_string_append(page, shown[column] ? explanations[column] : "");
    if (section->people)
        g_string_append(page, " The last row has people's accuracy, if they had the same conditions, and how far they "
                              "agree among themselves.");
    g_string_append(page, "</p>\n");
}

static char *p_text(double p)
{
    return isnan(p)     ? g_strdup("")
           : p < 1e-300 ? g_strdup("p < 1e-300")
                        : g_strdup_printf(p < 0.001 ? "p = %.1e" : "p = %.3f", p);
}

char *sk_finding_text(const sk_section *section, const char *name)
{
    const sk_finding *finding = sk_find_finding(section, name);
    g_autofree char *p = finding ? p_text(finding->test.p) : NULL;
    return finding ? g_strdup_printf("r = %.2f, %s", finding->test.estimate, p) : g_strdup("");
}

static void append_finding(GString *page, const sk_finding *finding)
{
    static const char *const symbols[] = {[SK_PLAIN_VALUE] = "",
                                          [SK_DIFFERENCE] = "",
                                          [SK_CORRELATION] = "r = ",
                                          [SK_VARIANCE] = "η² = ",
                                          [SK_COEFFICIENT] = "β = "};
    sk_test test = finding->test;
    g_autofree char *p = p_text(test.p);
    sk_markup(page, "<tr><th>%s</th>", finding->text);
    bool whole = finding->kind == SK_PLAIN_VALUE && test.estimate == round(test.estimate);
    int decimals = whole || fabs(test.estimate) >= 100 ? 0
                   : finding->kind == SK_CORRELATION || !test.estimate
                       ? 3
                       : (int)fmin(2 - floor(log10(fabs(test.estimate))), 6);
    g_string_append_printf(page, "<td>%s%.*f</td><td>", symbols[finding->kind], decimals, test.estimate);
    if (isfinite(test.statistic) && finding->kind == SK_VARIANCE)
        sk_markup(page, "F(%.0f, %.0f) = %.2f", test.df, test.error_df, test.statistic);
    else if (isfinite(test.statistic))
        sk_markup(page, "t(%.0f) = %.2f", test.df, test.statistic);
    sk_markup(page, "</td><td>%s</td></tr>\n", p);
}

static void append_tests(GString *page, const sk_section *section, bool headlines)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    for (guint i = 0; i < section->comparison->findings->len; i++) {
        const sk_finding *finding = &g_array_index(section->comparison->findings, sk_finding, i);
        if (finding->headline == headlines)
            append_finding(rows, finding);
    }
    if (rows->len)
        g_string_append_printf(
            page, "%s<div class=\"scroll\"><table class=\"numbers\">\n<tbody>\n%s</tbody></table></div>\n%s",
            headlines ? "" : "<details><summary>Further statistics</summary>\n", rows->str,
            headlines ? "" : "</details>\n");
}

void sk_findings_html(GString *page, const sk_section *section)
{
    append_standings(page, section);
    append_tests(page, section, true);
    append_tests(page, section, false);
}

void sk_findings_text(GString *text, const sk_section *section)
{
    g_autofree char *title = sk_printable(section->title);
    int name_columns = 0;
    for (guint row = 0; row < row_count(section); row++)
        name_columns = MAX(name_columns, sk_text_columns(row_name(section, row)));
    g_string_append_printf(text, "%s%s, %s\n", text->len ? "\n" : "",
                           section->people ? "Against people" : "Mean over conditions", title);
    bool shown[VALUES];
    for (int column = 0; column < VALUES; column++)
        shown[column] = has_column(section, column);
    for (guint line = 0; line <= row_count(section); line++) {
        sk_append_padded(text, line ? row_name(section, line - 1) : "", name_columns, false);
        for (int column = 0; column < VALUES; column++) {
            double value = line ? value_at(section, line - 1, column).value : NAN;
            g_autofree char *cell = isnan(value) ? g_strdup(line ? "-" : value_names[column])
                                                 : g_strdup_printf("%.*f", decimals_of(column), value);
            if (shown[column])
                sk_append_padded(text, cell, 2 + sk_text_columns(value_names[column]), true);
        }
        g_string_append_c(text, '\n');
    }
}

void sk_audit_html(GString *page, const sk_section *section)
{
    static const char *const headings[SK_PROPERTIES] = {"Mean grey level", "Contrast (SD)", "Object area (% of image)",
                                                        "Hidden (%)", "Clipped (%)"};
    g_string_append(page,
                    "<div class=\"scroll\"><table class=\"numbers\">\n<thead><tr><th>Condition</th><th>Stimuli</th>");
    for (sk_audited_property property = 0; property < SK_PROPERTIES; property++)
        sk_markup(page, "<th>%s</th><th></th>", headings[property]);
    g_string_append(page, "</tr></thead>\n<tbody>\n");
    for (size_t condition = 0; condition < section->set->condition_count; condition++) {
        const sk_cue *cues = section->audit->cues[condition];
        sk_markup(page, "<tr><th>%s</th><td>%zu</td>", section->set->conditions[condition], cues->values.count);
        for (sk_audited_property property = 0; property < SK_PROPERTIES; property++) {
            sk_summary values = cues[property].values;
            double scale = property >= SK_OBJECT_AREA ? 100 : 1;
            if (values.least == values.most)
                sk_markup(page, "<td>%.1f</td><td></td>", scale * values.mean);
            else if (values.count)
                sk_markup(page, "<td>%s%.1f</td><td class=\"interval\">%.1f to %.1f</td>",
                          cues[property].predicts ? "▲ " : "", scale * values.mean, scale * values.least,
                          scale * values.most);
            else
                g_string_append(page, "<td>-</td><td></td>");
        }
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</tbody></table></div>\n");
}
