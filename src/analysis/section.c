#include "analysis/section.h"

#include "analysis/audit.h"
#include "analysis/comparison.h"
#include "analysis/lexicon.h"

static sk_names *names_after_the_empty_one(void)
{
    sk_names *names = sk_names_new();
    sk_names_number(names, "");
    return names;
}

static void treatment_free(void *item)
{
    sk_treatment *treatment = item;
    g_free(treatment->masking);
    g_free(treatment->step);
    g_free(treatment);
}

static void row_free(void *row)
{
    g_free(((sk_row *)row)->label);
    g_free(row);
}

sk_section *sk_find_section(GPtrArray *sections, const sk_run *run, const char *experiment)
{
    g_autofree char *key = g_strconcat(run ? "set " : "tables ", run ? run->set_hash : experiment, NULL);
    for (guint i = 0; i < sections->len; i++)
        if (g_str_equal(((sk_section *)sections->pdata[i])->key, key))
            return sections->pdata[i];
    sk_section *section = g_new(sk_section, 1);
    *section = (sk_section){
        .title = run ? g_strdup_printf("set %s #%.8s", run->set_name, run->set_hash)
                     : g_strdup(experiment ? experiment : "trial tables"),
        .key = g_steal_pointer(&key),
        .run = run,
        .experiment = experiment,
        .observers = g_ptr_array_new(),
        .participants = g_ptr_array_new(),
        .observer_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .treatments = g_ptr_array_new_with_free_func(treatment_free),
        .rows = g_ptr_array_new_with_free_func(row_free),
        .treatment_keys = sk_names_new(),
        .row_keys = sk_names_new(),
        .masking_keys = sk_names_new(),
        .phases = sk_names_new(),
        .conditions = names_after_the_empty_one(),
        .labels = names_after_the_empty_one(),
        .stimuli = names_after_the_empty_one(),
        .objects = names_after_the_empty_one(),
        .stimulus_objects = g_array_new(FALSE, TRUE, sizeof(guint)),
        .hidden = {g_array_new(FALSE, TRUE, sizeof(sk_hidden)), g_array_new(FALSE, TRUE, sizeof(sk_hidden))},
        .lexicon = sk_lexicon_new()};
    g_array_set_size(section->stimulus_objects, 1);
    g_ptr_array_add(sections, section);
    return section;
}

void sk_section_free(void *item)
{
    sk_section *section = item;
    g_clear_pointer(&section->audit, sk_audit_free);
    g_clear_pointer(&section->comparison, sk_comparison_free);
    g_clear_pointer(&section->people, sk_people_free);
    sk_names *names[] = {section->treatment_keys, section->row_keys, section->masking_keys, section->phases,
                         section->conditions,     section->labels,   section->stimuli,      section->objects};
    GPtrArray *lists[] = {section->observers, section->participants, section->treatments, section->rows};
    GArray *arrays[] = {section->stimulus_objects, section->hidden[0], section->hidden[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        sk_names_free(names[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(section->observer_keys);
    g_clear_pointer(&section->set_ids, g_hash_table_unref);
    sk_lexicon_free(section->lexicon);
    sk_set_close(section->set);
    g_free(section->missing_set);
    g_free(section->title);
    g_free(section->key);
    g_free(section);
}
