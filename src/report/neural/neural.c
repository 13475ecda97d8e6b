#include "stimkiln/neural.h"

#include <math.h>

#include "report/markup.h"
#include "report/neural/parts.h"
#include "set/read.h"
#include "set/subset.h"

sk_page *sk_neural_page(const sk_findings *findings)
{
    sk_page *page = sk_page_new(findings->ost_ms ? "stimkiln neural report" : "stimkiln I1 report");
    sk_page_notes(page, findings->notes);
    sk_neural_tables(page, findings);
    sk_neural_results(page, findings);
    sk_figure_of_groups(page, findings);
    sk_figure_of_solution_times(page, findings);
    sk_figure_of_latencies(page, findings);
    sk_figure_of_predictivity(page, findings);
    sk_figures_of_networks(page, findings);
    sk_figure_of_masking(page, findings);
    sk_figure_of_strength(page, findings);
    sk_neural_methods(page, findings);
    return page;
}

bool sk_neural(const sk_neural_options *options, sk_error *error)
{
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(options->output, "report", error);
    g_autoptr(sk_findings) findings = outdir ? sk_findings_make(options, false, error) : NULL;
    if (!findings)
        return false;
    g_autoptr(sk_page) page = sk_neural_page(findings);
    if (!sk_page_save(page, outdir, error) || !sk_outdir_commit(outdir, error))
        return false;
    if (options->summary)
        sk_neural_print_results(options->summary, findings);
    sk_print_notes(options->notes, findings->notes);
    return true;
}

static void describe_choice(sk_json_writer *json, const void *context)
{
    const sk_findings *findings = context;
    const sk_neural_options *options = &findings->options;
    sk_json_text(json, "behaviour", options->behaviour);
    sk_json_text(json, "features", findings->reference->saved->provenance);
    sk_json_integer(json, "step", sk_step_number(findings->reference, findings->reference_step));
    sk_json_number(json, "control_within", SK_CONTROL_WITHIN);
    sk_json_number(json, "challenge_from", SK_CHALLENGE_FROM);
    sk_json_bool(json, "balanced", !options->unbalanced);
    sk_json_integer(json, "folds", (int64_t)findings->images->fold_count);
    sk_json_bool(json, "fold_by_image", options->fold_by_image);
    sk_json_integer(json, "principal_components", options->principal_components);
    sk_json_number(json, "cost", options->cost ? options->cost : NAN);
    sk_json_integer(json, "seed", options->seed);
}

static bool check_groups(const sk_findings *findings, sk_error *error)
{
    const size_t count = findings->images->count;
    const size_t control = sk_group_size(findings->by_threshold, count, SK_CONTROL);
    const size_t challenge = sk_group_size(findings->by_threshold, count, SK_CHALLENGE);
    return (sk_group_size(findings->groups, count, SK_CONTROL) &&
            sk_group_size(findings->groups, count, SK_CHALLENGE)) ||
           sk_bad_input(error,
                        "of %zu images, %zu meet the threshold for control and %zu that for challenge%s. "
                        "`stimkiln i1` with the same inputs shows why",
                        count, control, challenge,
                        control && challenge ? ", and no two are alike in the primates' I1. --unbalanced keeps them"
                                             : "");
}

bool sk_challenge(const sk_neural_options *options, sk_error *error)
{
    if (!options->behaviour || !options->features || !*options->features ||
        !g_file_test(*options->features, G_FILE_TEST_IS_DIR) || options->recordings || options->groups)
        return sk_bad_input(error, "a challenge set is made from the folder of a run and a table of behaviour");
    g_autoptr(sk_outdir) outdir = sk_outdir_begin(options->output, "set", error);
    g_autoptr(sk_findings) findings = outdir ? sk_findings_make(options, true, error) : NULL;
    if (!findings || !sk_set_check_elsewhere(findings->set, options->output, error) || !check_groups(findings, error) ||
        !sk_set_verify(findings->set, findings->options.threads, error))
        return false;
    const size_t count = findings->images->count;
    g_autofree int *conditions = g_new(int, count);
    for (size_t i = 0; i < count; i++)
        conditions[i] = findings->groups[i] == SK_NEITHER ? -1 : (int)findings->groups[i];
    const sk_subset_column columns[] = {{"primate_i1", findings->behaviour->main->i1},
                                        {"network_i1", findings->reference_i1}};
    g_autofree char *name = g_strconcat(findings->set->name, "-challenge", NULL);
    const sk_subset subset = {name,
                              (const char *const[]){sk_group_name(SK_CONTROL), sk_group_name(SK_CHALLENGE)},
                              SK_GROUPS,
                              SK_CONTROL,
                              conditions,
                              columns,
                              G_N_ELEMENTS(columns),
                              describe_choice,
                              findings};
    if (!sk_subset_write(findings->set, &subset, findings->options.threads, outdir, error))
        return false;
    g_autofree char *network = sk_step_label(findings->reference, findings->reference_step),
                    *shown = sk_printable(network);
    if (options->summary)
        fprintf(options->summary, "The primates are compared with %s.\n", shown);
    for (sk_image_group group = 0; options->summary && group < SK_GROUPS; group++)
        fprintf(options->summary, "%s: %zu images, of %zu that meet the threshold\n", sk_group_name(group),
                sk_group_size(findings->groups, count, group), sk_group_size(findings->by_threshold, count, group));
    sk_print_notes(options->notes, findings->notes);
    return true;
}
