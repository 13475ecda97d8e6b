#include "analysis/coverage.h"

#include <string.h>

/* Gives whether some block names no condition. Such a table pools all that its observer has scores for. */
static bool mark_conditions(const sk_draws *draws, const GPtrArray *blocks, bool *covered)
{
    bool pooled = false;
    for (guint i = 0; i < blocks->len; i++) {
        guint condition = sk_block_condition(draws->section, blocks->pdata[i]);
        covered[condition] = condition && draws->compared[condition];
        pooled |= !condition;
    }
    return pooled;
}

bool *sk_people_coverage(const sk_draws *draws, sk_view view)
{
    const sk_people *people = draws->section->people;
    const sk_people_score *scores = people->scores[people->has_scores[view] ? view : SK_ALL];
    bool *covered = g_new0(bool, sk_condition_count(draws->section));
    bool pooled = mark_conditions(draws, people->sources[view], covered);
    for (guint condition = 1; pooled && condition < sk_condition_count(draws->section); condition++)
        covered[condition] |= scores[condition].score.tally.trials > 0;
    return covered;
}

bool *sk_seed_coverage(const sk_draws *draws, const sk_observer *observer, const sk_seed *seed, const GPtrArray *blocks)
{
    bool *covered = g_new0(bool, sk_condition_count(draws->section));
    bool pooled = mark_conditions(draws, blocks, covered);
    for (guint condition = 1; pooled && condition < sk_condition_count(draws->section); condition++)
        covered[condition] |= sk_block_of(seed, observer->main[condition]) != NULL;
    return covered;
}

bool sk_covers_the_same(const sk_draws *draws, const bool *a, const bool *b)
{
    guint count = sk_condition_count(draws->section);
    return !memchr(a, true, count) || !memchr(b, true, count) || !memcmp(a, b, count);
}
