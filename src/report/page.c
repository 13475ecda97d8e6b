#include "report/page.h"

#include <string.h>

#include "analysis/audit.h"
#include "report/figures.h"
#include "report/markup.h"
#include "report/methods.h"
#include "report/tables.h"

enum { MOST_OBSERVER_FIGURES = 40, MOST_IN_THE_OPEN = 4, MOST_TABLE_CELLS = 10000 };

typedef struct {
    sk_page *page;
    const sk_section *section;
    guint number;         /* of the section */
    guint first_observer; /* how many the earlier sections have */
    const char *heading;  /* that waits for its first figure */
    bool alone;           /* there is no other section */
} writer;

static char *numbered(const char *stem, guint earlier)
{
    return earlier ? g_strdup_printf("%s_%u", stem, earlier + 1) : g_strdup(stem);
}

/* Gives whether there was a figure. */
static bool show(writer *to, sk_figure *figure, const char *stem, const char *caption)
{
    if (!figure)
        return false;
    g_autofree char *name = numbered(stem, to->number);
    if (to->heading)
        sk_markup(to->page->body, "<h3>%s</h3>\n", to->heading);
    to->heading = NULL;
    sk_page_figure(to->page, figure, name, caption);
    return true;
}

static bool show_under(writer *to, const char *heading, sk_figure *figure, const char *stem, const char *caption)
{
    to->heading = heading;
    return show(to, figure, stem, caption);
}

static void open_details(const writer *to, const char *summary, bool open)
{
    sk_markup(to->page->body, "<details%s><summary>%s</summary>\n", open ? " open" : "", summary);
}

static void close_details(const writer *to)
{
    g_string_append(to->page->body, "</details>\n");
}

/* STEM_N for the Nth observer, then STEM_N_2 and so on. */
static char *observer_stem(const writer *to, const char *stem, guint observer, guint earlier)
{
    g_autofree char *first = g_strdup_printf("%s_%u", stem, to->first_observer + observer + 1);
    return numbered(first, earlier);
}

static void add_people(writer *to)
{
    const sk_people *people = to->section->people;
    g_autofree char *caption =
        g_strdup_printf("Conditions run from the easiest to the hardest. A star marks the hard ones, in which "
                        "%saccuracy is below %g%%. "
                        "A condition's lines are 95%% intervals, over participants where those are known.%s%s",
                        people->has_scores[SK_MASKED] ? "masked " : "", 100 * people->hard_below,
                        people->has_scores[SK_MASKED] ? " The masking effect is unmasked less masked accuracy." : "",
                        people->views > SK_POOLED_VIEWS ? " Target durations are pooled here." : "");
    to->heading = "People";
    show(to, sk_durations_figure(to->section), "people_by_duration",
         "Each masking and target duration on its own, with 95% intervals.");
    show(to, sk_people_figure(to->section), "people_by_condition", caption);
}

static void add_accuracy(writer *to)
{
    const sk_section *section = to->section;
    to->heading = "Accuracy by condition";
    if (section->people)
        show(to, sk_conditions_figure(section), "networks_by_condition",
             "Each point is a condition, numbered as for the people unless there are very many. Rank convergence, "
             "where there are at least three "
             "networks, is how far a condition orders them as their overall accuracy does.");
    if (!show(to, sk_accuracy_figure(section), "accuracy",
              "Points are the share of correct trials, and lines their 95% intervals. A network is scored at its last "
              "step."))
        return;
    if (section->observers->len * (size_t)section->rows->len > MOST_TABLE_CELLS)
        return;
    open_details(to, "The same as a table, in percent", !section->people);
    sk_accuracy_html(to->page->body, section);
    close_details(to);
}

static void say_who_is_drawn(const writer *to, const char *table)
{
    if (to->section->observers->len > MOST_OBSERVER_FIGURES)
        sk_markup(to->page->body, "<p>Only the first %d observers are drawn; %s has all.</p>\n", MOST_OBSERVER_FIGURES,
                  table);
}

static void add_time(writer *to)
{
    const GPtrArray *observers = to->section->observers;
    if (show_under(to, "Accuracy over steps", sk_mean_steps_figure(to->section), "mean_steps",
                   "The mean over conditions. Steps count from 0, and the dashed line is chance. At a hollow point the "
                   "output cannot depend on the image.")) {
        open_details(to, "Each condition, with 95% intervals", observers->len == 1);
        say_who_is_drawn(to, "accuracy.csv");
        for (guint i = 0; i < MIN(observers->len, MOST_OBSERVER_FIGURES); i++) {
            sk_figure *figure = sk_steps_figure(observers->pdata[i]);
            g_autofree char *stem = observer_stem(to, "steps", i, 0);
            if (figure)
                sk_page_figure(to->page, figure, stem, NULL);
        }
        close_details(to);
    }
    show_under(to, "Networks under masking", sk_masking_figure(to->section), "masking",
               "Unmasked less masked accuracy, at the last step.");
    sk_reaction_html(to->page->body, to->section);
}

/* Takes `heading`. */
static void add_matrix(const writer *to, const GArray *confusions, char *heading, const char *stem)
{
    sk_figure *figure = confusions->len ? sk_confusion_figure(to->section, confusions, heading) : NULL;
    if (figure)
        sk_page_figure(to->page, figure, stem, NULL);
    g_free(heading);
}

static void add_matrices(const writer *to)
{
    const sk_section *section = to->section;
    const GPtrArray *phases = section->phases->texts;
    if (!section->categories)
        return;
    if (to->heading)
        sk_markup(to->page->body, "<h3>%s</h3>\n", to->heading);
    open_details(to, "The confusion matrices", section->observers->len <= MOST_IN_THE_OPEN);
    g_string_append(to->page->body,
                    "<p>The responses to each category, as a percentage of its trials, over all conditions "
                    "and seeds. A network is shown at its last step. Where there are too many categories for a matrix, "
                    "the most frequent errors are shown.</p>\n");
    say_who_is_drawn(to, "confusion.csv");
    g_string_append(to->page->body, "<div class=\"figures\">\n");
    for (sk_view view = 0; section->people && view < SK_POOLED_VIEWS; view++) {
        g_autofree char *name = g_strconcat("confusion_people_", sk_view_name(view), NULL),
                        *stem = numbered(name, to->number);
        add_matrix(to, section->people->confusions[view], g_strdup_printf("People, %s trials", sk_view_name(view)),
                   stem);
    }
    for (guint i = 0; i < MIN(section->observers->len, MOST_OBSERVER_FIGURES); i++) {
        const sk_observer *observer = section->observers->pdata[i];
        for (guint phase = 0, drawn = 0; phase < phases->len; phase++) {
            g_autoptr(GArray) confusions = sk_phase_confusions(observer, phase);
            g_autofree char *stem = observer_stem(to, "confusion", i, drawn);
            drawn += confusions->len > 0;
            add_matrix(to, confusions, g_strconcat(observer->title, phases->pdata[phase], NULL), stem);
        }
    }
    g_string_append(to->page->body, "</div>\n");
    close_details(to);
}

static bool add_set(writer *to, sk_error *error)
{
    g_string_append(to->page->body,
                    "<h3>The set</h3>\n<p>What the stimuli measure: each condition's mean, with its range in small "
                    "print. Grey levels run from 0 to 255. ▲ marks a value that predicts the category alone.</p>\n");
    to->heading = NULL;
    sk_audit_html(to->page->body, to->section);
    show(to, sk_audit_figure(to->section), "cues",
         "Each object is given the category whose mean is nearest, itself left out. Points well above chance show a "
         "cue that an observer could use without seeing any shape.");
    g_autofree char *caption =
        to->section->set->condition_count > SK_MOST_EXAMPLES
            ? g_strdup_printf("Examples of the first %d conditions, scaled down.", SK_MOST_EXAMPLES)
            : g_strdup("Examples, scaled down.");
    return show(to, sk_stimuli_figure(to->section, error), "stimuli", caption);
}

static void add_title(sk_page *page, const char *title, const sk_section *section, bool alone)
{
    bool named = !alone || section->run || section->experiment;
    sk_markup(page->body, "<h2>%s%s%s</h2>\n", title, named ? ": " : "", named ? section->title : "");
}

static void add_contrasts(const writer *to)
{
    enum { MOST_NAMED = 40 };
    const sk_comparison *comparison = to->section->comparison;
    guint alike = 0;
    for (guint i = 0; i < comparison->contrasts->len; i++) {
        const sk_pair_test *pair = &g_array_index(comparison->contrasts, sk_pair_test, i);
        if (pair->test.p >= SK_ALPHA && alike++ < MOST_NAMED)
            sk_markup(to->page->body,
                      alike > 1 ? "; %s and %s" : "<p>Tukey's test finds no difference between %s and %s",
                      comparison->standings[pair->a].observer->title, comparison->standings[pair->b].observer->title);
    }
    if (alike)
        sk_markup(to->page->body, "%s.</p>\n", alike > MOST_NAMED ? "; and others, which tukey.csv has" : "");
}

#define BY_DURATION "The same for each masking and target duration of the people, which the figure above pools."
#define SIZE_NOTE " Where sizes are shown, their axis is logarithmic, but r is for the counts themselves."

static bool add_section(writer *to, sk_error *error)
{
    const sk_section *section = to->section;
    add_title(to->page, "Results", section, to->alone);
    if (section->people)
        add_people(to);
    if (section->observers->len > 1)
        show_under(to, "The networks' accuracy", sk_standings_figure(section, SK_SHOW_ACCURACY), "mean_accuracy",
                   "The mean over conditions, with 95% intervals over the seeds where there are several." SIZE_NOTE);
    add_contrasts(to);
    show_under(
        to, "Do networks find the same conditions hard?", sk_standings_figure(section, SK_SHOW_CONSISTENCY),
        "consistency",
        "The correlation with people's accuracies over conditions, as the mean over seeds. Lines are 95% bootstrap "
        "intervals. Dashed ceilings are the correlations between two halves of the participants." SIZE_NOTE);
    show(to, sk_timed_fits_figure(section, SK_CONSISTENCY), "consistency_by_duration", BY_DURATION);
    add_accuracy(to);
    show_under(to, "Sweeps", sk_sweeps_figure(section), "sweeps",
               "Accuracy at each swept value, with 95% intervals. The level dashed line is chance.");
    show_under(
        to, section->people && section->observers->len ? "Do they confuse the same categories?" : "Confusions",
        sk_standings_figure(section, SK_SHOW_CONFUSION_R), "confusion_correlation",
        "The correlation with people's counts of each kind of error, with intervals and ceiling as above." SIZE_NOTE);
    show(to, sk_timed_fits_figure(section, SK_CONFUSION_R), "confusion_correlation_by_duration", BY_DURATION);
    add_matrices(to);
    show_under(
        to, "Do they fail on the same stimuli?", sk_standings_figure(section, SK_SHOW_KAPPA), "kappa",
        "Cohen's κ with each participant, as the mean over participants and then conditions; 0 is what independent "
        "errors give. Lines are 95% intervals over participants, objects and seeds.");
    add_time(to);
    return !section->audit || add_set(to, error);
}

static void add_notes(sk_page *page, const sk_results *results)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    for (guint i = 0; i < results->observers->len && !notes->len; i++)
        if (strstr(((sk_observer *)results->observers->pdata[i])->name, SK_UNTRAINED))
            g_ptr_array_add(notes,
                            "Observers marked " SK_UNTRAINED " have random weights. Their scores are a baseline, "
                            "and say nothing of how the trained network behaves.");
    g_ptr_array_extend(notes, results->notes->texts, NULL, NULL);
    if (notes->len)
        g_string_append(page->body, "<h3>Before you use these numbers</h3>\n");
    sk_page_notes(page, notes);
}

sk_page *sk_report_page(const sk_results *results, sk_error *error)
{
    const GPtrArray *sections = results->sections;
    g_autoptr(sk_page) page = sk_page_new("stimkiln report");
    sk_attach_tables(page, results);
    guint tables = page->names->len;
    for (guint i = 0; i < sections->len; i++) {
        add_title(page, "Findings", sections->pdata[i], sections->len == 1);
        sk_findings_html(page->body, sections->pdata[i]);
    }
    add_notes(page, results);
    writer to = {page, .alone = sections->len == 1};
    for (; to.number < sections->len; to.number++) {
        to.section = sections->pdata[to.number];
        if (!add_section(&to, error))
            return NULL;
        to.first_observer += to.section->observers->len;
    }
    sk_page_provenance(page->body, results);
    g_string_append(page->body, "<p>The tables beside this page have every digit:");
    for (guint i = 0; i < tables; i++)
        sk_markup(page->body, "%s <a href=\"%s\">%s</a>", i ? "," : "", (char *)page->names->pdata[i],
                  (char *)page->names->pdata[i]);
    g_string_append(page->body, ".</p>\n");
    sk_page_methods(page->body, results);
    return g_steal_pointer(&page);
}
