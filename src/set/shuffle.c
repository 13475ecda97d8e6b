#include "set/shuffle.h"

#include <stdlib.h>

enum { MOST_TOGETHER = 8, LEAST_BUNCHES_PER_WINDOW = 100 };

typedef struct {
    uint64_t keys[2]; /* to sort by */
    uint64_t lot;
    size_t place;
} card;

static int compare_cards(const void *a, const void *b)
{
    const uint64_t *first = ((const card *)a)->keys, *second = ((const card *)b)->keys;
    int which = first[0] == second[0];
    return (first[which] > second[which]) - (first[which] < second[which]);
}

/* Cuts each photograph's cards into bunches, and gives each bunch a random first key. */
static void form_bunches(card *cards, size_t count, size_t most, const sk_stimulus *stimuli, sk_objects *objects)
{
    qsort(cards, count, sizeof *cards, compare_cards);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < most && cards[end].keys[0] == cards[first].keys[0])
            end++;
        const uint64_t key = sk_random_next(&(sk_random){cards[first].lot});
        for (size_t i = first; i < end; i++) {
            cards[i].keys[0] = key;
            g_array_index(objects->all, sk_object, stimuli[cards[i].place].object).shares_photograph |= end - first > 1;
        }
    }
    qsort(cards, count, sizeof *cards, compare_cards);
}

void sk_shuffle(sk_draft *draft, const sk_shard_plan *plan, sk_objects *objects, sk_random random)
{
    if (!plan->count)
        return;
    sk_stimulus *stimuli = &g_array_index(draft->stimuli, sk_stimulus, plan->first);
    g_autofree sk_stimulus *unshuffled = g_memdup2(stimuli, plan->count * sizeof *stimuli);
    g_autofree card *cards = g_new(card, plan->count);
    for (size_t i = 0; i < plan->count; i++) {
        uint64_t photograph =
            sk_random_child(random, sk_objects_at(objects, stimuli[i].object)->source_hash.text).state;
        uint64_t lot = sk_random_child(random, stimuli[i].id).state;
        cards[i] = (card){{photograph, sk_random_child((sk_random){lot}, "bunch").state}, lot, i};
    }
    size_t most = sk_window_rows(plan, plan->first) / LEAST_BUNCHES_PER_WINDOW;
    form_bunches(cards, plan->count, CLAMP(most, 1, MOST_TOGETHER), stimuli, objects);
    for (size_t first = 0, rows; first < plan->count; first += rows) {
        rows = sk_window_rows(plan, plan->first + first);
        for (size_t i = first; i < first + rows; i++) {
            cards[i].keys[0] = cards[i].lot;
            cards[i].keys[1] = i; /* its turn to be made */
        }
        qsort(cards + first, rows, sizeof *cards, compare_cards);
    }
    for (size_t i = 0; i < plan->count; i++) {
        stimuli[i] = unshuffled[cards[i].place];
        draft->making_order[plan->first + cards[i].keys[1]] = plan->first + i;
    }
}
