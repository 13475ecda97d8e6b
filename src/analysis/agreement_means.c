#include "analysis/agreement_means.h"

#include <math.h>

#include "analysis/agreement_spread.h"
#include "base/parallel.h"
#include "stats/resample.h"

typedef struct {
    guint condition, participant;
    double kappa;
} entry;

/* The mean over conditions of the mean over participants. Entries come in the order of their conditions. */
static double mean_kappa(const double *weights, size_t count G_GNUC_UNUSED, void *context)
{
    const GArray *entries = context;
    const entry *all = (const entry *)(const void *)entries->data;
    double total = 0, conditions = 0;
    for (guint start = 0, end = 0; start < entries->len; start = end) {
        double sum = 0, weight = 0;
        for (; end < entries->len && all[end].condition == all[start].condition; end++) {
            sum += (weights ? weights[all[end].participant] : 1) * all[end].kappa;
            weight += weights ? weights[all[end].participant] : 1;
        }
        total += weight ? sum / weight : 0;
        conditions += weight > 0;
    }
    return total / conditions;
}

typedef struct {
    const sk_section *section;
    GPtrArray *const *blocks;
    GHashTable *pairs; /* from a network, or NULL for the people, to the array of its pairs with a person */
} summarising;

/* Each side adds the margin from objects and seeds to that from participants, of which a single one has none. */
static sk_interval widen(double kappa, sk_interval participants, double margin)
{
    double below = hypot(fmax(kappa - participants.low, 0), margin);
    double above = hypot(fmax(participants.high - kappa, 0), margin);
    return (sk_interval){CLAMP(kappa - below, -1, 1), CLAMP(kappa + above, -1, 1)};
}

/* One task for each of the others, and a last for the people among themselves. */
static bool summarise(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error G_GNUC_UNUSED)
{
    const summarising *job = context;
    const sk_section *section = job->section;
    sk_comparison *comparison = section->comparison;
    const sk_observer *other = index < comparison->count ? comparison->standings[index].observer : NULL;
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(entry));
    g_autoptr(GHashTable) participants = g_hash_table_new(NULL, NULL);
    const GPtrArray *pairs = g_hash_table_lookup(job->pairs, other);
    for (guint i = 0; pairs && i < pairs->len; i++) {
        const sk_agreement *pair = pairs->pdata[i];
        if (!g_hash_table_contains(participants, pair->a))
            g_hash_table_insert(participants, (void *)pair->a,
                                GUINT_TO_POINTER(g_hash_table_size(participants))); // NOLINT
        g_array_append_vals(
            entries,
            &(entry){pair->condition, GPOINTER_TO_UINT(g_hash_table_lookup(participants, pair->a)), pair->kappa}, 1);
    }
    double kappa = mean_kappa(NULL, 0, entries);
    if (!other)
        comparison->people_kappa = kappa;
    if (!other || isnan(kappa))
        return true;
    sk_interval drawn = sk_bootstrap(sk_random_child((sk_random){0}, "kappa"), g_hash_table_size(participants),
                                     SK_RESAMPLES, mean_kappa, entries);
    comparison->standings[index].kappa =
        (sk_estimate){kappa, widen(kappa, drawn, SK_NORMAL_95 * sk_kappa_spread(other, job->blocks)), NAN};
    return true;
}

static guint hash_pair(const void *key)
{
    const sk_agreement *pair = key;
    return (guint)(((uintptr_t)pair->a * 0x9E3779B1U + (uintptr_t)pair->b) >> 4);
}

static gboolean is_same_pair(const void *first, const void *second)
{
    const sk_agreement *a = first, *b = second;
    return a->a == b->a && a->b == b->b;
}

static void pool_conditions(const sk_comparison *comparison)
{
    g_autoptr(GHashTable) by_pair = g_hash_table_new(hash_pair, is_same_pair);
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < comparison->agreements->len; i++) {
        const sk_agreement *part = &g_array_index(comparison->agreements, sk_agreement, i);
        if (part->a->seeds->len > 1 || part->b->seeds->len > 1)
            continue;
        sk_agreement *sum = g_hash_table_lookup(by_pair, part);
        if (!sum) {
            g_ptr_array_add(sums, sum = g_memdup2(&(sk_agreement){part->a, part->b, .seed_pairs = 1}, sizeof *sum));
            g_hash_table_add(by_pair, sum);
        }
        sum->stimuli += part->stimuli;
        sum->a_right += part->a_right;
        sum->b_right += part->b_right;
        sum->observed += round(part->observed * part->stimuli); /* a count, until the end */
    }
    for (guint i = 0; i < sums->len; i++) {
        sk_agreement *sum = sums->pdata[i];
        sk_find_kappa(sum, sum->stimuli - sum->observed);
        g_array_append_vals(comparison->pooled_agreements, sum, 1);
    }
}

bool sk_summarise_agreements(sk_section *section, GPtrArray *const *blocks, int threads, sk_error *error)
{
    pool_conditions(section->comparison);
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < section->comparison->agreements->len; i++) {
        sk_agreement *pair = &g_array_index(section->comparison->agreements, sk_agreement, i);
        void *other = pair->b->person ? NULL : (void *)pair->b;
        if (!pair->a->person || isnan(pair->kappa) || !sk_is_tested(section, pair->condition))
            continue;
        if (!g_hash_table_contains(pairs, other))
            g_hash_table_insert(pairs, other, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(pairs, other), pair);
    }
    return !section->people || sk_parallel_for(NULL, section->comparison->count + (size_t)1, threads, summarise,
                                               &(summarising){section, blocks, pairs}, error);
}
