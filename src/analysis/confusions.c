#include "analysis/confusions.h"

sk_confusion_counter *sk_confusion_counter_new(const sk_section *section)
{
    guint labels = section->labels->texts->len;
    sk_confusion_counter *counter = g_new(sk_confusion_counter, 1);
    *counter = (sk_confusion_counter){labels, g_new0(guint, (section->categories + (size_t)1) * labels),
                                      g_array_new(FALSE, FALSE, sizeof(sk_confusion))};
    return counter;
}

void sk_confusion_counter_free(sk_confusion_counter *counter)
{
    g_array_unref(counter->found);
    g_free(counter->places);
    g_free(counter);
}

void sk_count_confusions(sk_confusion_counter *counter, const GArray *confusions)
{
    for (guint i = 0; confusions && i < confusions->len; i++) {
        const sk_confusion *confusion = &g_array_index(confusions, sk_confusion, i);
        sk_count_confusion(counter, confusion->category, confusion->response, confusion->count);
    }
}

static int by_labels(const void *first, const void *second)
{
    const sk_confusion *a = first, *b = second;
    return a->category == b->category ? (int)a->response - (int)b->response : (int)a->category - (int)b->category;
}

GArray *sk_take_confusions(sk_confusion_counter *counter, guint treatment)
{
    GArray *taken = g_array_sized_new(FALSE, FALSE, sizeof(sk_confusion), counter->found->len);
    for (guint i = 0; i < counter->found->len; i++) {
        sk_confusion *confusion = &g_array_index(counter->found, sk_confusion, i);
        counter->places[(size_t)confusion->category * counter->labels + confusion->response] = 0;
        confusion->treatment = treatment;
    }
    g_array_sort(g_array_append_vals(taken, counter->found->data, counter->found->len), by_labels);
    g_array_set_size(counter->found, 0);
    return taken;
}

void sk_sum_confusions(const GArray *confusions, double *all, double *right)
{
    for (guint i = 0; confusions && i < confusions->len; i++) {
        const sk_confusion *confusion = &g_array_index(confusions, sk_confusion, i);
        *all += (double)confusion->count;
        *right += confusion->category == confusion->response ? (double)confusion->count : 0;
    }
}
