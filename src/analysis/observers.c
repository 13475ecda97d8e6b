/* Which trials are one observer's, and what to call observers that share a name. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/results.h"

static sk_facet plain_facet(const char *kind, const char *text)
{
    return (sk_facet){g_strdup(text), g_strconcat(kind, text, NULL)};
}

/* Names of sets and files prove nothing, so the start of the hash is shown with them. */
static sk_facet hashed_facet(const char *kind, const char *name, const char *hash)
{
    return (sk_facet){g_strconcat(kind, hash, NULL), g_strdup_printf("%s%s #%.8s", kind, name, hash)};
}

static sk_facet readout_facet(const sk_run *run)
{
    g_autofree char *file = g_path_get_basename(run->readout_source);
    if (run->readout == SK_READOUT_FIT)
        return hashed_facet("fit on ", run->readout_source, run->readout_hash);
    if (run->readout == SK_READOUT_CV)
        return plain_facet("", "cv");
    return run->readout == SK_READOUT_MAP ? hashed_facet("map ", file, run->readout_hash)
                                          : hashed_facet("head", "", run->readout_hash);
}

/* The same for the seeds of one observer. */
static sk_facet weights_facet(const sk_run *run)
{
    g_autofree char *file = g_path_get_basename(run->weights);
    if (run->untrained)
        return plain_facet("", "random weights");
    return run->training_hash ? hashed_facet("", run->regimen, run->training_hash)
                              : hashed_facet("", file, run->weights_hash);
}

static sk_facet number_facet(const char *kind, double value)
{
    g_autofree char *text = value ? g_strdup_printf("%s %.15g", kind, value) : g_strconcat("no ", kind, NULL);
    return plain_facet("", text);
}

static sk_facet time_facet(const sk_run_time *time)
{
    bool usual = g_str_equal(time->schedule, sk_schedule_name(SK_SCHEDULE_DEFAULT));
    g_autofree char *text = g_strdup_printf("%s%" PRIu64 " steps%s%s", time->every_step ? "" : "last of ", time->steps,
                                            usual ? "" : ", ", usual ? "" : time->schedule);
    return plain_facet("", text);
}

static void fill_facets(sk_facet *facets, const sk_run *run, bool two_choice)
{
    facets[SK_BY_TASK] = plain_facet("", two_choice ? "two choices" : "all choices");
    if (!run) {
        for (int facet = 0; facet < SK_BY_TASK; facet++)
            facets[facet] = plain_facet("", "trial tables");
        return;
    }
    facets[SK_BY_SET] = hashed_facet("set ", run->set_name, run->set_hash);
    facets[SK_BY_MODEL] = plain_facet("", run->model);
    facets[SK_BY_READOUT] = readout_facet(run);
    facets[SK_BY_TIME] = time_facet(&run->time);
    facets[SK_BY_THRESHOLD] = number_facet("threshold", run->time.threshold);
    facets[SK_BY_CROP] = number_facet("crop", run->crop);
    facets[SK_BY_NORMALISATION] = plain_facet("", run->normalisation);
    facets[SK_BY_WEIGHTS] = weights_facet(run);
    facets[SK_BY_PRECISION] = plain_facet("", run->precision);
    facets[SK_BY_VERSION] = plain_facet("stimkiln ", run->version);
}

void sk_facets_clear(sk_facet facets[SK_FACETS])
{
    for (int facet = 0; facet < SK_FACETS; facet++) {
        g_free(facets[facet].identity);
        g_free(facets[facet].shown);
    }
}

/* The first facet that differs, or SK_FACETS. */
static int first_difference(const sk_facet *a, const sk_facet *b)
{
    int facet = 0;
    while (facet < SK_FACETS && g_str_equal(a[facet].identity, b[facet].identity))
        facet++;
    return facet;
}

static sk_section *find_section(sk_results *results, const sk_observer *newcomer)
{
    for (guint i = 0; i < results->sections->len; i++) {
        sk_section *section = results->sections->pdata[i];
        if (first_difference(((sk_observer *)section->observers->pdata[0])->facets, newcomer->facets) > SK_BY_SET)
            return section;
    }
    sk_section *section = g_new(sk_section, 1);
    *section = (sk_section){.title = newcomer->facets[SK_BY_SET].shown,
                            .run = newcomer->run,
                            .observers = g_ptr_array_new(),
                            .treatments = g_ptr_array_new_with_free_func(g_free),
                            .rows = g_ptr_array_new_with_free_func(g_free),
                            .row_keys = sk_names_new(),
                            .phases = sk_names_new(),
                            .treatment_keys = sk_names_new(),
                            .stimuli = sk_names_new(),
                            .labels = sk_names_new()};
    g_ptr_array_add(results->sections, section);
    return section;
}

sk_observer *sk_find_observer(sk_results *results, const sk_input *input, const char *name, bool two_choice)
{
    sk_facet facets[SK_FACETS];
    fill_facets(facets, input->run, two_choice);
    for (guint i = 0; i < results->observers->len; i++) {
        sk_observer *known = results->observers->pdata[i];
        if (g_str_equal(known->name, name) && first_difference(known->facets, facets) == SK_FACETS) {
            sk_facets_clear(facets);
            return known;
        }
    }
    sk_observer *observer = g_new(sk_observer, 1);
    *observer = (sk_observer){.name = g_strdup(name),
                              .label = g_string_new(name),
                              .run = input->run,
                              .chance = NAN,
                              .seeds = sk_names_new(),
                              .sittings = sk_names_new(),
                              .sitting_inputs = g_ptr_array_new(),
                              .courses = g_array_new(FALSE, TRUE, sizeof(sk_course)),
                              .trials = g_array_new(FALSE, FALSE, sizeof(sk_trial)),
                              .confusions = g_array_new(FALSE, FALSE, sizeof(sk_confusion))};
    memcpy(observer->facets, facets, sizeof facets);
    observer->section = find_section(results, observer);
    g_ptr_array_add(observer->section->observers, observer);
    g_ptr_array_add(results->observers, observer);
    return observer;
}

void sk_tell_observers_apart(sk_results *results)
{
    bool relabelled = false;
    for (guint i = 0; i < results->observers->len; i++) {
        sk_observer *observer = results->observers->pdata[i];
        bool needed[SK_FACETS + 1] = {false};
        for (guint j = 0; j < results->observers->len; j++) {
            const sk_observer *other = results->observers->pdata[j];
            needed[first_difference(observer->facets, other->facets)] |= g_str_equal(observer->name, other->name);
        }
        for (int facet = 0; facet < SK_FACETS; facet++)
            if (needed[facet]) {
                g_string_append_printf(observer->label, " [%s]", observer->facets[facet].shown);
                relabelled = true;
            }
    }
    if (relabelled)
        sk_results_note(results, "Some observers share a name but are not the same. They are not pooled, and square "
                                 "brackets say how they differ. The --name option of eval gives a run its own name.");
}
