/* How evenly the lists show each condition and each stimulus. */
#include "base/csv.h"
#include "experiment/kit.h"

typedef struct {
    size_t count, least, most;
} spread;

static void widen(spread *range, size_t value)
{
    *range = (spread){range->count + 1, range->count ? MIN(range->least, value) : value, MAX(range->most, value)};
}

static void put_spread(GString *csv, spread range)
{
    sk_csv_integer(csv, (int64_t)range.count);
    sk_csv_integer(csv, (int64_t)range.least);
    sk_csv_integer(csv, (int64_t)range.most);
}

static void say_spread(GString *text, const char *before, spread range)
{
    g_string_append_printf(text, range.least == range.most ? "%s%zu" : "%s%zu to %zu", before, range.least, range.most);
}

static void add_group(const sk_kit *kit, const sk_group *group, GString *csv)
{
    const sk_design *design = kit->design;
    const size_t viewings = group->viewings->len, ways = 2 * design->settings->timeline.target_count;
    g_autofree spread *per_list = g_new0(spread, viewings);
    g_autofree size_t *way_of = g_new0(size_t, viewings); /* tells apart the viewings of one condition */
    g_autofree guint *views = g_new0(guint, design->set->stimulus_count * ways);
    for (size_t i = 0; i < viewings; i++)
        way_of[i] = i % (ways / 2) * 2 + sk_viewing_at(group, i)->masked;
    for (size_t i = design->group_count; i < design->lists->len; i++) {
        const sk_list *list = &g_array_index(design->lists, sk_list, i);
        if (list->group != group)
            continue;
        g_autofree size_t *trials = g_new0(size_t, viewings);
        for (guint j = 0; j < list->showings->len; j++) {
            const sk_showing *showing = &g_array_index(list->showings, sk_showing, j);
            trials[showing->viewing]++;
            views[showing->stimulus * ways + way_of[showing->viewing]]++;
        }
        for (size_t j = 0; j < viewings; j++)
            widen(&per_list[j], trials[j]);
    }
    spread all_trials = {0}, all_views = {0};
    for (size_t i = 0; i < viewings; i++) {
        const sk_viewing *viewing = sk_viewing_at(group, i);
        spread per_stimulus = {0};
        for (guint j = 0; j < design->items->len; j++) {
            const sk_item *item = &g_array_index(design->items, sk_item, j);
            if (item->set_aside || item->stimuli[viewing->condition] < 0)
                continue;
            const guint count = views[(size_t)item->stimuli[viewing->condition] * ways + way_of[i]];
            widen(&per_stimulus, count);
            widen(&all_views, count);
        }
        widen(&all_trials, per_list[i].least);
        widen(&all_trials, per_list[i].most);
        sk_csv_text(csv, group->name);
        sk_csv_text(csv, design->set->conditions[viewing->condition]);
        sk_csv_text(csv, viewing->masked ? "masked" : "unmasked");
        sk_csv_number(csv, viewing->target_ms, 10);
        put_spread(csv, per_list[i]);
        put_spread(csv, per_stimulus);
        sk_csv_end_row(csv);
    }
    g_string_append_printf(kit->summary, "  %s%slists: %zu; trials in each: %zu; ways of seeing an object: %zu",
                           group->name, *group->name ? ": " : "", design->list_count / design->round * group->cycle,
                           group->trials, viewings);
    say_spread(kit->summary, "; trials of each way in a list: ", all_trials);
    say_spread(kit->summary, "; views of a stimulus in each way: ", all_views);
    g_string_append_c(kit->summary, '\n');
}

bool sk_write_balance(const sk_kit *kit, sk_error *error)
{
    const sk_design *design = kit->design;
    g_autoptr(GString) csv = g_string_new("group,condition,masking,target_ms,lists,least_per_list,most_per_list,"
                                          "stimuli,least_views,most_views\n");
    g_string_append_printf(kit->summary, "%s: %zu %s. The design is complete after every %zu %s (see balance.csv).\n",
                           kit->options->folder, design->list_count, design->list_count == 1 ? "list" : "lists",
                           design->round, design->round == 1 ? "participant" : "participants");
    for (size_t i = 0; i < design->group_count; i++)
        add_group(kit, &design->groups[i], csv);
    return sk_export_write(kit->job, "balance.csv", csv, error);
}
