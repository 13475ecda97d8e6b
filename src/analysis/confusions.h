/* Adding up confusions, in time that does not grow with the number of labels. */
#ifndef SK_ANALYSIS_CONFUSIONS_H
#define SK_ANALYSIS_CONFUSIONS_H

#include "analysis/results.h"

typedef struct {
    guint labels;
    guint *places; /* by category and response: one more than the place in `found` */
    GArray *found;
} sk_confusion_counter;

sk_confusion_counter *sk_confusion_counter_new(const sk_section *section);
void sk_confusion_counter_free(sk_confusion_counter *counter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_confusion_counter, sk_confusion_counter_free)

static inline void sk_count_confusion(sk_confusion_counter *counter, guint category, guint response, size_t count)
{
    guint *place = &counter->places[(size_t)category * counter->labels + response];
    if (!*place)
        *place = g_array_append_vals(counter->found, &(sk_confusion){0, category, response}, 1)->len;
    g_array_index(counter->found, sk_confusion, *place - 1).count += count;
}

/* `confusions` may be NULL. */
void sk_count_confusions(sk_confusion_counter *counter, const GArray *confusions);
/* In the order of their labels. The counter starts afresh, and the caller frees them. */
GArray *sk_take_confusions(sk_confusion_counter *counter, guint treatment);

/* Adds the counts to `all`, and those of right answers to `right`. */
void sk_sum_confusions(const GArray *confusions, double *all, double *right);

#endif
