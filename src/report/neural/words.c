/* The main results as a table and as text, and how they were found. */
#include <math.h>

#include "analysis/neural/i1.h"
#include "report/markup.h"
#include "report/neural/parts.h"
#include "stimkiln/version.h"

enum { VALUE, INTERVAL, COUNT, TEST, CELLS };

static char *rounded(double value)
{
    return isnan(value) ? g_strdup("undefined") : g_strdup_printf(fabs(value) < 100 ? "%.3g" : "%.0f", value);
}

static char *test_text(const sk_neural_finding *finding)
{
    const sk_test test = finding->test;
    if (!finding->test_name || isnan(test.p))
        return g_strdup("");
    g_autofree char *t = isnan(test.df) ? g_strdup("") : g_strdup_printf("t(%.0f) = %.2f, ", test.df, test.statistic);
    return g_strdup_printf("%sp %s %.2g (%s)", t, test.p < 1e-300 ? "<" : "=", fmax(test.p, 1e-300),
                           finding->test_name);
}

static GStrv cells_of(const sk_neural_finding *finding)
{
    const sk_median estimate = finding->estimate;
    g_autofree char *low = rounded(estimate.interval.low), *high = rounded(estimate.interval.high);
    GStrv cells = g_new0(char *, CELLS + 1);
    cells[VALUE] = rounded(estimate.value);
    cells[INTERVAL] = isnan(estimate.interval.low) ? g_strdup("") : g_strconcat(low, " to ", high, NULL);
    cells[COUNT] = g_strdup_printf("%zu", estimate.count);
    cells[TEST] = test_text(finding);
    return cells;
}

void sk_neural_results(sk_page *page, const sk_findings *findings)
{
    g_string_append(page->body, "<h2>Main results</h2>\n<div class=\"scroll\"><table>\n<thead><tr><th>Measure</th>"
                                "<th>Of</th><th>Value</th><th>95% interval</th><th>n</th><th>Test</th></tr></thead>\n");
    for (guint i = 0; i < findings->results->len; i++) {
        const sk_neural_finding *finding = &g_array_index(findings->results, sk_neural_finding, i);
        g_auto(GStrv) cells = cells_of(finding);
        sk_markup(page->body, "<tr><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
                  finding->measure, finding->subject, cells[VALUE], cells[INTERVAL], cells[COUNT], cells[TEST]);
    }
    g_string_append(page->body, "</table></div>\n<p>Tables:");
    for (guint i = 0; i < page->names->len; i++)
        sk_markup(page->body, "%s <a href=\"%s\">%s</a>", i ? "," : "", (char *)page->names->pdata[i],
                  (char *)page->names->pdata[i]);
    g_string_append(page->body, ".</p>\n");
}

void sk_neural_print_results(FILE *stream, const sk_findings *findings)
{
    for (guint i = 0; i < findings->results->len; i++) {
        const sk_neural_finding *finding = &g_array_index(findings->results, sk_neural_finding, i);
        g_auto(GStrv) cells = cells_of(finding);
        g_autofree char *subject = sk_printable(finding->subject);
        fprintf(stream, "%s, %s: %s (%s%sn = %s)\n", finding->measure, subject, cells[VALUE], cells[INTERVAL],
                *cells[INTERVAL] ? ", " : "", cells[COUNT]);
    }
    fflush(stream);
}

static void describe_i1(GString *html, const sk_findings *findings)
{
    const sk_images *images = findings->images;
    const sk_behaviour *behaviour = findings->behaviour;
    sk_markup(html,
              "<p>There are %zu images of %u categories. An image's hit rate is its two-choice accuracy, averaged over "
              "distractors. Its I1 is z(hit rate) less z(false alarms), within ±%g, where false alarms are 1 less the "
              "mean hit rate of the other categories' images.",
              images->count, images->categories->texts->len, SK_I1_LIMIT);
    g_autofree char *observers =
        behaviour && behaviour->observers ? g_strdup_printf(" (%zu)", behaviour->observers) : g_strdup("");
    if (behaviour && behaviour->trials)
        sk_markup(
            html,
            " The primates' I1 pools all observers%s in %s, which has %zu trials. Its reliability is the median "
            "Spearman-Brown value of %d random splits of each image's trials, and the interval holds 95%% of them.",
            observers, behaviour->path, behaviour->trials, SK_RELIABILITY_SPLITS);
    else if (behaviour)
        sk_markup(html, " The primates' I1 is as given in %s.", behaviour->path);
    g_string_append(html, "</p>\n");
    g_autofree char *cost =
        findings->options.cost
            ? g_strdup_printf("is %g", findings->options.cost)
            : g_strdup("is chosen by cross-validation within each training set, for the least log loss");
    if (findings->responses || findings->layer_count)
        sk_markup(html,
                  "<p>Decoders are linear support vector machines, one for each category against the "
                  "rest. Their cost C %s. Two-choice accuracy follows from a softmax of their scores. Each image is "
                  "tested once, in %zu "
                  "folds %s. Scaling and principal components come from the training images alone.</p>\n",
                  cost, images->fold_count,
                  images->given_folds->texts->len                     ? "that the recordings name"
                  : findings->set && !findings->options.fold_by_image ? "that keep each photograph's images together"
                                                                      : "of single images");
}

static void describe_recordings(GString *html, const sk_findings *findings)
{
    const sk_responses *self = findings->responses;
    sk_markup(html,
              "<p>%s has %zu sites, of which %zu are used. Each of the %zu bins from the onset on has its own "
              "decoder, on z-scored trial means. An image's solution time is when its I1, interpolated between bin "
              "centres, first reaches ",
              findings->images->origin, self->site_count, self->used_count, self->evoked.count);
    if (findings->behaviour && !findings->options.level)
        g_string_append(html, "the primates' I1 for it.");
    else
        sk_markup(html, "%g.", findings->levels[0]);
    sk_markup(html, " Sites are judged on the bins centred from %g to %g ms", self->times_ms[self->response.first],
              self->times_ms[self->response.first + self->response.count - 1]);
    if (self->baseline.count)
        sk_markup(html, ", against a baseline from %g to %g ms (paired t over trials, p &lt; %g)",
                  self->times_ms[self->baseline.first], self->times_ms[self->baseline.first + self->baseline.count - 1],
                  SK_DRIVE_ALPHA);
    sk_markup(html,
              ". They need a reliability above %g, and a selectivity above %g as the mean of %d splits. Onset is "
              "the first bin above a tenth of the peak, less the baseline.</p>\n",
              SK_LEAST_RELIABILITY, SK_LEAST_SELECTIVITY, findings->options.splits);
    if (findings->layer_count)
        sk_markup(
            html,
            "<p>Each site and bin has its own PLS regression with up to %d components. It is trained on the "
            "even folds and tested on the odd ones, and the other way round. Predictivity is r² over the product "
            "of the site's and the predictions' reliabilities, both from odd against even trials. It is undefined "
            "unless both are positive, and can pass 1.</p>\n",
            findings->options.pls_components);
}

static void describe_groups(GString *html, const sk_findings *findings)
{
    if (findings->options.groups) {
        sk_markup(html, "<p>Challenge and control images are as given in %s.</p>\n", findings->options.groups);
        return;
    }
    g_autofree char *network = sk_step_label(findings->reference, findings->reference_step);
    sk_markup(html,
              "<p>On a control image, the I1 of the primates and of %s differ by at most %g. On a challenge image "
              "the primates' is higher by %g or more.",
              network, SK_CONTROL_WITHIN, SK_CHALLENGE_FROM);
    if (!findings->options.unbalanced)
        sk_markup(html,
                  " Challenge images at %g are left out. The rest are paired with control images whose primate I1 "
                  "is within %g, nearest first, and images with no partner are left out.",
                  SK_I1_LIMIT, SK_PAIRED_WITHIN);
    g_string_append(html, "</p>\n");
}

void sk_neural_methods(sk_page *page, const sk_findings *findings)
{
    GString *html = page->body;
    sk_markup(html,
              "<h2>Methods</h2>\n<p>The method is that of Kar, Kubilius, Schmidt, Issa and DiCarlo (2019), in "
              "stimkiln %s with the seed %d.</p>\n",
              SK_VERSION, findings->options.seed);
    describe_i1(html, findings);
    if (findings->groups)
        describe_groups(html, findings);
    if (findings->responses)
        describe_recordings(html, findings);
    else if (findings->ost_ms)
        sk_markup(html, "<p>Solution times are as given in %s.</p>\n", findings->images->origin);
    if (!findings->layer_count)
        return;
    sk_markup(html, "<p>Layers are reduced to at most %d principal components:</p>\n<ul>\n",
              findings->options.principal_components);
    for (const sk_layer_findings *layer = findings->layers; layer < findings->layers + findings->layer_count; layer++)
        sk_markup(html, "<li>%s, %zu units. <code>%s</code></li>\n", layer->label, layer->saved->dimensions,
                  layer->saved->provenance);
    g_string_append(html, "</ul>\n");
}
