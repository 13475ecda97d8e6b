#include "analysis/fit_conditions.h"

#include <math.h>
#include <string.h>

#include "stats/resample.h"

typedef struct {
    float trials[SK_DRAW_COLUMNS], errors[SK_DRAW_COLUMNS];
} counts;

typedef enum { ERRORS, TRIALS } counted;

static double count_of(const sk_block *block, counted what)
{
    return what == TRIALS ? block->tally.trials : block->tally.trials - block->tally.correct;
}

static void add_block(sk_adder to, const sk_block *block, counted what)
{
    if (!sk_resamples_objects(to.draws, block)) {
        sk_add_count(&to, count_of(block, what));
        return;
    }
    for (guint i = 0; i < block->trials->len; i++) {
        const sk_trial *trial = &g_array_index(block->trials, sk_trial, i);
        sk_add_object(&to, sk_object_weights(to.draws, trial), (what == TRIALS) | !trial->correct);
    }
    sk_adder_flush(&to);
}

typedef struct {
    const sk_block *block;
    const sk_member *member;
} entry;

/* By condition, an array of entries. */
static GPtrArray *sort_by_condition(const sk_section *section, const GArray *members)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint condition = 0; condition < sk_condition_count(section); condition++)
        g_ptr_array_add(lists, g_array_new(FALSE, FALSE, sizeof(entry)));
    for (guint i = 0; i < members->len; i++) {
        const sk_member *member = &g_array_index(members, sk_member, i);
        for (guint j = 0; j < member->blocks->len; j++) {
            const sk_block *block = member->blocks->pdata[j];
            g_array_append_vals(lists->pdata[sk_block_condition(section, block)], &(entry){block, member}, 1);
        }
    }
    return lists;
}

/* Never narrower than Wilson's, which still has a width when everyone is right. */
static void widen_interval(sk_accuracy *score, const sk_shares *errors, double members_errors)
{
    double drawn[SK_RESAMPLES];
    for (size_t draw = 1; draw < SK_DRAWS; draw++) /* the shift is 0 unless a table of totals gave the accuracy */
        drawn[draw - 1] = errors->defined[draw] ? score->accuracy + (members_errors - errors->values[draw]) : NAN;
    const sk_interval spread = sk_percentile_interval(drawn, SK_RESAMPLES);
    score->interval = (sk_interval){fmin(score->interval.low, CLAMP(spread.low, 0, 1)),
                                    fmax(score->interval.high, CLAMP(spread.high, 0, 1))};
    score->method = "bootstrap";
}

static void resample(const sk_draws *draws, const GArray *entries, sk_accuracy *score, sk_shares *errors)
{
    counts sums = {0};
    double all[2] = {0};
    for (guint i = 0; i < entries->len; i++)
        for (counted what = ERRORS; what <= TRIALS; what++) {
            const entry *next = &g_array_index(entries, entry, i);
            add_block((sk_adder){draws, what == TRIALS ? sums.trials : sums.errors, next->member->weights}, next->block,
                      what);
            all[what] += count_of(next->block, what);
        }
    draws->kernels->divide(sums.errors, sums.trials, errors);
    if (score->seeds > 1)
        widen_interval(score, errors, all[ERRORS] / all[TRIALS]);
}

static void add_halves(const sk_draws *draws, const GArray *entries, sk_pair_sums *moments)
{
    counts sums = {0};
    float all[2] = {0}; /* rounded as the sums are, so that a half that has no one has exactly nothing */
    for (guint i = 0; i < entries->len; i++)
        for (counted what = ERRORS; what <= TRIALS; what++) {
            const entry *next = &g_array_index(entries, entry, i);
            sk_add_count(&(sk_adder){draws, what == TRIALS ? sums.trials : sums.errors, next->member->half},
                         count_of(next->block, what));
            all[what] += (float)count_of(next->block, what);
        }
    sk_shares first, second;
    draws->kernels->divide(sums.errors, sums.trials, &first);
    for (size_t draw = 0; draw < SK_DRAW_COLUMNS; draw++) {
        sums.errors[draw] = all[ERRORS] - sums.errors[draw];
        sums.trials[draw] = all[TRIALS] - sums.trials[draw];
    }
    draws->kernels->divide(sums.errors, sums.trials, &second);
    draws->kernels->add_pair(moments, &first, &second);
}

GPtrArray *sk_people_errors(const sk_draws *draws, sk_view view, const GArray *members, double halves_r[SK_DRAWS])
{
    const sk_section *section = draws->section;
    g_autoptr(GPtrArray) entries = sort_by_condition(section, members);
    g_autofree sk_pair_sums *halves = g_new0(sk_pair_sums, 1);
    GPtrArray *pattern = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(pattern, (int)sk_condition_count(section));
    for (guint condition = 1; condition < pattern->len; condition++) {
        sk_accuracy *score = &section->people->scores[view][condition].score;
        if (!score->tally.trials)
            continue;
        g_autofree sk_shares *errors = g_new(sk_shares, 1);
        resample(draws, entries->pdata[condition], score, errors);
        if (!draws->compared[condition])
            continue;
        for (size_t draw = 0; draw < (members->len ? 1 : SK_DRAWS); draw++) {
            errors->values[draw] = 1 - score->accuracy;
            errors->defined[draw] = 1;
        }
        pattern->pdata[condition] = g_steal_pointer(&errors);
        add_halves(draws, entries->pdata[condition], halves);
    }
    sk_correlate_draws(halves, halves_r);
    return pattern;
}

typedef struct {
    const sk_block *block;
    float trials[SK_DRAW_COLUMNS];
} counted_block;

struct sk_seed_errors {
    const sk_draws *draws;
    const sk_observer *observer;
    GPtrArray *last;       /* by condition: a counted_block or NULL */
    sk_pair_sums *moments; /* by view */
};

sk_seed_errors *sk_seed_errors_new(const sk_draws *draws, const sk_observer *observer)
{
    sk_seed_errors *self = g_new(sk_seed_errors, 1);
    *self = (sk_seed_errors){draws, observer, g_ptr_array_new_with_free_func(g_free),
                             g_new(sk_pair_sums, draws->section->people->views)};
    g_ptr_array_set_size(self->last, (int)sk_condition_count(draws->section));
    return self;
}

void sk_seed_errors_free(sk_seed_errors *self)
{
    g_ptr_array_unref(self->last);
    g_free(self->moments);
    g_free(self);
}

static bool have_same_stimuli(const sk_block *a, const sk_block *b)
{
    bool same = a && a->trials && b->trials && a->trials->len == b->trials->len;
    for (guint i = 0; same && i < a->trials->len; i++)
        same = g_array_index(a->trials, sk_trial, i).stimulus == g_array_index(b->trials, sk_trial, i).stimulus;
    return same;
}

/* Seeds mostly see the same stimuli, and then only their errors need adding. */
static const float *trials_of(const sk_seed_errors *self, guint condition, const sk_block *block)
{
    if (!self->last->pdata[condition])
        self->last->pdata[condition] = g_new0(counted_block, 1);
    counted_block *last = self->last->pdata[condition];
    if (!have_same_stimuli(last->block, block)) {
        *last = (counted_block){block};
        add_block((sk_adder){self->draws, last->trials, self->draws->ones}, block, TRIALS);
    }
    return last->trials;
}

void sk_correlate_errors(sk_seed_errors *self, const sk_seed *seed, GPtrArray *const *people, double (*r)[SK_DRAWS])
{
    const sk_draws *draws = self->draws;
    const sk_view views = draws->section->people->views;
    memset(self->moments, 0, views * sizeof *self->moments);
    for (guint condition = 1; condition < sk_condition_count(draws->section); condition++) {
        const sk_block *block = sk_block_of(seed, self->observer->main[condition]);
        if (!block || !block->tally.trials || !draws->compared[condition])
            continue;
        float sums[SK_DRAW_COLUMNS] = {0};
        sk_shares errors;
        add_block((sk_adder){draws, sums, draws->ones}, block, ERRORS);
        draws->kernels->divide(sums, trials_of(self, condition, block), &errors);
        errors.values[0] = 1 - block->tally.correct / block->tally.trials; /* floats would round a summary's */
        for (sk_view view = 0; view < views; view++)
            if (people[view] && people[view]->pdata[condition])
                draws->kernels->add_pair(&self->moments[view], &errors, people[view]->pdata[condition]);
    }
    for (sk_view view = 0; view < views; view++)
        sk_correlate_draws(&self->moments[view], r[view]);
}
