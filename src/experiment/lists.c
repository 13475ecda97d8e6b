/* The Latin square, and the order of trials.

   Items stand in a line, category by category. Each takes the next viewing from an endless cycle of them, each list
   starts one further on, and its repetitions start at places that are spaced evenly around the cycle. So any stretch of
   the line, such as a category, has its viewings in numbers that differ by at most one, and over a cycle of lists every
   item has each of them equally often. */
#include <stdlib.h>

#include "experiment/design.h"
#include "stats/resample.h"

typedef struct {
    uint64_t keys[3]; /* to sort by */
    const sk_item *item;
    size_t viewing;
} card;

static int compare_cards(const void *a, const void *b)
{
    const uint64_t *first = ((const card *)a)->keys, *second = ((const card *)b)->keys;
    const int which = first[0] != second[0] ? 0 : first[1] != second[1] ? 1 : 2;
    return (first[which] > second[which]) - (first[which] < second[which]);
}

static sk_random numbered(sk_random parent, const char *name, size_t number)
{
    return sk_random_child((sk_random){sk_random_child(parent, name).state + number}, name);
}

static size_t *random_order(sk_random *random, size_t count)
{
    size_t *order = g_new(size_t, count + 1);
    sk_random_order(random, count, order);
    return order;
}

static size_t random_below(sk_random *random, size_t limit)
{
    return sk_random_scale((uint32_t)(sk_random_next(random) >> 32), (uint32_t)limit);
}

/* The items that the group can see, each with its number of viewings as the first key. */
static GArray *line_up(const sk_design *design, const sk_group *group, bool set_aside, sk_random *random)
{
    GArray *line = g_array_new(FALSE, FALSE, sizeof(card));
    for (guint i = 0; i < design->items->len; i++) {
        const sk_item *item = &g_array_index(design->items, sk_item, i);
        const card place = {
            {sk_viewing_count(item, group), design->set->objects[item->object].category, sk_random_next(random)}, item};
        if (place.keys[0] && item->set_aside == set_aside)
            g_array_append_val(line, place);
    }
    g_array_sort(line, compare_cards);
    return line;
}

/* Those viewings in `order` that the item has. */
static void own_viewings(const sk_item *item, const sk_group *group, const size_t *order, size_t *own)
{
    for (guint i = 0; i < group->viewings->len; i++)
        if (item->stimuli[sk_viewing_at(group, order[i])->condition] >= 0)
            *own++ = order[i];
}

/* Gives each card its repetition as the first key. A fresh square starts when all shifts of one are used. */
static void deal(const sk_design *design, const sk_group *group, size_t turn, GArray *cards)
{
    const size_t side = group->viewings->len;
    const size_t period = side / sk_common_divisor(side, group->cycle) * group->cycle;
    sk_random random = numbered(sk_random_child(design->random, group->name), "square", turn / period);
    g_autoptr(GArray) line = line_up(design, group, false, &random);
    g_autofree size_t *order = random_order(&random, side), *own = g_new0(size_t, side);
    for (guint i = 0; i < line->len; i++) {
        const card *place = &g_array_index(line, card, i);
        const size_t count = place->keys[0], repeats = sk_repeats(design, count), position = i + turn % period;
        const size_t spaced = repeats % count; /* the others make whole turns */
        own_viewings(place->item, group, order, own);
        for (size_t repeat = 0; repeat < repeats; repeat++) {
            const size_t start = repeat < repeats - spaced ? repeat : repeat % count * count / spaced;
            const card dealt = {{repeat}, place->item, own[(position + start) % count]};
            g_array_append_val(cards, dealt);
        }
    }
}

/* Spreads each viewing's cards evenly along their repetition, so that blocks get like shares. */
static void spread_viewings(GArray *cards, sk_random *random)
{
    card *all = (card *)cards->data;
    for (guint i = 0; i < cards->len; i++) {
        all[i].keys[1] = all[i].viewing;
        all[i].keys[2] = sk_random_next(random);
    }
    g_array_sort(cards, compare_cards);
    for (size_t first = 0, end = 0; first < cards->len; first = end) {
        while (end < cards->len && all[end].keys[0] == all[first].keys[0] && all[end].viewing == all[first].viewing)
            end++;
        const uint64_t offset = sk_random_next(random) >> 32;
        for (size_t i = first; i < end; i++)
            all[i].keys[1] = ((i - first) << 32 | offset) / (end - first);
    }
    g_array_sort(cards, compare_cards);
}

/* Leaves each card's block as its second key. */
static void put_in_order(GArray *cards, size_t blocks, sk_random *random)
{
    card *all = (card *)cards->data;
    spread_viewings(cards, random);
    for (size_t i = 0; i < cards->len; i++) {
        all[i].keys[1] = i * blocks / cards->len;
        all[i].keys[2] = sk_random_next(random);
    }
    g_array_sort(cards, compare_cards);
    for (size_t i = 1; i + 1 < cards->len; i++)
        if (all[i].item == all[i - 1].item && all[i].keys[0] == all[i + 1].keys[0]) { /* across two repetitions */
            const card early = all[i], late = all[i + 1];
            all[i] = (card){{early.keys[0], early.keys[1]}, late.item, late.viewing};
            all[i + 1] = (card){{late.keys[0], late.keys[1]}, early.item, early.viewing};
        }
}

/* Every mask is used before any is used again, unless each stimulus has its own. */
static void choose_masks(const sk_set *set, const sk_list *list, sk_random *random)
{
    const bool own = set->own_masks;
    g_autofree size_t *masks = g_new0(size_t, set->mask_count + 1);
    for (size_t i = 0, used = 0; set->mask_count && i < list->showings->len; i++) {
        sk_showing *showing = &g_array_index(list->showings, sk_showing, i);
        if (!sk_viewing_at(list->group, showing->viewing)->masked)
            continue;
        if (!own && used % set->mask_count == 0)
            sk_random_order(random, set->mask_count, masks);
        showing->mask = (ptrdiff_t)(own ? showing->stimulus : masks[used++ % set->mask_count]);
    }
}

/* Each category meets the others in turn. */
static void choose_distractors(const sk_set *set, const sk_list *list, sk_random *random)
{
    const size_t count = list->showings->len, others = set->category_count - 1;
    g_assert(others > 0);
    g_autofree size_t *turns = random_order(random, count);
    g_autofree size_t *met = g_new0(size_t, set->category_count);
    for (size_t category = 0; category <= others; category++)
        met[category] = random_below(random, others);
    for (size_t i = 0; i < count; i++) {
        sk_showing *showing = &g_array_index(list->showings, sk_showing, turns[i]);
        const size_t category = set->stimuli[showing->stimulus].category;
        showing->distractor = (category + 1 + met[category]++ % others) % set->category_count;
    }
}

/* The answer is as often left as right within each viewing, so that a person's bias favours no condition. */
static void choose_sides(const sk_list *list, sk_random *random)
{
    sk_showing *showings = (sk_showing *)list->showings->data;
    g_autofree card *line = g_new(card, list->showings->len + 1);
    for (guint i = 0; i < list->showings->len; i++)
        line[i] = (card){{showings[i].viewing, sk_random_next(random), i}};
    qsort(line, list->showings->len, sizeof *line, compare_cards);
    for (size_t i = 0, first = random_below(random, 2); i < list->showings->len; i++)
        showings[line[i].keys[2]].answer_is_right = (first + i) % 2;
}

static void add_list(sk_design *design, const sk_group *group, size_t number, const GArray *cards, sk_random *random)
{
    const int *gap_ms = design->settings->timeline.gap_ms;
    const sk_list list = {group, number, g_array_sized_new(FALSE, FALSE, sizeof(sk_showing), cards->len)};
    for (guint i = 0; i < cards->len; i++) {
        const card *one = &g_array_index(cards, card, i);
        const sk_showing showing = {(size_t)one->item->stimuli[sk_viewing_at(group, one->viewing)->condition],
                                    one->viewing, -1, number ? (int)one->keys[1] + 1 : 0,
                                    gap_ms[0] + (int)random_below(random, (size_t)(gap_ms[1] - gap_ms[0]) + 1)};
        g_array_append_val(list.showings, showing);
    }
    choose_masks(design->set, &list, random);
    choose_distractors(design->set, &list, random);
    choose_sides(&list, random);
    g_array_append_val(design->lists, list);
}

static bool add_practice(sk_design *design, const sk_group *group, sk_error *error)
{
    sk_random random = sk_random_child(sk_random_child(design->random, group->name), "practice");
    g_autoptr(GArray) line = line_up(design, group, design->set_aside, &random);
    g_autoptr(GArray) cards = g_array_new(FALSE, FALSE, sizeof(card));
    if (!line->len && design->settings->practice)
        return sk_bad_input(error, "the objects that are set aside lack the conditions to practise. Change set_aside");
    g_autofree size_t *order = random_order(&random, group->viewings->len), *own = g_new0(size_t, group->viewings->len);
    g_autofree size_t *items = g_new0(size_t, line->len + 1);
    for (size_t i = 0; line->len && i < (size_t)design->settings->practice; i++) {
        if (i % line->len == 0)
            sk_random_order(&random, line->len, items);
        const card *place = &g_array_index(line, card, items[i % line->len]);
        own_viewings(place->item, group, order, own);
        g_array_append_val(cards, ((card){.item = place->item, .viewing = own[i % place->keys[0]]}));
    }
    add_list(design, group, 0, cards, &random);
    return true;
}

bool sk_draw_lists(sk_design *design, sk_error *error)
{
    const sk_group *end = design->groups + design->group_count;
    for (const sk_group *group = design->groups; group < end; group++)
        if (!add_practice(design, group, error))
            return false;
    /* Groups take turns, so that recruiting in the order of the lists fills them side by side. */
    for (size_t round = 0, number = 0; number < design->list_count; round++)
        for (size_t step = 0; number < (round + 1) * design->round; step++)
            for (const sk_group *group = design->groups; group < end; group++) {
                if (step >= group->cycle)
                    continue;
                g_autoptr(GArray) cards = g_array_new(FALSE, FALSE, sizeof(card));
                sk_random random = numbered(design->random, "list", ++number);
                deal(design, group, round * group->cycle + step, cards);
                put_in_order(cards, (size_t)design->settings->blocks, &random);
                add_list(design, group, number, cards, &random);
            }
    return true;
}
