#include "report/page.h"

#include <string.h>

#include "report/figures.h"
#include "report/markup.h"
#include "report/tables.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>stimkiln report</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    "body{font:15px/1.45 Helvetica,Arial,sans-serif;color:#222;background:#fff;max-width:1160px;margin:2em auto;"
    "padding:0 1em}\n"
    "h2{margin-top:1.8em;border-bottom:1px solid #ccc}h3{margin:1.6em 0 .3em}\n"
    "p,li{overflow-wrap:anywhere}p{max-width:56em}a{color:#0072B2}\n"
    "figure{margin:.8em 0;max-width:100%;break-inside:avoid}svg{max-width:100%;height:auto;display:block}\n"
    "figcaption{font-size:12px;padding-left:10px}\n"
    ".figures{display:flex;flex-wrap:wrap;column-gap:24px;align-items:flex-end}.scroll{overflow-x:auto}\n"
    ".notes{background:#fff6e0;border-left:4px solid #E69F00;padding:.6em 1em .6em 2em}\n"
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
    "th,td{padding:3px 8px;border-bottom:1px solid #ddd;text-align:left}thead th{vertical-align:bottom}\n"
    ".accuracy td,.accuracy th+th{text-align:center}.condition th{font-weight:normal}.summary{font-weight:bold}\n"
    ".accuracy td{white-space:nowrap;color:#000}small{font-size:10.5px;margin-left:3px}\n"
    ".crowded small{display:block;margin:0;line-height:1}\n"
    ".crowded th span{writing-mode:vertical-rl;transform:rotate(180deg);max-height:14em;text-align:left}\n"
    ".provenance td{vertical-align:top;overflow-wrap:break-word}code{font-size:11px;color:#555}\n"
    "</style>\n</head>\n<body>\n<h1>stimkiln report</h1>\n";

typedef struct {
    sk_results *results;
    const sk_outdir *outdir;
    GString *body;
} page_writer;

/* Takes `svg`. */
static bool add_figure(page_writer *page, GString *svg, const char *name, sk_error *error)
{
    g_autoptr(GString) figure = svg;
    g_string_append(g_string_append(page->body, "<figure>\n"), figure->str);
    sk_markup(page->body, "<figcaption><a href=\"%s\">%s</a></figcaption>\n</figure>\n", name, name);
    return sk_outdir_write(page->outdir, name, figure, error);
}

static char *numbered_file(const char *stem, guint earlier)
{
    return earlier ? g_strdup_printf("%s_%u.svg", stem, earlier + 1) : g_strconcat(stem, ".svg", NULL);
}

static bool add_accuracy(page_writer *page, const sk_section *section, guint number, sk_error *error)
{
    g_autofree char *name = numbered_file("accuracy", number);
    g_string_append(page->body, "<h3>Accuracy</h3>\n<p>Points are the share of correct trials, lines their 95% "
                                "intervals. The dashed line is chance. A network is scored at its last step.</p>\n");
    if (!add_figure(page, sk_accuracy_figure(section), name, error))
        return false;
    g_string_append(page->body, "<p>The same in percent, with the intervals in small print. "
                                "<a href=\"accuracy.csv\">accuracy.csv</a> has every digit and count.</p>\n");
    sk_accuracy_html(page->body, section);
    return true;
}

/* STEM_N.svg for the Nth observer, then STEM_N_2.svg and so on. */
static char *observer_file(const page_writer *page, const char *stem, const sk_observer *observer, guint earlier)
{
    guint number = 0;
    g_ptr_array_find(page->results->observers, observer, &number);
    g_autofree char *numbered = g_strdup_printf("%s_%u", stem, number + 1);
    return numbered_file(numbered, earlier);
}

static bool add_time_courses(page_writer *page, const sk_section *section, sk_error *error)
{
    const char *heading =
        "<h3>Accuracy over steps</h3>\n<p>Steps count from 0. Bands are 95% intervals, and the dashed "
        "line is chance. At a hollow point the output cannot depend on the image.</p>\n";
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_observer *observer = section->observers->pdata[i];
        if (!sk_has_time_course(observer))
            continue;
        g_autofree char *name = observer_file(page, "steps", observer, 0);
        g_string_append(page->body, heading);
        heading = "";
        if (!add_figure(page, sk_steps_figure(observer), name, error))
            return false;
    }
    sk_reaction_html(page->body, section);
    return true;
}

static bool add_confusion(page_writer *page, const sk_observer *observer, sk_error *error)
{
    if (observer->contradicts_itself) {
        sk_markup(page->body, "<p>%s is left out: its responses contradict its scores.</p>\n", observer->label->str);
        return true;
    }
    const GPtrArray *phases = observer->section->phases->texts;
    for (guint phase = 0, drawn = 0; phase < phases->len; phase++) {
        if (!sk_has_phase(observer, phase))
            continue;
        GString *svg = sk_confusion_figure(observer, phase);
        g_autofree char *name = observer_file(page, "confusion", observer, drawn++);
        if (!svg)
            sk_markup(page->body, "<p>%s%s has over %d categories and responses, too many to draw.</p>\n",
                      observer->label->str, (char *)phases->pdata[phase], SK_MAX_DRAWN_LABELS);
        else if (!add_figure(page, svg, name, error))
            return false;
    }
    return true;
}

static bool add_confusions(page_writer *page, const sk_section *section, sk_error *error)
{
    g_string_append(page->body,
                    "<h3>Confusions</h3>\n<p>The responses to each category, as a percentage of its "
                    "trials, over all conditions and seeds. Maskings and steps are not pooled, and a network is shown "
                    "at its last step. <a href=\"confusion.csv\">confusion.csv</a> "
                    "has the counts for each condition.</p>\n<div class=\"figures\">\n");
    for (guint i = 0; i < section->observers->len; i++)
        if (!add_confusion(page, section->observers->pdata[i], error))
            return false;
    g_string_append(page->body, "</div>\n");
    return true;
}

/* Any of the section's runs may still lead to the set. */
static GString *draw_stimuli(const sk_results *results, const sk_section *section, sk_error *reason)
{
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_run *run = ((sk_input *)results->inputs->pdata[i])->run;
        sk_set *set = run && g_str_equal(run->set_hash, section->run->set_hash) ? sk_run_open_set(run, reason) : NULL;
        if (set) {
            GString *svg = sk_stimuli_figure(set, reason);
            sk_set_close(set);
            return svg;
        }
    }
    return NULL;
}

static bool add_stimuli(page_writer *page, const sk_section *section, guint number, sk_error *error)
{
    sk_error reason = {0};
    GString *svg = draw_stimuli(page->results, section, &reason);
    if (!svg) {
        sk_results_note(page->results, "No example stimuli are shown for %s: %s. The scores do not need the set.",
                        section->title, reason.message);
        return true;
    }
    g_autofree char *name = numbered_file("stimuli", number);
    g_string_append(page->body,
                    "<h3>Stimuli</h3>\n<p>Examples, scaled down. The values are measured, and are means over all of "
                    "a condition's stimuli: the hidden share of the object with its range, the mean and SD of the "
                    "grey levels (0 to 255), and the share of clipped pixels. A share that is always zero or unknown "
                    "is left out.</p>\n");
    return add_figure(page, svg, name, error);
}

static bool add_section(page_writer *page, guint number, sk_error *error)
{
    const sk_section *section = page->results->sections->pdata[number];
    sk_markup(page->body, "<h2>Results: %s</h2>\n", section->title);
    return add_accuracy(page, section, number, error) && add_time_courses(page, section, error) &&
           add_confusions(page, section, error) && (!section->run || add_stimuli(page, section, number, error));
}

static void append_notes(GString *html, const sk_results *results)
{
    bool untrained = false;
    for (guint i = 0; i < results->observers->len; i++)
        untrained |= strstr(((sk_observer *)results->observers->pdata[i])->name, SK_UNTRAINED) != NULL;
    if (!untrained && !results->notes->len)
        return;
    g_string_append(html, "<ul class=\"notes\">\n");
    if (untrained)
        g_string_append(html, "<li>Observers marked " SK_UNTRAINED " have random weights. Their scores are a "
                              "baseline, and say nothing of how the trained network behaves.</li>\n");
    for (guint i = 0; i < results->notes->len; i++)
        sk_markup(html, "<li>%s</li>\n", (char *)results->notes->pdata[i]);
    g_string_append(html, "</ul>\n");
}

bool sk_page_write(sk_results *results, const sk_outdir *outdir, sk_error *error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    page_writer page = {results, outdir, body};
    for (guint i = 0; i < results->sections->len; i++)
        if (!add_section(&page, i, error))
            return false;
    g_autoptr(GString) html = g_string_new(head);
    append_notes(html, results);
    g_string_append(html, body->str);
    sk_page_methods(html, results);
    g_string_append(html, "</body>\n</html>\n");
    return sk_outdir_write(outdir, "index.html", html, error);
}
