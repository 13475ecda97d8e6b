#include "report/methods.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/comparison.h"
#include "analysis/findings.h"
#include "report/markup.h"
#include "report/section_methods.h"
#include "stats/ridge.h"
#include "stimkiln/version.h"

typedef struct {
    bool runs, readouts[SK_READOUT_KINDS], crops, steps, masks, tables, seeds;
    bool people, participants, fits, agreements, anova, sizes, audit;
} methods_used;

static methods_used find_methods(const sk_results *results)
{
    methods_used used = {0};
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        used.seeds |= observer->seeds->len > 1;
    }
    for (guint i = 0; i < results->sections->len; i++) {
        const sk_section *section = results->sections->pdata[i];
        used.people |= section->people != NULL;
        used.participants |= section->participants->len > 1;
        used.fits |= section->people && section->observers->len;
        used.agreements |= section->comparison->agreements->len > 0;
        used.anova |= section->comparison->contrasts->len > 0;
        used.sizes |= sk_find_finding(section, "size_vs_accuracy") != NULL;
        used.audit |= section->audit != NULL;
    }
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_run *run = ((sk_input *)results->inputs->pdata[i])->run;
        used.tables |= !run;
        if (!run)
            continue;
        used.runs = used.readouts[run->readout] = true;
        used.crops |= run->crop > 0;
        used.steps |= run->time.every_step;
        used.masks |= run->time.mask_step > 0;
    }
    return used;
}

/* In the runs' own words, since another version may have made them. */
static char *name_classifiers(const sk_results *results)
{
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_run *run = ((sk_input *)results->inputs->pdata[i])->run;
        if (run && run->classifier && !strstr(names->str, run->classifier))
            g_string_append_printf(names, "%s%s", names->len ? "; or in some runs a " : "", run->classifier);
    }
    return g_string_free(names, FALSE);
}

static void describe_readouts(GString *page, const sk_results *results, methods_used used)
{
    if (used.runs)
        sk_markup(page,
                  "<p><b>Responses.</b> Each network saw the whole stimulus, resized to its input size (bilinear, "
                  "anti-aliased, %s). Its response is the class with the highest score.%s</p>\n",
                  used.crops ? "cropped only where the provenance says so" : "no crop",
                  used.masks ? " In a masked run, one of the set's masks replaced the stimulus from the step given. A "
                               "readout was never trained on masked trials."
                             : "");
    if (used.readouts[SK_READOUT_HEAD])
        g_string_append(page, "<p><b>The head readout</b> takes the network's own logits as scores. Their classes were "
                              "named by the checkpoint or by the user.</p>\n");
    if (used.readouts[SK_READOUT_MAP])
        g_string_append(page,
                        "<p><b>The map readout</b> scores a category by the mean probability of the network's own "
                        "classes that a table assigns to it. Classes that it does not list play no part.</p>\n");
    g_autofree char *classifiers = name_classifiers(results);
    if (used.readouts[SK_READOUT_CV] || used.readouts[SK_READOUT_FIT])
        sk_markup(page,
                  "<p><b>Fitted readouts</b> are linear in the features before a network's head, at its last step%s. "
                  "Each is a %s. Its scaling came from the training images alone, and so did its penalty, which was "
                  "chosen among %d values from %g to %.0f by leave-one-out error.</p>\n",
                  used.steps ? " or, in a run with every step, fitted anew at each" : "", classifiers,
                  SK_RIDGE_PENALTIES, sk_ridge_penalty(0), sk_ridge_penalty(SK_RIDGE_PENALTIES - 1));
    if (used.readouts[SK_READOUT_CV])
        g_string_append(page, "<p><b>The cv readout</b> was trained on the set's control condition only. Objects "
                              "were split into folds, stratified by category, with all objects from one photograph in "
                              "one fold. Each stimulus was scored by a readout trained on the other folds. "
                              "A low score in a manipulated condition therefore shows that this readout does not "
                              "transfer to it, not that the features hold nothing of the category.</p>\n");
    if (used.readouts[SK_READOUT_FIT])
        g_string_append(page,
                        "<p><b>The fit readout</b> was trained on every stimulus of another set, except those of a "
                        "validation split. No object of that set has the source or the pixels of an object of the test "
                        "set, going by their hashes.</p>\n");
    if (used.tables)
        g_string_append(page, "<p><b>Tables of trials</b> were scored by their <i>correct</i> column or, where that is "
                              "empty, by whether the response equals the category.</p>\n");
    g_string_append(page, "<p><b>Chance</b> is one over the number of categories shown, or one half on trials with a "
                          "distractor. If categories differ in size, always naming the largest does better.</p>\n");
}

static void describe_intervals(GString *page, methods_used used)
{
    g_string_append(page, "<p><b>Accuracy</b> is correct trials over all trials. Intervals are Wilson's 95% score "
                          "intervals, which take a condition's trials as an independent sample. They leave out the "
                          "variation from training on other images. Observers and conditions that share objects are "
                          "not independent, so the overlap of two intervals is no test of a difference.</p>\n");
    if (used.seeds)
        g_string_append(page, "<p><b>Several seeds</b> of one observer see the same stimuli, so they do not count as "
                              "more stimuli. Each side of the interval is then √(w² + s²), kept within 0 to 100%, "
                              "where w is Wilson's margin for one seed's number of trials and s is Student's 95% "
                              "margin for the mean over seeds. This errs on the wide side, most of all with few "
                              "seeds.</p>\n");
}

static void describe_analyses(GString *page, methods_used used)
{
    if (used.people)
        g_string_append(
            page,
            "<p><b>People's accuracy</b> in a condition pools their trials, and their RT is the mean over correct "
            "trials. The t-tests of masking are paired by condition. All tests are two-sided and, but for "
            "Tukey's and the audit's, not corrected for their number.</p>\n");
    if (used.fits)
        sk_markup(
            page,
            "<p><b>Consistency</b> is Pearson's r between one seed's accuracies and people's, over the conditions that "
            "both had. <b>Confusion correlation</b> is r between their counts of errors, for each pair of shown and "
            "answered category, with those conditions pooled. Both are averaged over seeds, with no Fisher transform "
            "and no division by the ceiling. Their intervals come from %d bootstrap draws of participants, of objects "
            "within each category, and of seeds, as far as the tables name those: they are ±1.96 SD of the draws, in "
            "Fisher's z.</p>\n",
            SK_RESAMPLES);
    if (used.participants)
        sk_markup(page,
                  "<p><b>Ceilings</b> are the mean r between two halves of the participants, over %d random splits. "
                  "They are not "
                  "corrected for the halving, so a network can pass them; ceilings.csv also has Spearman and Brown's "
                  "correction.</p>\n",
                  SK_RESAMPLES);
    if (used.agreements)
        g_string_append(
            page,
            "<p><b>Error consistency</b> is Cohen's κ for whether two observers are right, over the stimuli of one "
            "condition that both saw (Geirhos, Meding and Wichmann 2020). It is undefined if both are always right, or "
            "both always wrong. Its interval with people joins a bootstrap over participants with the variance that "
            "objects and seeds add to first order.</p>\n");
    if (used.anova)
        g_string_append(page, "<p><b>Networks</b> with several seeds were compared by a one-way ANOVA and Tukey's test "
                              "on each seed's mean "
                              "over conditions. Intervals of those means are Student's, over seeds, and leave out the "
                              "choice of stimuli.</p>\n");
    if (used.sizes)
        g_string_append(page, "<p><b>Size</b> is the number of trainable parameters. Its effects are Pearson's r over "
                              "networks. Recurrence and "
                              "size were separated by least squares on the networks' mean accuracies.</p>\n");
    if (used.audit)
        g_string_append(
            page, "<p><b>The audit</b> says that a value predicts the category if a one-way ANOVA over objects is "
                  "significant at 0.05 after Bonferroni's correction, and the nearest category mean is right more "
                  "often than chance.</p>\n");
}

static void describe_run(GString *page, const sk_observer *observer, const sk_run *run)
{
    sk_markup(page, "<td>%s, %" PRIu64 " px", run->model, run->input_size);
    if (run->crop)
        sk_markup(page, ", %s", observer->facets[SK_BY_CROP].shown);
    if (run->time.steps > 1 || run->time.every_step)
        sk_markup(page, ", %s", observer->facets[SK_BY_TIME].shown);
    if (run->time.mask_step)
        sk_markup(page, ", mask from step %" PRIu64, run->time.mask_step);
    sk_markup(page, "<br><code>%s</code>", run->normalisation);
    g_autofree char *weights =
        run->weights_address ? g_strdup(run->weights_address) : g_path_get_basename(run->weights);
    sk_markup(page, "</td><td>%s%s<br><code>%s</code></td><td>%s<br><code>%s</code></td><td>%s", weights,
              run->untrained ? " " SK_UNTRAINED : "", run->weights_hash, run->set_name, run->set_hash,
              observer->facets[SK_BY_READOUT].shown);
    if (run->folds)
        sk_markup(page, ", %" PRIu64 " folds", run->folds);
    sk_markup(page, "</td><td>stimkiln %s, %s (%s), %s</td>", run->version, run->device, run->instruction_set,
              run->precision);
}

static void list_runs(GString *rows, const sk_observer *observer)
{
    for (guint i = 0; observer->run && i < observer->inputs->len; i++) {
        const sk_input *input = observer->inputs->pdata[i];
        sk_markup(rows, "<tr><td><b>%s</b><br>%s</td>", observer->title, input->path);
        describe_run(rows, observer, input->run);
        g_string_append(rows, "</tr>\n");
    }
}

/* A long one is folded away. */
static void append_table(GString *page, const char *what, guint count, const char *headings, const GString *rows)
{
    enum { MOST_IN_THE_OPEN = 12 };
    if (count)
        g_string_append_printf(
            page,
            "<details%s><summary>%s (%u)</summary><div class=\"scroll\"><table class=\"provenance\">\n"
            "<thead><tr>%s</tr></thead>\n<tbody>\n%s</tbody></table></div></details>\n",
            count > MOST_IN_THE_OPEN ? "" : " open", what, count, headings, rows->str);
}

void sk_page_provenance(GString *page, const sk_results *results)
{
    g_autoptr(GString) runs = g_string_new(NULL), tables = g_string_new(NULL);
    guint table_count = 0;
    for (guint i = 0; i < results->observers->len; i++)
        list_runs(runs, results->observers->pdata[i]);
    for (guint i = 0; i < results->inputs->len; i++) {
        const sk_input *input = results->inputs->pdata[i];
        table_count += !input->run;
        if (!input->run)
            sk_markup(tables, "<tr><td>%s</td><td>%s%s</td><td>%zu</td><td>%s</td><td><code>%s</code></td></tr>\n",
                      input->path, input->human ? "people: " : "", input->form, input->rows, input->unread_columns,
                      input->hash.text);
    }
    g_string_append(page, "<h2>Provenance</h2>\n");
    append_table(
        page, "Runs", results->inputs->len - table_count,
        "<th>Observer and source</th><th>Network</th><th>Weights</th><th>Set</th><th>Readout</th><th>Run with</th>",
        runs);
    append_table(page, "Tables", table_count,
                 "<th>File</th><th>Read as</th><th>Rows</th><th>Columns not read</th><th>Hash</th>", tables);
    if (results->options->models)
        sk_markup(page, "<p>Sizes and recurrence are from %s, where it gives them.</p>\n", results->options->models);
    for (size_t i = 0; i < results->options->column_count; i++)
        sk_markup(page, "<p>Columns were read as: %s.</p>\n", results->options->columns[i]);
    g_string_append(page, "<p>Hashes are XXH3 with 128 bits. This page was made by stimkiln " SK_VERSION ".</p>\n");
}

void sk_page_methods(GString *page, const sk_results *results)
{
    methods_used used = find_methods(results);
    g_string_append(page, "<h2>Methods</h2>\n");
    for (guint i = 0; i < results->sections->len; i++)
        sk_describe_section(page, results, results->sections->pdata[i]);
    describe_readouts(page, results, used);
    describe_intervals(page, used);
    describe_analyses(page, used);
}
