#include "analysis/fit_confusions.h"

#include <math.h>
#include <string.h>

/* One error on an object, or a count of errors. */
typedef struct {
    guint cell; /* the category in its high half, and the response in the low */
    double count;
    const uint8_t *weights, *object;
} entry;

struct sk_people_confusions {
    guint count, *cells;
    float (*rows)[SK_DRAW_COLUMNS];
    double sums[SK_DRAW_COLUMNS], squares[SK_DRAW_COLUMNS];
    GArray *mean_member; /* of entries: their counts, each member's scaled to a variation of 1 */
};

static GArray *entries_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(entry));
}

static entry *entry_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, entry, index);
}

static void append(const sk_draws *draws, GArray *entries, guint category, guint response, entry next)
{
    next.cell = category << 16 | response;
    if (category != response && draws->compared_labels[category] && draws->compared_labels[response])
        g_array_append_val(entries, next);
}

static void collect(const sk_draws *draws, const GPtrArray *blocks, const uint8_t *weights, bool by_object,
                    GArray *entries)
{
    for (guint i = 0; i < blocks->len; i++) {
        const sk_block *block = blocks->pdata[i];
        if (!draws->compared[sk_block_condition(draws->section, block)])
            continue;
        const bool by_trial = by_object && sk_resamples_objects(draws, block);
        for (guint j = 0; by_trial && j < block->trials->len; j++) {
            const sk_trial *trial = &g_array_index(block->trials, sk_trial, j);
            append(draws, entries, trial->category, trial->response,
                   (entry){.weights = weights, .object = sk_object_weights(draws, trial)});
        }
        for (guint j = 0; !by_trial && j < block->confusions->len; j++) {
            const sk_confusion *own = &g_array_index(block->confusions, sk_confusion, j);
            if (own->count)
                append(draws, entries, own->category, own->response,
                       (entry){.count = (double)own->count, .weights = weights});
        }
    }
}

static void sort_by_half(const entry *from, entry *to, guint count, guint labels, int shift)
{
    g_autofree guint *next = g_new0(guint, labels + 1);
    for (guint i = 0; i < count; i++)
        next[(guint16)(from[i].cell >> shift) + 1]++;
    for (guint label = 0; label < labels; label++)
        next[label + 1] += next[label];
    for (guint i = 0; i < count; i++)
        to[next[(guint16)(from[i].cell >> shift)]++] = from[i];
}

/* Within a cell they keep their order, so each member's stay together. */
static void sort(const sk_draws *draws, const GArray *entries)
{
    g_autofree entry *room = g_new0(entry, entries->len + 1);
    entry *all = (entry *)(void *)entries->data;
    sort_by_half(all, room, entries->len, draws->section->categories + 1, 0);
    sort_by_half(room, all, entries->len, draws->section->categories + 1, 16);
}

/* Makes one entry of each cell's counts. */
static void merge(const sk_draws *draws, GArray *entries)
{
    guint kept = 0;
    sort(draws, entries);
    for (guint i = 0; i < entries->len; i++)
        if (kept && entry_at(entries, kept - 1)->cell == entry_at(entries, i)->cell)
            entry_at(entries, kept - 1)->count += entry_at(entries, i)->count;
        else
            *entry_at(entries, kept++) = *entry_at(entries, i);
    g_array_set_size(entries, kept);
}

/* Sums the cell whose entries start at `next`, and moves that past them. Gives the total of their counts. */
static double sum_cell(const sk_draws *draws, const GArray *entries, guint *next, float *sums)
{
    const entry *at = entry_at(entries, *next), *end = entry_at(entries, entries->len);
    double total = 0;
    memset(sums, 0, SK_DRAW_COLUMNS * sizeof *sums);
    for (const guint cell = at->cell; at < end && at->cell == cell;) {
        sk_adder to = {draws, sums, at->weights};
        double count = 0;
        for (; at < end && at->cell == cell && at->weights == to.weights; at++) {
            sk_add_object(&to, at->object, at->object);
            count += at->count;
        }
        sk_adder_flush(&to);
        sk_add_count(&to, count);
        total += count;
    }
    *next = (guint)(at - entry_at(entries, 0));
    return total;
}

static void correlate(const sk_draws *draws, sk_pair_sums *moments, double r[SK_DRAWS])
{
    for (size_t draw = 0; draw < SK_DRAWS; draw++)
        moments->n[draw] = draws->confusion_cells;
    sk_correlate_draws(moments, r);
}

static void correlate_halves(const sk_draws *draws, const GArray *members, double r[SK_DRAWS])
{
    g_autoptr(GArray) entries = entries_new();
    g_autofree sk_pair_sums *moments = g_new0(sk_pair_sums, 1);
    for (guint i = 0; i < members->len; i++)
        collect(draws, g_array_index(members, sk_member, i).blocks, g_array_index(members, sk_member, i).half, false,
                entries);
    sort(draws, entries);
    for (guint next = 0; next < entries->len;) {
        float first[SK_DRAW_COLUMNS], second[SK_DRAW_COLUMNS];
        const float total = (float)sum_cell(draws, entries, &next, first);
        for (size_t draw = 0; draw < SK_DRAW_COLUMNS; draw++)
            second[draw] = total - first[draw];
        draws->kernels->add_values(moments->x, moments->xx, first);
        draws->kernels->add_values(moments->y, moments->yy, second);
        draws->kernels->add_products(moments->xy, first, second);
    }
    correlate(draws, moments, r);
}

/* The blocks' counts by cell, scaled to a variation of 1 over all cells. NULL if they have none. */
static GArray *scaled_counts(const sk_draws *draws, const GPtrArray *blocks)
{
    g_autoptr(GArray) entries = entries_new();
    double sum = 0, squares = 0;
    collect(draws, blocks, NULL, false, entries);
    merge(draws, entries);
    for (guint i = 0; i < entries->len; i++) {
        sum += entry_at(entries, i)->count;
        squares += entry_at(entries, i)->count * entry_at(entries, i)->count;
    }
    const double length = sqrt(sk_variation(draws->confusion_cells, sum, squares));
    for (guint i = 0; i < entries->len; i++)
        entry_at(entries, i)->count /= length;
    return isnan(length) ? NULL : g_steal_pointer(&entries);
}

/* The mean of many correlations is the covariance with the mean of the scaled patterns. */
static GArray *mean_member(const sk_draws *draws, const GArray *members)
{
    GArray *mean = entries_new();
    double count = 0;
    for (guint i = 0; i < members->len; i++) {
        g_autoptr(GArray) own = scaled_counts(draws, g_array_index(members, sk_member, i).blocks);
        if (own)
            g_array_append_vals(mean, own->data, own->len);
        count += own != NULL;
    }
    merge(draws, mean);
    for (guint i = 0; i < mean->len; i++)
        entry_at(mean, i)->count /= count;
    return mean;
}

double sk_correlate_with_members(const sk_draws *draws, const GPtrArray *blocks, const sk_people_confusions *people)
{
    g_autoptr(GArray) own = scaled_counts(draws, blocks);
    const GArray *theirs = people->mean_member;
    if (!own || !theirs->len || draws->confusion_cells < 3)
        return NAN;
    double own_sum = 0, their_sum = 0, products = 0;
    for (guint j = 0; j < theirs->len; j++)
        their_sum += entry_at(theirs, j)->count;
    for (guint i = 0, j = 0; i < own->len; i++) {
        while (j + 1 < theirs->len && entry_at(theirs, j)->cell < entry_at(own, i)->cell)
            j++;
        own_sum += entry_at(own, i)->count;
        if (entry_at(theirs, j)->cell == entry_at(own, i)->cell)
            products += entry_at(own, i)->count * entry_at(theirs, j)->count;
    }
    return products - own_sum * their_sum / draws->confusion_cells;
}

sk_people_confusions *sk_people_confusions_new(const sk_draws *draws, sk_view view, const GArray *members,
                                               double halves_r[SK_DRAWS], sk_error *error)
{
    static const uint8_t first_alone[SK_DRAW_COLUMNS] = {1};
    g_autoptr(GArray) entries = entries_new();
    collect(draws, draws->section->people->sources[view], members->len ? first_alone : draws->ones, false, entries);
    for (guint i = 0; i < members->len; i++)
        collect(draws, g_array_index(members, sk_member, i).blocks, g_array_index(members, sk_member, i).weights, true,
                entries);
    sort(draws, entries);
    guint count = 0;
    for (guint i = 0; i < entries->len; i++)
        count += !i || entry_at(entries, i)->cell != entry_at(entries, i - 1)->cell;
    void *rows = sk_alloc(count + (size_t)1, sizeof(float[SK_DRAW_COLUMNS]), error);
    if (!rows)
        return NULL;
    sk_people_confusions *self = g_new(sk_people_confusions, 1);
    *self = (sk_people_confusions){count, g_new(guint, count), rows,
                                   .mean_member = view == SK_ALL ? mean_member(draws, members) : entries_new()};
    for (guint i = 0, next = 0; i < count; i++) {
        self->cells[i] = entry_at(entries, next)->cell;
        sum_cell(draws, entries, &next, self->rows[i]);
        draws->kernels->add_values(self->sums, self->squares, self->rows[i]);
    }
    correlate_halves(draws, members, halves_r);
    return self;
}

void sk_people_confusions_free(sk_people_confusions *self)
{
    g_array_unref(self->mean_member);
    g_free(self->rows);
    g_free(self->cells);
    g_free(self);
}

void sk_correlate_confusions(const sk_draws *draws, const GPtrArray *blocks, sk_people_confusions *const *people,
                             double (*r)[SK_DRAWS])
{
    const sk_view views = draws->section->people->views;
    g_autoptr(GArray) entries = entries_new();
    g_autofree sk_pair_sums *moments = g_new0(sk_pair_sums, 1);
    g_autofree double *products = g_new0(double, views *(size_t)SK_DRAW_COLUMNS);
    guint places[SK_MAX_VIEWS] = {0};
    collect(draws, blocks, draws->ones, true, entries);
    sort(draws, entries);
    for (guint next = 0; next < entries->len;) {
        const guint cell = entry_at(entries, next)->cell;
        float sums[SK_DRAW_COLUMNS];
        sum_cell(draws, entries, &next, sums);
        draws->kernels->add_values(moments->x, moments->xx, sums);
        for (size_t view = 0; view < views; view++) {
            const sk_people_confusions *theirs = people[view];
            while (theirs && places[view] < theirs->count && theirs->cells[places[view]] < cell)
                places[view]++;
            if (theirs && places[view] < theirs->count && theirs->cells[places[view]] == cell)
                draws->kernels->add_products(products + view * SK_DRAW_COLUMNS, sums, theirs->rows[places[view]]);
        }
    }
    for (size_t view = 0; view < views; view++) {
        static const double nothing[SK_DRAW_COLUMNS];
        memcpy(moments->y, people[view] ? people[view]->sums : nothing, sizeof moments->y);
        memcpy(moments->yy, people[view] ? people[view]->squares : nothing, sizeof moments->yy);
        memcpy(moments->xy, products + view * SK_DRAW_COLUMNS, sizeof moments->xy);
        correlate(draws, moments, r[view]);
    }
}
