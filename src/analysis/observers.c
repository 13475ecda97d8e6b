#include "analysis/observers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "analysis/people.h"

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

/* The same for the seeds of one observer. A seed alone does not show that two files were trained alike. */
static sk_facet weights_facet(const sk_run *run)
{
    g_autofree char *file = g_path_get_basename(run->weights);
    if (run->untrained)
        return plain_facet("", "random weights");
    if (run->training_hash)
        return hashed_facet("", run->regimen, run->training_hash);
    return hashed_facet("", file, run->weights_hash);
}

static void fill_facets(sk_facet *facets, const sk_section *section, const sk_run *run, bool two_choice)
{
    facets[SK_BY_TASK] = plain_facet("", two_choice ? "two choices" : "all choices");
    facets[SK_BY_SET] = (sk_facet){g_strdup(section->key), g_strdup(section->title)};
    if (!run) {
        for (int facet = SK_BY_MODEL; facet < SK_BY_TASK; facet++)
            facets[facet] = plain_facet("", "trial tables");
        return;
    }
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

static void clear_facets(sk_facet facets[SK_FACETS])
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

static void block_free(void *item)
{
    sk_block *block = item;
    if (!block)
        return;
    g_clear_pointer(&block->trials, g_array_unref);
    g_clear_pointer(&block->confusions, g_array_unref);
    g_free(block);
}

static void seed_free(void *seed)
{
    g_ptr_array_unref(((sk_seed *)seed)->blocks);
    g_free(seed);
}

sk_seed *sk_find_seed(sk_observer *observer, const char *name)
{
    guint number = sk_names_number(observer->seed_names, name);
    if (number == observer->seeds->len) {
        g_ptr_array_add(observer->seeds,
                        g_memdup2(&(sk_seed){g_ptr_array_new_with_free_func(block_free)}, sizeof(sk_seed)));
        observer->section->network_seeds += !observer->person;
    }
    return observer->seeds->pdata[number];
}

static sk_observer *add_observer(sk_results *results, sk_section *section, const sk_input *input, const char *name,
                                 const sk_facet *facets)
{
    sk_observer *observer = g_new(sk_observer, 1);
    *observer = (sk_observer){.name = g_strdup(name),
                              .label = g_string_new(*name ? name : SK_PEOPLE_NAME),
                              .section = section,
                              .run = input->run,
                              .inputs = g_ptr_array_new(),
                              .seed_names = sk_names_new(),
                              .seeds = g_ptr_array_new_with_free_func(seed_free),
                              .person = input->human,
                              .chance = NAN,
                              .parameters = NAN,
                              .recurrent = NAN,
                              .scores = g_ptr_array_new_with_free_func(g_free),
                              .confusions = g_array_new(FALSE, FALSE, sizeof(sk_confusion)),
                              .courses = g_array_new(FALSE, TRUE, sizeof(sk_course))};
    memcpy(observer->facets, facets, sizeof observer->facets);
    if (*name)
        g_ptr_array_add(input->human ? section->participants : section->observers, observer);
    else
        section->people_totals = observer;
    g_ptr_array_add(results->observers, observer);
    return observer;
}

sk_observer *sk_find_observer(sk_results *results, sk_section *section, const sk_input *input, const char *name,
                              bool two_choice)
{
    sk_facet facets[SK_FACETS];
    fill_facets(facets, section, input->run, two_choice && !input->human);
    g_autoptr(GString) key = g_string_new(input->human ? "person " : "other ");
    g_string_append(key, name);
    for (int facet = 0; facet < SK_FACETS; facet++)
        g_string_append(g_string_append_c(key, '\xff'), facets[facet].identity); /* no UTF-8 text holds this byte */
    sk_observer *observer = g_hash_table_lookup(section->observer_keys, key->str);
    if (observer)
        clear_facets(facets);
    else
        g_hash_table_insert(section->observer_keys, g_strdup(key->str),
                            observer = add_observer(results, section, input, name, facets));
    if (!observer->inputs->len || observer->inputs->pdata[observer->inputs->len - 1] != input)
        g_ptr_array_add(observer->inputs, (void *)input);
    observer->two_choice |= two_choice;
    return observer;
}

void sk_observer_free(void *item)
{
    sk_observer *observer = item;
    clear_facets(observer->facets);
    g_string_free(observer->label, TRUE);
    g_ptr_array_unref(observer->inputs);
    sk_names_free(observer->seed_names);
    g_ptr_array_unref(observer->seeds);
    g_ptr_array_unref(observer->scores);
    g_array_unref(observer->courses);
    g_array_unref(observer->confusions);
    void *owned[] = {observer->name, observer->title, observer->contradiction, observer->main, observer};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
}

/* Participants keep their names, and so do the observers of separate experiments: the column `set` tells them apart. */
static bool may_be_confused(const sk_observer *a, const sk_observer *b)
{
    bool apart = a->section != b->section && (a->section->experiment || b->section->experiment);
    return !b->person && !apart && g_str_equal(a->name, b->name);
}

void sk_tell_observers_apart(sk_results *results)
{
    bool relabelled = false;
    for (guint i = 0; i < results->observers->len; i++) {
        sk_observer *observer = results->observers->pdata[i];
        bool needed[SK_FACETS + 1] = {false};
        for (guint j = 0; !observer->person && j < results->observers->len; j++) {
            const sk_observer *other = results->observers->pdata[j];
            if (may_be_confused(observer, other))
                needed[first_difference(observer->facets, other->facets)] = true;
        }
        for (int facet = 0; facet < SK_FACETS; facet++)
            if (needed[facet]) {
                g_string_append_printf(observer->label, " [%s]", observer->facets[facet].shown);
                relabelled = true;
            }
        if (g_str_equal(observer->name, SK_PEOPLE_NAME)) /* as from people.csv. Tables call the pool so */
            g_string_append(observer->label, observer->person ? " [one participant]" : " [scored as a network]");
        observer->title = g_strdup(observer->label->str);
    }
    if (relabelled)
        sk_results_note(results, "Some observers share a name but are not the same. They are not pooled, and square "
                                 "brackets say how they differ. The --name option of eval gives a run its own name.");
}
