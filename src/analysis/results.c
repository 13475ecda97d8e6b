#include "analysis/results.h"

#include "analysis/audit.h"
#include "analysis/comparison.h"
#include "analysis/lexicon.h"
#include "analysis/match.h"
#include "analysis/models.h"
#include "analysis/network_notes.h"
#include "analysis/observers.h"
#include "analysis/read.h"
#include "analysis/scores.h"

void sk_results_note(sk_results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sk_names_number(results->notes, note);
}

/* Any of the section's runs may still lead to the set. */
static void open_set(sk_results *results, sk_section *section)
{
    sk_error reason = {0};
    for (guint i = 0; section->run && !section->set && i < results->inputs->len; i++) {
        const sk_run *run = ((sk_input *)results->inputs->pdata[i])->run;
        if (run && g_str_equal(run->set_hash, section->run->set_hash))
            section->set = sk_run_open_set(run, &reason);
    }
    if (!section->run || section->set)
        return;
    section->missing_set = g_strdup(reason.message);
    sk_note_no_audit(results, section, reason.message);
}

static bool analyse_section(sk_results *results, sk_section *section, sk_error *error)
{
    open_set(results, section);
    sk_settle_objects(section);
    sk_settle_labels(results, section);
    sk_order_rows(section);
    for (guint i = 0; i < section->observers->len; i++)
        if (!sk_place_treatments(results, section->observers->pdata[i], error))
            return false;
    return sk_score_section(results, section, error) && sk_pool_people(results, section, error) &&
           sk_match_people(results, section, error) && sk_compare(results, section, error) &&
           (!section->set || sk_audit_set(results, section, error));
}

sk_results *sk_results_read(const sk_report_options *options, sk_error *error)
{
    GPtrArray *inputs = sk_find_inputs(options, error);
    if (!inputs)
        return NULL;
    g_autoptr(sk_results) results = g_new(sk_results, 1);
    *results = (sk_results){options, inputs, g_ptr_array_new_with_free_func(sk_section_free),
                            g_ptr_array_new_with_free_func(sk_observer_free), sk_names_new()};
    if (!((sk_input *)inputs->pdata[inputs->len - 1])->human &&
        (options->min_accuracy || options->min_rt_ms || options->max_rt_ms)) {
        sk_error_set(error, SK_BAD_INPUT, "only people are excluded by accuracy or RT. Mark their tables with --human");
        return NULL;
    }
    if (!sk_read_inputs(results, error))
        return NULL;
    if (results->sections->len > 1)
        sk_results_note(results, "The trials do not all come from one known set, so each set is shown on its own. "
                                 "Conditions of the same name in two of them may be different manipulations.");
    sk_tell_observers_apart(results);
    sk_note_networks(results);
    bool ok = sk_describe_models(results, error);
    for (guint i = 0; ok && i < results->sections->len; i++)
        ok = analyse_section(results, results->sections->pdata[i], error);
    return ok ? g_steal_pointer(&results) : NULL;
}

void sk_results_free(sk_results *results)
{
    sk_names_free(results->notes);
    g_ptr_array_unref(results->sections);
    g_ptr_array_unref(results->observers);
    g_ptr_array_unref(results->inputs);
    g_free(results);
}
