#include "analysis/network_notes.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    sk_names *texts;
    GPtrArray *observers; /* for each text, the sk_names of its observers */
} caveats;

/* Takes `text`. */
static void add_caveat(caveats *found, const sk_observer *observer, char *text)
{
    guint number = sk_names_number(found->texts, text);
    if (number == found->observers->len)
        g_ptr_array_add(found->observers, sk_names_new());
    sk_names_number(found->observers->pdata[number], observer->label->str);
    g_free(text);
}

static char *blind_steps_caveat(const sk_run_time *time)
{
    g_autoptr(GString) steps = g_string_new(NULL);
    for (guint step = 0; step < time->steps; step++)
        if (time->blind_steps >> step & 1)
            g_string_append_printf(steps, "%s%u", steps->len ? ", " : "", step);
    bool blind_again = time->blind_steps & (time->blind_steps + 1); /* only a mask can do that */
    g_autofree char *mask = g_strdup_printf("with the mask from step %" PRIu64 ", ", time->mask_step);
    return g_strdup_printf(
        "%sthe output cannot depend on the image at step%s %s, so the responses there show only bias.",
        blind_again ? mask : "", strchr(steps->str, ',') ? "s" : "", steps->str);
}

static bool mixes_readouts(const sk_section *section)
{
    for (guint i = 0; i < section->observers->len; i++) {
        const sk_run *run = ((const sk_observer *)section->observers->pdata[i])->run;
        if (run && run->readout != section->run->readout)
            return true;
    }
    return false;
}

static void find_readout_caveats(caveats *found, const sk_observer *observer, const sk_run *run)
{
    if (run->objects_without_control)
        add_caveat(found, observer,
                   g_strdup_printf("%" PRIu64 " " SK_NO_CONTROL_WARNING, run->objects_without_control));
    if (run->photographs_unknown)
        add_caveat(found, observer, g_strdup(SK_UNKNOWN_PHOTOGRAPHS_WARNING));
    if (run->training_may_overlap)
        add_caveat(found, observer, g_strdup(SK_UNKNOWN_TRAINING_WARNING));
    if (run->classes->len > run->category_count)
        add_caveat(found, observer,
                   g_strdup_printf(SK_OTHER_CLASSES_NOTE, run->classes->len - run->category_count,
                                   (const char *)run->classes->pdata[run->category_count]));
    if (mixes_readouts(observer->section))
        add_caveat(
            found, observer,
            g_strdup_printf(
                "scored by the %s readout. Others on this set have another, which may explain a difference from them.",
                sk_readout_name(run->readout)));
}

static void find_caveats(caveats *found, const sk_observer *observer, const sk_run *run)
{
    const sk_run_time *time = &run->time;
    find_readout_caveats(found, observer, run);
    if (time->every_step && time->blind_steps)
        add_caveat(found, observer, blind_steps_caveat(time));
    if (time->steps < time->steps_for_top_down)
        add_caveat(found, observer,
                   g_strdup_printf(
                       "no top-down signal that depends on the image reaches the output in %" PRIu64
                       " steps, so these results say nothing of feedback. With the %s schedule it takes %" PRIu64 ".",
                       time->steps, time->schedule, time->steps_for_top_down));
    if (run->reconstructed)
        add_caveat(found, observer,
                   g_strdup("the network is a reconstruction from the paper's text, without its authors' code, and may "
                            "differ from the one that they ran. docs/models.md lists the assumptions."));
}

void sk_note_networks(sk_results *results)
{
    g_autoptr(sk_names) texts = sk_names_new();
    g_autoptr(GPtrArray) observers = g_ptr_array_new_with_free_func((GDestroyNotify)sk_names_free);
    for (guint i = 0; i < results->observers->len; i++) {
        const sk_observer *observer = results->observers->pdata[i];
        for (guint input = 0; observer->run && input < observer->inputs->len; input++)
            find_caveats(&(caveats){texts, observers}, observer, ((sk_input *)observer->inputs->pdata[input])->run);
    }
    for (guint i = 0; i < observers->len; i++) {
        const sk_names *labels = observers->pdata[i];
        g_autofree char *list = sk_names_list(labels, G_MAXUINT);
        sk_results_note(results, "Observer%s %s: %s", labels->texts->len > 1 ? "s" : "", list,
                        (char *)texts->texts->pdata[i]);
    }
}
