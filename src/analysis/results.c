#include "analysis/results.h"

static void section_free(void *item)
{
    sk_section *section = item;
    for (guint i = 0; i < section->treatments->len; i++) {
        sk_treatment *treatment = section->treatments->pdata[i];
        g_free(treatment->condition);
        g_free(treatment->masking);
        g_free(treatment->step);
    }
    for (guint i = 0; i < section->rows->len; i++)
        g_free(((sk_row *)section->rows->pdata[i])->label);
    g_ptr_array_unref(section->rows);
    sk_names_free(section->row_keys);
    sk_names_free(section->phases);
    g_ptr_array_unref(section->treatments);
    g_ptr_array_unref(section->observers);
    sk_names_free(section->treatment_keys);
    sk_names_free(section->stimuli);
    sk_names_free(section->labels);
    g_free(section);
}

static void observer_free(void *item)
{
    sk_observer *observer = item;
    sk_facets_clear(observer->facets);
    g_string_free(observer->label, TRUE);
    sk_names_free(observer->seeds);
    sk_names_free(observer->sittings);
    g_ptr_array_unref(observer->sitting_inputs);
    g_array_unref(observer->courses);
    g_array_unref(observer->trials);
    g_array_unref(observer->confusions);
    g_free(observer->accuracy);
    g_free(observer->name);
    g_free(observer);
}

void sk_results_note(sk_results *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(results->notes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void note_sets(sk_results *results)
{
    guint tables = 0;
    for (guint i = 0; i < results->inputs->len; i++)
        tables += !((sk_input *)results->inputs->pdata[i])->run;
    if (results->sections->len > 1)
        sk_results_note(results, "The trials do not all come from one known set, so each set is shown on its own. "
                                 "Conditions of the same name in two of them may be different manipulations.");
    if (tables > 1)
        sk_results_note(results,
                        "The %u tables do not say which set, weights or readout they come from. Their conditions "
                        "and observers are matched by name alone.",
                        tables);
}

sk_results *sk_results_read(const char *const *paths, size_t count, sk_error *error)
{
    GPtrArray *inputs = sk_find_inputs(paths, count, error);
    if (!inputs)
        return NULL;
    g_autoptr(sk_results) results = g_new(sk_results, 1);
    *results = (sk_results){inputs, g_ptr_array_new_with_free_func(section_free),
                            g_ptr_array_new_with_free_func(observer_free), g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; i < inputs->len; i++)
        if (!sk_keep_going(error) || !sk_read_trials(results, inputs->pdata[i], error))
            return NULL;
    note_sets(results);
    sk_tell_observers_apart(results);
    sk_note_networks(results);
    for (guint i = 0; i < results->observers->len; i++)
        sk_score_observer(results, results->observers->pdata[i]);
    return g_steal_pointer(&results);
}

void sk_results_free(sk_results *results)
{
    g_ptr_array_unref(results->notes);
    g_ptr_array_unref(results->sections);
    g_ptr_array_unref(results->observers);
    g_ptr_array_unref(results->inputs);
    g_free(results);
}
