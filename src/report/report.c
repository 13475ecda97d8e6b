#include "stimkiln/report.h"

#include "report/page.h"
#include "report/tables.h"

/* Of a table of accuracies on a terminal. Past these, it has each observer's mean. */
enum { MOST_COLUMNS = 20, MOST_ROWS = 100 };

static void print_outcome(const sk_report_options *options, const sk_results *results)
{
    if (options->summary) {
        g_autoptr(GString) text = g_string_new(NULL);
        for (guint i = 0; i < results->sections->len; i++) {
            const sk_section *section = results->sections->pdata[i];
            const bool fits = section->observers->len <= MOST_COLUMNS && section->rows->len <= MOST_ROWS;
            (section->people || !fits ? sk_findings_text : sk_accuracy_text)(text, section);
        }
        fputs(text->str, options->summary);
        fflush(options->summary);
    }
    sk_print_notes(options->notes, results->notes->texts);
}

bool sk_report(const sk_report_options *options, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(options->output, "report", error);
    g_autoptr(sk_results) results = outdir ? sk_results_read(options, error) : NULL;
    g_autoptr(sk_page) page = results ? sk_report_page(results, error) : NULL;
    if (!page || !sk_page_save(page, outdir, error) || !sk_outdir_commit(outdir, error))
        return false;
    print_outcome(options, results);
    return true;
}
