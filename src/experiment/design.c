#include "experiment/design.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MOST_TRIALS = 2000000, MOST_CELLS = 50000000 };

static bool refuse_size(const sk_set *set, sk_error *error)
{
    return sk_bad_input(error,
                        "%s is too large to show to people: the limits are %d stimuli, and %d for objects and draws "
                        "times conditions. Build a smaller one",
                        set->path, MOST_TRIALS, MOST_CELLS);
}

static bool find_items(sk_design *design, sk_error *error)
{
    const sk_set *set = design->set;
    const size_t conditions = set->condition_count;
    if (*set->stimuli->split)
        return sk_bad_input(error, "%s is a fine-tuning set. Build one without fine_tuning for people", set->path);
    if (set->stimulus_count > MOST_TRIALS || set->object_count * conditions > MOST_CELLS)
        return refuse_size(set, error);
    g_autofree guint *draws = g_new0(guint, set->object_count * conditions);
    g_autofree size_t *firsts = g_new0(size_t, set->object_count + 1);
    for (const sk_stimulus *one = set->stimuli; one < set->stimuli + set->stimulus_count; one++) {
        const size_t count = ++draws[one->object * conditions + one->condition];
        firsts[one->object + 1] = MAX(firsts[one->object + 1], count);
    }
    for (size_t object = 0; object < set->object_count; object++)
        firsts[object + 1] += firsts[object];
    if (firsts[set->object_count] * conditions > MOST_CELLS)
        return refuse_size(set, error);
    ptrdiff_t *table = design->item_stimuli = sk_alloc(firsts[set->object_count] * conditions, sizeof *table, error);
    if (!table)
        return false;
    memset(table, -1, firsts[set->object_count] * conditions * sizeof *table);
    for (size_t i = set->stimulus_count; i--;) {
        const sk_stimulus *one = &set->stimuli[i];
        const size_t item = firsts[one->object] + --draws[one->object * conditions + one->condition];
        table[item * conditions + one->condition] = (ptrdiff_t)i;
    }
    for (size_t object = 0; object < set->object_count; object++)
        for (size_t item = firsts[object]; item < firsts[object + 1]; item++)
            g_array_append_val(design->items,
                               ((sk_item){object, item - firsts[object], false, table + item * conditions}));
    return true;
}

typedef struct {
    size_t category;
    uint64_t lot;
    sk_item *first; /* of its object's draws */
} ticket;

static int compare_tickets(const void *first, const void *second)
{
    const ticket *a = first, *b = second;
    return a->category != b->category ? (a->category > b->category) - (a->category < b->category)
                                      : (a->lot > b->lot) - (a->lot < b->lot);
}

/* By category. Objects draw lots by ID, and those that have a control come first. */
static GArray *draw_lots(const sk_design *design)
{
    const sk_set *set = design->set;
    GArray *tickets = g_array_new(FALSE, FALSE, sizeof(ticket));
    for (guint i = 0; i < design->items->len; i++) {
        sk_item *item = &g_array_index(design->items, sk_item, i);
        if (item->draw)
            continue;
        const sk_set_object *object = &set->objects[item->object];
        const uint64_t lacks_control = set->control >= 0 && item->stimuli[set->control] < 0;
        sk_random random = sk_random_child(sk_random_child(design->random, "aside"), object->id);
        g_array_append_val(tickets,
                           ((ticket){object->category, lacks_control << 63 | sk_random_next(&random) >> 1, item}));
    }
    g_array_sort(tickets, compare_tickets);
    return tickets;
}

static size_t plainest_stimulus(const sk_set *set, const sk_item *item)
{
    if (set->control >= 0 && item->stimuli[set->control] >= 0)
        return (size_t)item->stimuli[set->control];
    const ptrdiff_t *stimulus = item->stimuli;
    while (*stimulus < 0)
        stimulus++;
    return (size_t)*stimulus;
}

static bool set_objects_aside(sk_design *design, sk_error *error)
{
    const sk_experiment *settings = design->settings;
    const sk_item *end = &g_array_index(design->items, sk_item, design->items->len);
    design->set_aside = isnan(settings->set_aside) ? settings->practice || settings->response == SK_TWO_PICTURES
                                                   : (size_t)settings->set_aside;
    design->pictures = g_new0(size_t, design->set->category_count);
    if (!design->set_aside)
        return true;
    g_autoptr(GArray) tickets = draw_lots(design);
    const ticket *next = (const ticket *)tickets->data, *last = next + tickets->len;
    for (size_t category = 0; category < design->set->category_count; category++) {
        const ticket *own = next;
        while (next < last && next->category == category)
            next++;
        if ((size_t)(next - own) <= design->set_aside)
            return sk_bad_input(error,
                                "setting %zu aside for practice or the choices' pictures leaves no object of '%s' "
                                "for the lists. Add objects, or lower experiment.set_aside",
                                design->set_aside, design->set->categories[category]);
        design->pictures[category] = plainest_stimulus(design->set, own->first);
        for (const ticket *taken = own; taken < own + design->set_aside; taken++)
            for (sk_item *item = taken->first; item < end && item->object == taken->first->object; item++)
                item->set_aside = true;
    }
    return true;
}

static bool mark_conditions(const sk_set *set, const sk_texts *names, bool *wanted, sk_error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const int exact = sk_find_name(set->conditions, set->condition_count, name);
        bool found = exact < 0 && !g_ascii_strcasecmp(name, "none");
        for (size_t condition = 0; condition < set->condition_count; condition++)
            if (exact >= 0
                    ? condition == (size_t)exact
                    : !g_ascii_strcasecmp(name, "all") || g_pattern_match_simple(name, set->conditions[condition]))
                found = wanted[condition] = true;
        if (!found)
            return sk_bad_input(error, "%s names '%s', which is no condition of the set. Did you mean '%s'?",
                                names->place, name, sk_nearest_name(set->conditions, set->condition_count, name));
    }
    return true;
}

static bool find_viewings(const sk_design *design, const sk_group_settings *own, sk_group *group, sk_error *error)
{
    const sk_set *set = design->set;
    const sk_timeline *times = &design->settings->timeline;
    for (int masked = 0; masked <= 1; masked++) {
        const sk_texts *shared = &design->settings->everyone.conditions[masked];
        const bool all = !own && !shared->place && (!masked || set->mask_count);
        g_autofree bool *wanted = g_new0(bool, set->condition_count);
        if (!mark_conditions(set, shared, wanted, error) ||
            (own && !mark_conditions(set, &own->conditions[masked], wanted, error)))
            return false;
        for (size_t condition = 0; condition < set->condition_count; condition++) {
            if (wanted[condition] && masked && !set->mask_count)
                return sk_bad_input(error,
                                    "'%s' is to be masked, but the set has no masks. Build it with masks: {count: "
                                    "80}, or give masked: none",
                                    set->conditions[condition]);
            for (size_t i = 0; (all || wanted[condition]) && i < times->target_count; i++)
                g_array_append_val(group->viewings, ((sk_viewing){condition, masked, times->target_ms[i]}));
        }
    }
    return true;
}

size_t sk_viewing_count(const sk_item *item, const sk_group *group)
{
    size_t count = 0;
    for (guint i = 0; i < group->viewings->len; i++)
        count += item->stimuli[sk_viewing_at(group, i)->condition] >= 0;
    return count;
}

size_t sk_repeats(const sk_design *design, size_t viewings)
{
    return viewings && design->settings->repeats ? (size_t)design->settings->repeats : viewings;
}

size_t sk_common_divisor(size_t a, size_t b)
{
    return b ? sk_common_divisor(b, a % b) : a;
}

static bool measure_group(const sk_design *design, sk_group *group, sk_error *error)
{
    for (guint i = 0; i < design->items->len; i++) {
        const sk_item *item = &g_array_index(design->items, sk_item, i);
        const size_t viewings = sk_viewing_count(item, group), repeats = sk_repeats(design, viewings);
        if (item->set_aside || !viewings)
            continue;
        const size_t cycle = viewings / sk_common_divisor(viewings, repeats);
        group->cycle *= cycle / sk_common_divisor(cycle, group->cycle);
        group->trials += repeats;
        if (group->cycle > SK_MOST_LISTS)
            return sk_bad_input(error,
                                "balance would take over %d lists. Show fewer conditions, give every object all of "
                                "them, or use repeats: all",
                                SK_MOST_LISTS);
    }
    if (!group->trials)
        return sk_bad_input(error, "there is nothing to show. Name conditions under masked or unmasked");
    return group->trials >= (size_t)design->settings->blocks ||
           sk_bad_input(error, "%zu trials cannot fill %d blocks. Lower experiment.blocks, or raise repeats",
                        group->trials, design->settings->blocks);
}

static bool form_groups(sk_design *design, sk_error *error)
{
    const sk_experiment *settings = design->settings;
    size_t trials = 0;
    design->groups = g_new0(sk_group, MAX(settings->group_count, 1));
    while (design->group_count < MAX(settings->group_count, 1)) {
        const sk_group_settings *own = settings->group_count ? &settings->groups[design->group_count] : NULL;
        sk_group *group = &design->groups[design->group_count++];
        *group = (sk_group){own ? own->name : "", g_array_new(FALSE, FALSE, sizeof(sk_viewing)), 1};
        if (!find_viewings(design, own, group, error) || !measure_group(design, group, error))
            return own ? sk_fail_within(error, "group %s", own->name) : false;
        design->round += group->cycle;
        trials += group->cycle * group->trials;
    }
    const size_t round = design->round, lists = design->list_count = settings->lists ? (size_t)settings->lists : round;
    g_assert(round > 0);
    if (lists % round)
        return sk_bad_input(error,
                            "%zu lists cannot be balanced: it takes %zu for every object to meet every condition "
                            "equally often. Set experiment.lists to a multiple of that, such as %zu, or change the "
                            "conditions or repeats",
                            lists, round, (lists / round + 1) * round);
    return (lists <= SK_MOST_LISTS && trials * (lists / round) <= MOST_TRIALS) ||
           sk_bad_input(error,
                        "that makes %zu lists with %zu trials in all, and the limits are %d and %d. Lower lists or "
                        "repeats, or show fewer conditions",
                        lists, trials * (lists / round), SK_MOST_LISTS, MOST_TRIALS);
}

/* The keys nearest to the resting fingers, in the keyboard's order. */
static bool choose_keys(char **keys, size_t count, sk_error *error)
{
    static const char easiest[] = "fjdkslahgrueiwoqptyvncmxbz";
    if (count >= sizeof easiest)
        return sk_bad_input(error, "%zu categories are too many for a key each. Use response: two_names", count);
    for (const char *key = "qwertyuiopasdfghjklzxcvbnm"; *key; key++)
        if (memchr(easiest, *key, count))
            *keys++ = g_strndup(key, 1);
    return true;
}

static bool assign_keys(sk_design *design, sk_error *error)
{
    const sk_texts *given = &design->settings->keys;
    const bool by_category = design->settings->response == SK_BY_KEYS;
    const char *const *names = by_category ? design->set->categories : SK_CHOICES("left", "right");
    const size_t count = by_category ? design->set->category_count : 2;
    design->keys = g_new0(char *, count + 1);
    if (design->set->category_count < 2)
        return sk_bad_input(error, "%s has one category, so there is nothing to choose. Add another",
                            design->set->path);
    if (!given->count)
        return choose_keys(design->keys, count, error);
    for (size_t i = 0; i < given->count; i++)
        if (sk_find_name(names, count, given->items[i]) < 0)
            return sk_bad_input(error, "%s names '%s', which is no answer here. Did you mean '%s'?", given->place,
                                given->items[i], sk_nearest_name(names, count, given->items[i]));
    for (size_t i = 0; i < count; i++) {
        const int found = sk_find_name(given->items, given->count, names[i]);
        if (found < 0)
            return sk_bad_input(error, "%s has no key for '%s'. Add one", given->place, names[i]);
        design->keys[i] = g_ascii_strdown(given->values[found], -1);
    }
    return true;
}

sk_design *sk_design_new(const sk_set *set, const sk_experiment *settings, sk_random random, sk_error *error)
{
    g_autoptr(sk_design) design = g_new(sk_design, 1);
    *design = (sk_design){set, settings, random, g_array_new(FALSE, FALSE, sizeof(sk_item)),
                          .lists = g_array_new(FALSE, FALSE, sizeof(sk_list))};
    bool ok = assign_keys(design, error) && find_items(design, error) && set_objects_aside(design, error) &&
              form_groups(design, error) && sk_draw_lists(design, error);
    return ok ? g_steal_pointer(&design) : NULL;
}

void sk_design_free(sk_design *design)
{
    for (guint i = 0; i < design->lists->len; i++)
        g_array_unref(g_array_index(design->lists, sk_list, i).showings);
    for (size_t i = 0; i < design->group_count; i++)
        g_array_unref(design->groups[i].viewings);
    g_array_unref(design->lists);
    g_array_unref(design->items);
    g_strfreev(design->keys);
    g_free(design->item_stimuli);
    g_free(design->groups);
    g_free(design->pictures);
    g_free(design);
}
